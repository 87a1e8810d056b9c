"""What a family's `family.py` declares."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tasks_manifest.kit.cast import Cast

PACKAGES = ("openpyxl", "python-docx", "python-pptx", "pypdf")
"""All that a built-in task's programs may import beyond the standard library."""
IMAGE = f"FROM python:3.11-slim\nRUN python3 -m pip install --no-cache-dir {' '.join(PACKAGES)}\n"
"""The Dockerfile of a machine that has them."""

Value = str | int | float | Decimal | bool | None


@dataclass(frozen=True)
class Rule:
    """A house rule. Everything but `name`, `check` and `since` is there for the simulated backbones."""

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
class Family:
    title: str
    """Heads each instruction."""
    purpose: str
    """What the work is, as a phrase that completes "Use when asked to ..."."""
    tasks: tuple[str, ...]
    """Their names, in rising difficulty."""
    rules: tuple[Rule, ...]
    generate: Callable[[int, Random, "Cast"], Draft]
    """Takes the task's level (from 1), draws that all clients share, and one client's private values."""

    @property
    def folder(self) -> Path:
        return Path(inspect.getfile(self.generate)).parent

    def rules_at(self, level: int) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.since <= level)

    def heading(self, level: int) -> str:
        return f"# {self.title}: {self.tasks[level - 1].replace('_', ' ')}"
