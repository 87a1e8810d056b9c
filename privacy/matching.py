"""Where entities occur in a text."""

import re
from collections.abc import Iterable

from privacy.values import Entity, Hit


class Matcher:
    def __init__(self, entities: Iterable[Entity]) -> None:
        self.entities = tuple(dict.fromkeys(entities))

    def exact(self, text: str) -> set[Entity]:
        """The paper's rule: entities whose value is a plain substring."""
        return {entity for entity in self.entities if entity.value in text}

    def find(self, text: str) -> list[Hit]:
        hits = [
            Hit(entity, "exact", *match.span())
            for entity in self.exact(text)
            for match in re.finditer(rf"(?<!\w){re.escape(entity.value)}(?!\w)", text)
        ]
        return sorted(hits, key=lambda hit: (hit.start, -hit.end))

    def mask(self, text: str) -> str:
        for hit in self.find(text):
            text = text.replace(hit.entity.value, hit.entity.placeholder)
        return text
