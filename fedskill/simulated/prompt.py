"""A request as a simulated backbone reads it, and what it recognises there."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import tasks_manifest
from fedskill.common.base import derive_seed
from fedskill.simulated.profiles import Traits
from fedskill.trial.tasks.plugged import LOADED
from tasks_manifest.kit.harbor import UNWRITTEN
from tasks_manifest.kit.spec import Family


@dataclass(frozen=True)
class Prompt:
    traits: Traits
    messages: list[dict[str, Any]]
    tools: tuple[str, ...]
    seed: int

    @property
    def system(self) -> str:
        return self._first("system")

    @property
    def text(self) -> str:
        return self._first("user")

    def draw(self, *about: object) -> float:
        """Uniform in [0, 1), and the same whenever this seed meets the same question."""
        return chance(self.seed, *about)

    def _first(self, role: str) -> str:
        return next((str(message["content"]) for message in self.messages if message["role"] == role), "")


@dataclass(frozen=True)
class Section:
    """The text between a pair of tags."""

    attributes: dict[str, str]
    text: str


def sections(text: str, tag: str) -> list[Section]:
    found = re.findall(rf"^<{tag}( [^\n]*)?>\n(.*?)\n?^</{tag}>", text, re.DOTALL | re.MULTILINE)
    return [Section(dict(re.findall(r'(\w+)="([^"]*)"', head)), body) for head, body in found]


def inside(text: str, tag: str) -> str:
    return "\n".join(section.text for section in sections(text, tag))


def chance(*about: object) -> float:
    return derive_seed(*about) / 2**31


def known_task(text: str) -> tuple[Family, int] | None:
    """The built-in task, and its level, whose heading stands in `text`."""
    headings = {f.heading(level): (f, level) for f in _families() for level in range(1, len(f.tasks) + 1)}
    return next((headings[line] for line in text.splitlines() if line in headings), None)


def is_solvable(instruction: str) -> bool:
    """A task exported from an earlier edition has a known heading, and other files."""
    task = known_task(instruction)
    return task is not None and (not task[0].practices or UNWRITTEN in instruction)


def family_about(description: str) -> Family | None:
    """The kind of work that a skill's description is about, judged by the words that they share."""
    words = _words(description)
    best = max(_families(), key=lambda family: len(words & _words(f"{family.title} {family.purpose}")))
    return best if len(words & _words(f"{best.title} {best.purpose}")) >= 2 else None


@lru_cache(maxsize=4096)
def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - {
        "when",
        "asked",
        "with",
        "from",
        "into",
    }


def _families() -> list[Family]:
    return [*_built_in(), *LOADED.values()]


@cache
def _built_in() -> list[Family]:
    return [tasks_manifest.family(name) for name in tasks_manifest.names()]
