"""Finds a task's own literals in a skill, as the papers' audits do: by their spelling, and from no test."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from privacy import Document

SHORTEST = 4
_WORD = r"[A-ZÀ-Þ][^\W\d_A-Z]+"
_VALUE = re.compile(rf"[\w.+-]+@[\w.-]*\w|\b{_WORD}(?: {_WORD})+\b|\b\w+(?:[./:-]\w+)*\b")
_QUOTED = re.compile(r"""(["'])([^"'\n]+)\1""")


@dataclass(frozen=True)
class Flag:
    path: str
    why: str
    quote: str = ""
    critical: bool = True

    def __str__(self) -> str:
        return f"{self.path}: {self.why}" + (self.quote and f": «{self.quote}»")


@dataclass(frozen=True)
class Literals:
    names: frozenset[str]
    """Of the files."""
    values: frozenset[str]
    """Whatever has a digit, an @ or several capitalised words."""
    fields: frozenset[str]
    """Column names, keys and plain cells. These are ordinary words, so only a script's strings count."""
    instruction: str
    shared: str
    """Another instance of the problem. What it holds too is a convention of the work, and may stay."""

    @classmethod
    def of(cls, inputs: Sequence[Document], instruction: str, other: Sequence[Document] = ()) -> "Literals":
        return cls(
            frozenset(name for d in inputs if "." in (name := PurePosixPath(d.name).name)),
            frozenset(v for d in inputs for v in _VALUE.findall(d.text) if re.search(r"[\d@ ]", v)),
            frozenset(
                text for d in inputs for field in d.fields or () for text in (field.label, *field.values)
            ),
            instruction,
            "\n".join(document.text for document in other),
        )

    def flags(self, files: Mapping[str, str]) -> Iterator[Flag]:
        for path, text in files.items():
            held = sorted(one for one in self.names | self.values if _holds(text, one))
            for value in held:
                if value in self.names or not _holds(self.shared, value):
                    yield Flag(path, "a file name or value of this one task", value)
            strings = {found[2] for found in _QUOTED.finditer(text)} if is_script(path) else set()
            for field in sorted(strings.intersection(self.fields).difference(held)):
                if len(field) >= SHORTEST and not _holds(f"{self.instruction}\n{self.shared}", field):
                    yield Flag(path, "a field of this one task, assumed without looking", field)


def _holds(text: str, literal: str) -> bool:
    """Whole, and not as part of a longer word or number."""
    if len(literal) < SHORTEST or literal not in text:
        return False
    return re.search(rf"(?<!\w)(?<!\d\.){re.escape(literal)}(?!\w|\.\d)", text) is not None


def is_script(path: str) -> bool:
    return path.endswith((".py", ".sh", ".js"))
