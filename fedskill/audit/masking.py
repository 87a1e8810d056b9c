"""Makes text safe to show: each private value, piece of one, secret term and fact becomes a placeholder."""

import re
from functools import cache

from fedskill.audit.disclosure import hiding
from fedskill.audit.disclosure.questions import Questions
from privacy import Hit, Matcher
from privacy.matching.matcher import merged
from privacy.matching.traces import Traces

CONTEXT = 100
"""Characters shown on each side of a leak."""

_SHORTEST = 5
_LIKE_A_MASK = re.compile(r"\[(?=[A-Z][A-Z_]+\])")


def _literal(text: str) -> str:
    """A word joiner, which shows as nothing, lets the page tell a guard's placeholder from a masked value."""
    return _LIKE_A_MASK.sub("[\u2060", text)


class Masker:
    def __init__(self, matcher: Matcher, questions: Questions | None = None) -> None:
        self._matcher, self._questions = matcher, questions or Questions()
        self._order = {entity: number for number, entity in enumerate(matcher.entities)}
        self._traces = Traces(matcher.entities)
        self._hidden = cache(self._spans)

    def mask(self, text: str) -> str:
        return self._between(text, 0, len(text))

    def context(self, text: str, hit: Hit) -> str:
        """The hit's line. Values are found in the whole text first, so that no cut leaves half of one."""
        start = max(text.rfind("\n", 0, hit.start) + 1, hit.start - CONTEXT)
        end = hit.end + len(text[hit.end : hit.end + CONTEXT].partition("\n")[0])
        return self._between(text, start, end).strip()

    def line(self, text: str, number: int) -> str:
        lines = text.split("\n")
        start = sum(len(line) + 1 for line in lines[: number - 1])
        return self._between(text, start, start + min(len(lines[number - 1]), 3 * CONTEXT)).strip()

    def _between(self, text: str, start: int, end: int) -> str:
        parts = []
        for hit in self._hidden(text):
            if hit.start >= end:
                break
            if hit.end > start:
                parts += [_literal(text[start : hit.start]), hit.entity.placeholder]
                start = hit.end
        return "".join([*parts, _literal(text[start:end])])

    def _spans(self, text: str) -> list[Hit]:
        """More than counts as a leak: a value glued into a longer word, and any piece of one."""
        hits = self._matcher.occurrences(text)
        terms = list(hiding.spans(self._questions, text, hits))
        for entity in self._matcher.exact(text):
            start, length = -1, len(entity.value)
            while length >= _SHORTEST and (start := text.find(entity.value, start + 1)) >= 0:
                hits.append(Hit(entity, "exact", start, start + length))
        hits.sort(key=lambda hit: self._order[hit.entity])
        # The sort is stable, so a stretch is named after the value that it spells, before one it resembles.
        return merged(
            sorted([*hits, *self._traces.find(text), *terms], key=lambda hit: (hit.start, -hit.end))
        )
