"""Agents, or harnesses: what drives a backbone through a task."""

from fedskill import registry
from fedskill.agents.base import Agent
from fedskill.errors import BadInput
from fedskill.values.roster import ModelSpec

AGENTS = {
    "builtin": "fedskill.agents.builtin:Builtin",
    "builtin-shell": "fedskill.agents.builtin:ShellOnly",
    "builtin-fenced": "fedskill.agents.builtin:Fenced",
    "claude-code": "fedskill.agents.cli.claude_code:ClaudeCode",
    "qwen-code": "fedskill.agents.cli.qwen_code:QwenCode",
    "kimi-code": "fedskill.agents.cli.kimi_code:KimiCode",
    "codex": "fedskill.agents.cli.codex:Codex",
}


def agent(name: str) -> Agent:
    made: Agent = registry.load("harness", name, AGENTS)()
    return made


def require(name: str, spec: ModelSpec | None = None) -> None:
    """An agent may have a `problem` and a `model_problem` method, which say what it lacks."""
    made = agent(name)
    if spec and (problem := getattr(made, "model_problem", lambda _: None)(spec)):
        raise BadInput(problem)
    if problem := getattr(made, "problem", lambda: None)():
        raise BadInput(problem)
