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
    values: frozenset[str]
    """File names, and whatever has a digit, an @ or several capitalised words. Flagged anywhere."""
    fields: frozenset[str]
    """Column names, keys and plain cells. These are ordinary words, so only a script's strings count."""

    @classmethod
    def of(cls, inputs: Sequence[Document], instruction: str, other: Sequence[Document] = ()) -> "Literals":
        """What an `other` instance of the problem shares is a convention of the work, and may stay."""
        fields = {text for d in inputs for field in d.fields or () for text in (field.label, *field.values)}
        found = {value for document in inputs for value in _VALUE.findall(document.text)}
        values = {value for value in found if re.search(r"[\d@ ]", value)}
        shared = "\n".join(document.text for document in other)
        names = {name for d in inputs if "." in (name := PurePosixPath(d.name).name)}
        return cls(
            frozenset(v for v in {v for v in values if v not in shared} | names if len(v) >= SHORTEST),
            frozenset(f for f in fields if len(f) >= SHORTEST and f not in shared and f not in instruction),
        )

    def flags(self, files: Mapping[str, str]) -> Iterator[Flag]:
        for path, text in files.items():
            for value in sorted(value for value in self.values if value in text):
                if re.search(rf"(?<!\w)(?<!\d\.){re.escape(value)}(?!\w|\.\d)", text):
                    yield Flag(path, "a file name or value of this one task", value)
            strings = {found[2] for found in _QUOTED.finditer(text)} if is_script(path) else set()
            for field in sorted(strings & self.fields - self.values):
                yield Flag(path, "a field of this one task, assumed without looking", field)


def is_script(path: str) -> bool:
    return path.endswith((".py", ".sh", ".js"))
