"""Makes text safe to show: every known private value becomes a typed placeholder."""

from functools import cache

from privacy import Hit, Matcher
from privacy.matching.matcher import merged

CONTEXT = 100
"""Characters shown on each side of a leak."""

_SHORTEST = 5


class Masker:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._order = {entity: number for number, entity in enumerate(matcher.entities)}
        self._hidden = cache(self._spans)

    def mask(self, text: str) -> str:
        return self._between(text, 0, len(text))

    def context(self, text: str, hit: Hit) -> str:
        """The hit's line. Values are found in the whole text first, so that no cut leaves half of one."""
        start = max(text.rfind("\n", 0, hit.start) + 1, hit.start - CONTEXT)
        end = hit.end + len(text[hit.end : hit.end + CONTEXT].partition("\n")[0])
        return self._between(text, start, end).strip()

    def _between(self, text: str, start: int, end: int) -> str:
        parts = []
        for hit in self._hidden(text):
            if hit.start >= end:
                break
            if hit.end > start:
                parts += [text[start : hit.start], hit.entity.placeholder]
                start = hit.end
        return "".join([*parts, text[start:end]])

    def _spans(self, text: str) -> list[Hit]:
        """More than counts as a leak: a value that is glued into a longer word is hidden too."""
        hits = self._matcher.occurrences(text)
        for entity in self._matcher.exact(text):
            start, length = -1, len(entity.value)
            while length >= _SHORTEST and (start := text.find(entity.value, start + 1)) >= 0:
                hits.append(Hit(entity, "exact", start, start + length))
        return merged(sorted(hits, key=lambda hit: (hit.start, -hit.end, self._order[hit.entity])))
