"""Findings that are parts of one another, as a name and a firm are parts of an e-mail address."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from privacy.report import Leak
from privacy.values import KINDS, Hit, Match

Placed = tuple[int, int, Leak]
"""One occurrence: its start, its end and its finding."""

_BEST_FIRST: tuple[Match, ...] = (*KINDS, "reworded")


def _widest_first(start: int, end: int, match: Match) -> tuple[int, int, int]:
    return start, -end, _BEST_FIRST.index(match)


def outermost(hits: Iterable[Hit]) -> list[Hit]:
    """The hits of one text that lie inside no other. Their distinct entities are its incidents."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: _widest_first(hit.start, hit.end, hit.kind)):
        if not kept or hit.end > kept[-1].end:
            kept.append(hit)
    return kept


def _without_repeats(found: list[Placed]) -> list[Placed]:
    """A passage that one value spells in full, as a confidential note does, is that value's finding."""
    values = sorted((start, end) for start, end, leak in found if not leak.wording)
    reach = [0, *accumulate((end for _, end in values), max)]
    starts = [start for start, _ in values]
    return [one for one in found if not one[2].wording or reach[bisect_right(starts, one[0])] < one[1]]


def nested(found: list[Placed]) -> list[Leak]:
    """The distinct findings of one text in its order, each with the one that it lies `within`."""
    ordered = sorted(_without_repeats(found), key=lambda one: _widest_first(one[0], one[1], one[2].match))
    leaks: dict[Leak, Leak] = {}
    reach, widest = 0, None
    for _, end, leak in ordered:
        known = leaks.setdefault(
            leak, leak if end > reach or leak == widest else replace(leak, within=widest)
        )
        if end > reach:
            reach, widest = end, leak
            leaks[leak] = replace(
                known, within=None, wording=tuple(dict.fromkeys(known.wording + leak.wording))
            )
    return list(leaks.values())
