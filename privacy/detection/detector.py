"""The inventory of a set of documents."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from privacy.detection import secrets, shapes, standins
from privacy.detection.inventory import Finding, Inventory
from privacy.detection.locating import offsets
from privacy.folding import fold
from privacy.matching.matcher import SEPARATOR, batched
from privacy.values import Document, Entity

if TYPE_CHECKING:
    from privacy.detection.engine import Engine

_NUMBERED_DOMAIN = re.compile(r"@([^.@]*\d{4}[^.@]*)\.")


class Detector:
    """Takes the inventory of private values. Cheap to make, and safe to share between threads."""

    def __init__(self, ner: str | None = None, config: Path | None = None) -> None:
        from privacy.detection.config import Config, load

        self.config = load(Path(config)) if config else Config()
        self.name = "+".join(
            ["presidio", "rules", *([PurePath(ner).name] if ner else []), *(["config"] * bool(config))]
        )
        self.arguments = ner, config
        self._ner = ner
        self._own_labels = {fold(label): kind for label, kind in self.config.fields.items()}
        self._allowed = {fold(value) for value in self.config.allow}
        self._lock = threading.Lock()

    def inventory(self, documents: Iterable[Document], public: Iterable[str] = ()) -> list[Entity]:
        """The distinct private values of the documents, sorted. Those that occur in `public` are left out."""
        with self._lock:
            engine, custom = self._built_in, self._custom
        found: dict[str, Entity] = {}
        for document in documents:
            for entity in self._entities(document, engine, custom):
                if entity.value not in found or entity.rule == "config":
                    found[entity.value] = entity
        denied = {value: kind for kind, values in self.config.deny.items() for value in values}
        entities = self.without_public([e for value, e in found.items() if value not in denied], public)
        entities += (Entity(value, kind, "deny") for value, kind in denied.items())
        return sorted(entities, key=attrgetter("value"))

    def allows(self, text: str) -> bool:
        """Whether an entry of the allow list holds this passage."""
        folded = fold(text)
        return any(folded in allowed for allowed in self._allowed)

    def credentials(self, text: str) -> list[Entity]:
        """The keys and passwords in an outgoing text, which no private file need hold.

        Skills are full of examples, so a weak one such as `password123` does not count here.
        """
        with self._lock:
            engine, custom = self._for_credentials, self._custom
        return [
            entity
            for entity in self._entities(Document("", text), engine, custom)
            if entity.type == "credential"
            and not text.endswith(".svg?token=", 0, entity.offset or 0)  # A badge's is made to be shown.
            and (entity.rule == "config" or (len(entity.value) >= 8 and secrets.stands_out(entity.value)))
        ]

    def _entities(self, document: Document, engine: "Engine", custom: "Engine | None") -> Iterator[Entity]:
        inventory = Inventory(engine, self._own_labels)
        inventory.add_document(document)
        found, text = inventory.found, document.text
        if custom:
            found.update((e.value, (e.type, e.rule, e.confidence)) for e in custom.scan(text))
        found = _domains(found) | found
        for (value, (kind, rule, confidence)), at in zip(
            found.items(), offsets(list(found), text), strict=True
        ):
            if self._allowed and fold(value) in self._allowed:
                continue
            if (
                kind not in standins.TYPES
                or rule == "config"
                or not standins.is_stand_in(kind, value, text, at or 0)
            ):
                yield Entity(value, kind, rule, confidence, at, document.name)

    def without_public(self, entities: list[Entity], public: Iterable[str]) -> list[Entity]:
        """Drop the entities that public text spells out in full, unless the deny list has them."""
        if not (text := SEPARATOR.join(public)):
            return entities
        hits = (hit for matcher in batched(entities, text) for hit in matcher.occurrences(text))
        known = {hit.entity for hit in hits if hit.kind != "partial"}
        return [e for e in entities if e not in known or e.value in self.config.deny.get(e.type, ())]

    @cached_property
    def _built_in(self) -> "Engine":
        from privacy.detection.engine import built_in

        return built_in(self._ner, self.config.timeout)

    @cached_property
    def _for_credentials(self) -> "Engine":
        from privacy.detection.engine import for_credentials

        return for_credentials(self.config.timeout)

    @cached_property
    def _custom(self) -> "Engine | None":
        from privacy.detection.engine import custom
        from privacy.detection.patterns import Rule

        return custom(
            [Rule(own.type, own.pattern, 1) for own in self.config.recognisers], self.config.timeout
        )


def _domains(found: dict[str, Finding]) -> dict[str, Finding]:
    """A mail domain such as `tenant-48213.example` is somebody's number."""
    mails = "\n".join(value for value, finding in found.items() if finding[0] == "email")
    names = filter(shapes.is_code, _NUMBERED_DOMAIN.findall(mails))
    return dict.fromkeys(names, ("identifier", "mail-domain", 0.5))
