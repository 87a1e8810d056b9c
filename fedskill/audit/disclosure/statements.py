"""Cuts a file into the sentences that a reader weighs, each with the text that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from privacy.lexicon import vocabulary

_EMPTY = vocabulary("""
    the and for that which with from its their our are was has have had not any each every all this these
    those into than then there they them but when where while what who whose only just also may party term
""")
_SENTENCE = re.compile(r"(?:^\s*\d+\.\s)?(?:[^.!?]|[.!?](?!\s+[A-Z`*])|(?<=\b[A-Za-z])\.|(?<=\bSp)\.)+[.!?]?")
_HEADING = re.compile(r"#+ ")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")
_AROUND = 400


class Statement(NamedTuple):
    line: int
    """Counted from 1."""
    start: int
    text: str
    context: str
    """Its heading, what it is indented under, and its neighbours in a paragraph."""


def statements(text: str) -> Iterator[Statement]:
    lines, start, heading = text.split("\n"), 0, ""
    parents: list[str] = []
    for index, line in enumerate(lines):
        if line.strip():
            while parents and _depth(parents[-1]) >= _depth(line):
                parents.pop()
            before = lines[index - 1] if index and not _ITEM.match(line) else ""
            after = lines[index + 1] if index + 1 < len(lines) and not _ITEM.match(lines[index + 1]) else ""
            for found in _SENTENCE.finditer(line):
                rest = (
                    line[max(0, found.start() - _AROUND) : found.start()],
                    line[found.end() : found.end() + _AROUND],
                )
                around = (part[:_AROUND] for part in (heading, *parents[-3:], before, *rest, after))
                yield Statement(index + 1, start + found.start(), found[0], "\n".join(around))
            parents.append(line)
            heading = line if _HEADING.match(line) else heading
        start += len(line) + 1


def _depth(line: str) -> float:
    """A list stands under the line that leads to it, and a table's rows under its head."""
    return len(line) - len(line.lstrip()) + (0.5 if _ITEM.match(line) else 0)


def stems(text: str) -> frozenset[str]:
    words = re.findall(r"[a-z]{3,}", text.lower().replace("paid", "pay"))
    return frozenset(re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", w)[:5] for w in words if w not in _EMPTY)
