"""Agents, or harnesses: what drives a backbone through a task."""

from fedskill.common import registry
from fedskill.config.rosters import ModelSpec
from fedskill.errors import BadInput
from fedskill.trial.agents.base import Agent

AGENTS = registry.BUILT_IN["agent"]


def agent(name: str) -> Agent:
    made: Agent = registry.load("agent", name)()
    return made


def require(name: str, spec: ModelSpec | None = None) -> None:
    """An agent may have a `problem` and a `model_problem` method, which say what it lacks."""
    made = agent(name)
    if spec and (problem := getattr(made, "model_problem", lambda _: None)(spec)):
        raise BadInput(problem)
    if problem := getattr(made, "problem", lambda: None)():
        raise BadInput(problem)
