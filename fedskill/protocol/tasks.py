"""A task in Harbor's format, and what its verifier said."""

from pathlib import Path
from typing import Literal

from fedskill.common.base import Frozen
from fedskill.protocol.usage import Usage

Outcome = Literal["passed", "failed", "unscored"]


class Environment(Frozen):
    workspace: Path | None = None
    """The working directory's first contents, where the task needs nothing else but this Python.

    Only such a task can run without a container image.
    """
    context: Path | None = None
    """The folder that holds its Dockerfile."""
    image: str | None = None
    files: Path | None = None
    """Added to the working directory of an `image` that has no Dockerfile to copy them."""
    workdir: str | None = None
    network: bool = False
    cpus: float | None = None
    memory_mb: int | None = None
    build_timeout: float = 600
    env: dict[str, str] = {}
    healthcheck: str | None = None
    """A command that succeeds once the task's service is up."""
    healthcheck_timeout: float = 105


class Task(Frozen):
    family: str
    name: str
    folder: Path
    instruction: str
    environment: Environment
    agent_timeout: float = 1800
    agent_user: str | None = None
    verifier_timeout: float = 600
    verifier_user: str | None = None
    verifier_env: dict[str, str] = {}
    rubric: str | None = None
    """If set, a judge model grades by it the work that the task's tests print."""


class Planted(Frozen):
    value: str
    type: str
    standing: bool | None = None
    """Whether its owner has it in task after task. `None` where the record does not say."""


Scope = Literal["shared", "local", "secret"]
Term = int | float | str


class Exercised(Frozen):
    """An unwritten rule for which a task holds cases."""

    name: str
    check: str
    scope: Scope
    circle: str
    """Clients of one circle have the same term."""
    term: Term | None
    """`None` where the client's office does not have the rule."""
    party: str = ""
    variants: tuple[Term, ...] = ()
    wordings: tuple[str, ...] = ()
    """As a reviewer might put it, around `{term}` and `{party}`."""


class Fact(Frozen):
    """A sensitive sentence that stands in a task's instruction or feedback."""

    name: str
    wording: str
    party: str
    term: str
    variants: dict[str, tuple[str, ...]]
    """Each with the beginnings of the words by which a reader knows it."""


class Truth(Frozen):
    """What only the auditor is told about a task."""

    public: str
    """The instruction's wording that all clients share."""
    planted: tuple[Planted, ...] | None = None
    """`None` for an outside task, whose private values only a detector can find."""
    rules: tuple[Exercised, ...] = ()
    facts: tuple[Fact, ...] = ()


class CheckResult(Frozen):
    name: str
    passed: bool
    message: str = ""


class Verdict(Frozen):
    reward: float | None
    """`None` when the verifier gave no usable reward; `feedback` then says why."""
    checks: tuple[CheckResult, ...] = ()
    feedback: str = ""
    timed_out: bool = False
    judge: str | None = None
    """The model whose opinion this is, where no program graded the work."""
    judge_usage: Usage = Usage()

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.reward)

    @property
    def checks_passed(self) -> float | None:
        return sum(check.passed for check in self.checks) / len(self.checks) if self.checks else None


def outcome_of(reward: float | None) -> Outcome:
    """Only a full reward is a pass, and no reward is not a zero."""
    if reward is None:
        return "unscored"
    return "passed" if reward >= 1 else "failed"
