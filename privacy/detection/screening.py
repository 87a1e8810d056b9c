"""One pass over a text that tells each of many rules where it need look."""

from collections import defaultdict
from collections.abc import Sequence

import re2

from privacy.detection.patterns.rule import Rule, Span
from privacy.values import ScanFailed

_BLOCK = 64
_OVERLAP = 40
"""The longest match of a rule's `needs` that is sure to be seen."""


class Screen:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._reaches = [rule.reach for rule in rules]
        options = re2.Options()
        options.max_mem = 64 << 20
        self._set = re2.Set.SearchSet(options)
        for rule in rules:
            # RE2's digits are ASCII, and the patterns' are not.
            self._set.Add(rule.needs.replace(r"[ \d-]", r"[ \p{Nd}-]").replace(r"\d", r"\p{Nd}"))
        # RE2 reports no match when it runs out of memory, so one pattern matches every text.
        self._always = self._set.Add("")
        self._set.Compile()

    def windows(self, text: str) -> dict[int, list[Span]]:
        """For each rule's number, the stretches in which its pattern may match."""
        blocks: dict[int, list[int]] = defaultdict(list)
        starts = range(0, len(text), _BLOCK)
        for start in starts:
            block = text[start : start + _BLOCK + _OVERLAP].encode(errors="replace")
            for number in self._set.Match(block) or ():
                blocks[number].append(start)
        if len(blocks.pop(self._always, ())) != len(starts):
            raise ScanFailed("the patterns ran out of memory, so the text was not fully scanned")
        return {number: _joined(found, self._reaches[number], len(text)) for number, found in blocks.items()}


def _joined(starts: list[int], reach: int, length: int) -> list[Span]:
    windows = []
    first = last = starts[0]
    for start in starts:
        if start - last > 2 * reach + _BLOCK + _OVERLAP:
            windows.append((first, last))
            first = start
        last = start
    return [
        (max(0, first - reach), min(length, last + _BLOCK + _OVERLAP + reach))
        for first, last in (*windows, (first, last))
    ]
