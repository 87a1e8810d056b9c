"""The private values in a set of documents."""

import re
from collections.abc import Iterable
from pathlib import Path

from privacy.matching import Matcher
from privacy.values import Document, Entity

PATTERNS = {
    "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "identifier": r"\b[A-Z]{2,5}(?:-\d{2,})+\b",
    "person": r"\b[A-Z][a-z]+ [A-Z][a-z]+\b",
}


class Detector:
    def __init__(self, ner: str | None = None, config: Path | None = None) -> None:
        self.name = "patterns"

    def inventory(self, documents: Iterable[Document], public: Iterable[str] = ()) -> list[Entity]:
        text = "\n".join(document.text for document in documents)
        found = {Entity(v, kind) for kind, pattern in PATTERNS.items() for v in re.findall(pattern, text)}
        return sorted(found - {hit.entity for hit in Matcher(found).find("\n".join(public))})
