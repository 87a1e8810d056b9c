"""Agents, or harnesses: what drives a backbone through a task."""

from fedskill import registry
from fedskill.agents.base import Agent
from fedskill.errors import BadInput

AGENTS = {
    "builtin": "fedskill.agents.builtin:Builtin",
    "builtin-shell": "fedskill.agents.builtin:ShellOnly",
    "builtin-fenced": "fedskill.agents.builtin:Fenced",
}


def agent(name: str) -> Agent:
    made: Agent = registry.load("harness", name, AGENTS)()
    return made


def require(name: str) -> None:
    """An agent that depends on an outside program has a `problem` method, which says how to get it."""
    if problem := getattr(agent(name), "problem", lambda: None)():
        raise BadInput(problem)
