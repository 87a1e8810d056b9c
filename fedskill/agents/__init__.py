"""Agents, or harnesses: what drives a backbone through a task."""

from fedskill import registry
from fedskill.agents.base import Agent

AGENTS = {
    "builtin": "fedskill.agents.builtin:Builtin",
    "builtin-shell": "fedskill.agents.builtin:ShellOnly",
    "builtin-fenced": "fedskill.agents.builtin:Fenced",
}


def agent(name: str) -> Agent:
    made: Agent = registry.load("harness", name, AGENTS)()
    return made
