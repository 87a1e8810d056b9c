"""Where a document's text holds the values that were taken from its cells and records."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

import ahocorasick

_WINDOW = 20_000


def line_finder(text: str) -> Callable[[int], int]:
    ends = [match.end() for match in re.finditer(r"\r\n?|\n", text)]
    return lambda offset: bisect_right(ends, offset) + 1


def _first(values: Iterable[str], text: str) -> dict[str, int]:
    automaton = ahocorasick.Automaton()
    for value in values:
        automaton.add_word(value, value)
    automaton.make_automaton()
    found: dict[str, int] = {}
    for last, value in automaton.iter(text) if len(automaton) else ():
        found.setdefault(value, last + 1 - len(value))
    return found


def _longest_word(value: str) -> str:
    return max(value.split(), key=len, default=value)


def offsets(values: Sequence[str], text: str) -> list[int | None]:
    """A name that was joined from two cells is placed by its longest word."""
    found: list[int | None] = []
    lost = []
    cursor = 0
    # A column's values come in the text's order, so the next is seldom far away.
    for value in values:
        if (at := text.find(value, cursor, cursor + _WINDOW)) < 0:
            at = text.find(value, 0, _WINDOW)
        if at < 0:
            lost.append(len(found))
            found.append(None)
        else:
            found.append(cursor := at)
    if lost:
        first = _first({key for n in lost for key in (values[n], _longest_word(values[n]))}, text)
        for n in lost:
            found[n] = first.get(values[n], first.get(_longest_word(values[n])))
    return found
