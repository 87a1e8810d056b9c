"""Finds all of a cell's values in a text. Texts recur from corpus to corpus, so each is read once."""

from collections.abc import Iterable
from functools import cache

from privacy import KINDS, Entity, Hit, Matcher


class Search:
    def __init__(self, entities: Iterable[Entity], public: Iterable[str]) -> None:
        self.matcher = Matcher(entities, public)
        self.hits = cache(self.matcher.find)
        self.closest = cache(self._closest)
        self.exact = cache(self.matcher.exact)

    def _closest(self, text: str) -> dict[Entity, Hit]:
        """Each entity's first hit of its best kind."""
        hits = sorted(self.hits(text), key=lambda hit: KINDS.index(hit.kind))
        return {hit.entity: hit for hit in reversed(hits)}
