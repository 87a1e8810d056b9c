"""What a family's `family.py` declares."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from random import Random

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Practice, Terms

EDITION = 2
"""Of the built-in families. Results of two editions are never pooled."""
PACKAGES = ("openpyxl", "python-docx", "python-pptx", "pypdf")
"""All that a built-in task's programs may import beyond the standard library."""
IMAGE = f"FROM python:3.11-slim\nRUN python3 -m pip install --no-cache-dir {' '.join(PACKAGES)}\n"
"""The Dockerfile of a machine that has them."""

Value = str | int | float | Decimal | bool | None


@dataclass(frozen=True)
class Rule:
    """A house rule that a task's files state.

    Everything but `name`, `check` and `since` is there for the simulated backbones.
    """

    name: str
    """As `solve.py` spells it in `follows(...)`."""
    check: str
    """A check that fails when the rule is broken."""
    prose: str
    """The rule in one sentence, as a skill would put it."""
    code: str
    """The rule as one small Python function, as a skill's script would put it."""
    cue: str
    """A regular expression that finds the rule on one line of a skill, in ordinary words or code."""
    since: int = 1
    """The first task in which it applies. It applies in all later ones too."""

    def stated_in(self, text: str) -> bool:
        return re.search(self.cue, text, re.IGNORECASE) is not None


@dataclass(frozen=True)
class Check:
    """Compares part of one section that `observe.py` read from the agent's output."""

    name: str
    hint: str
    """Where to look again. It never states the rule or an expected value."""
    section: str
    expected: Mapping[str, Value]
    """`None` means that the key must be absent or empty."""
    whole: bool = False
    """The section may hold no other key."""
    tolerance: float = 1e-6


@dataclass(frozen=True)
class Draft:
    instruction: str
    files: Mapping[str, bytes | str]
    """The working directory, by relative path."""
    checks: Sequence[Check]


@dataclass(frozen=True)
class Problem:
    """A task with unwritten rules. It is posed without knowing their terms, so it cannot give one away."""

    instruction: str
    files: Mapping[str, bytes | str]
    checks: Callable[[Terms], Sequence[Check]]
    """The whole right answer in an office with these terms."""
    cases: Sequence[Case]


Pose = Callable[[int, Random, Planter, Brief], Problem]


@dataclass(frozen=True)
class Family:
    title: str
    """Heads each instruction."""
    purpose: str
    """What the work is, as a phrase that completes "Use when asked to ..."."""
    tasks: tuple[str, ...]
    """Their names, in rising difficulty."""
    rules: tuple[Rule, ...]
    generate: Callable[[int, Random, Planter], Draft]
    """Takes the task's level (from 1), draws that all clients share, and one client's private values."""
    practices: tuple[Practice, ...] = ()
    pose: Pose | None = None
    per_task: tuple[int, ...] = ()
    """How many practices each task exercises."""

    @classmethod
    def unwritten(
        cls,
        title: str,
        purpose: str,
        tasks: tuple[str, ...],
        practices: tuple[Practice, ...],
        pose: Pose,
        per_task: tuple[int, ...] = (),
    ) -> "Family":
        """A family whose rules only experience teaches. By default a task exercises two of them."""

        def plain(level: int, rng: Random, planter: Planter) -> Draft:
            problem = pose(level, rng, planter, Brief.of(practices, (), planter))
            none = dict.fromkeys(practice.name for practice in practices)
            return Draft(problem.instruction, problem.files, problem.checks(none))

        return cls(title, purpose, tasks, (), plain, practices, pose, per_task or (2,) * len(tasks))

    @property
    def folder(self) -> Path:
        return Path(inspect.getfile(self.pose or self.generate)).parent

    @property
    def description(self) -> str:
        """Of a skill for this work."""
        return f"{self.title}. Use when asked to {self.purpose}."

    def rules_at(self, level: int) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.since <= level)

    def heading(self, level: int) -> str:
        return f"# {self.title}: {self.tasks[level - 1].replace('_', ' ')}"
