"""The inventory: labels type the values under them, and Presidio scans whatever is left."""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from privacy import lexicon
from privacy.detection import cells, fullnames, labels, pasted, shapes
from privacy.detection.locating import offsets
from privacy.folding import fold
from privacy.matching.matcher import SEPARATOR, batched
from privacy.values import Document, Entity, Field

if TYPE_CHECKING:
    from privacy.detection.engine import Engine

_SAMPLE = 40
_NESTING = 3
_TRIVIAL = re.compile(r"[-+]?\d{0,6}(?:\.\d+)?%?|[\d:TZ .+-]{0,9}\d-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")
_MONEY = re.compile(r"-?(?:\d{4,}[.,]\d\d|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d\d)?)")
_OPAQUE = re.compile(r"(?:[a-z]|col|column|field|f|var|attr|unnamed|key|value)?\d*")
_EAST_ASIAN_NAME = re.compile(
    "[김이박최정강조윤장임한오서신권황안송류홍][가-힣]{2}"
    "|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗][一-鿿]{1,2}|[一-鿿]{1,3}[ \u3000][一-鿿ぁ-ヿ]{1,4}"
)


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
        self._engines: tuple[Engine, Engine | None] | None = None
        self._lock = threading.Lock()

    def inventory(self, documents: Iterable[Document], public: Iterable[str] = ()) -> list[Entity]:
        """The distinct private values of the documents, sorted. Those that occur in `public` are left out."""
        built_in, custom = self._loaded()
        found = _Inventory(built_in, {fold(label): kind for label, kind in self.config.fields.items()})
        places: dict[str, tuple[int | None, str]] = {}
        for document in documents:
            before = len(found.types)
            found.add_document(document)
            if custom:
                found.types.update((entity.value, entity.type) for entity in custom.scan(document.text))
            fresh = list(islice(reversed(found.types), len(found.types) - before))[::-1]
            places.update(
                (v, (at, document.name)) for v, at in zip(fresh, offsets(fresh, document.text), strict=True)
            )
        found.add_domains()
        allowed = {fold(value) for value in self.config.allow}
        denied = {value: kind for kind, values in self.config.deny.items() for value in values}
        entities = [
            Entity(value, kind, *found.rules.get(value, ("label", 0.9)), *places.get(value, (None, "")))
            for value, kind in found.types.items()
            if value not in denied and (key := fold(value)) not in allowed and not lexicon.is_eponym(key)
        ]
        entities = self.without_public(entities, public) + [Entity(*item, "deny") for item in denied.items()]
        return sorted(entities, key=lambda entity: entity.value)

    def credentials(self, text: str) -> list[Entity]:
        """The keys and passwords in an outgoing text, which no private file need hold."""
        return [entity for entity in self.inventory([Document("", text)]) if entity.type == "credential"]

    def without_public(self, entities: list[Entity], public: Iterable[str]) -> list[Entity]:
        """Drop the entities that public text spells out in full, unless the deny list has them."""
        if not (text := SEPARATOR.join(public)):
            return entities
        hits = (hit for matcher in batched(entities) for hit in matcher.occurrences(text))
        known = {hit.entity for hit in hits if hit.kind != "partial"}
        return [e for e in entities if e not in known or e.value in self.config.deny.get(e.type, ())]

    def _loaded(self) -> "tuple[Engine, Engine | None]":
        with self._lock:
            if self._engines is None:
                from privacy.detection.engine import built_in, custom
                from privacy.detection.patterns import Rule

                rules = [Rule(rule.type, rule.pattern, 1) for rule in self.config.recognisers]
                self._engines = built_in(self._ner, self.config.timeout), custom(rules, self.config.timeout)
            return self._engines


class _Inventory:
    """One call's findings. A value keeps the first type that it is given, and labels come before patterns."""

    def __init__(self, engine: "Engine", own_labels: dict[str, str]) -> None:
        self.types: dict[str, str] = {}
        self.rules: dict[str, tuple[str, float]] = {}
        self._engine = engine
        self._own_labels = own_labels
        self._halves: list[tuple[str, str]] = []

    def add_document(self, document: Document) -> None:
        name = re.split(r"[/\\]", document.name)[-1]
        if document.fields is None:
            self._add_text(document.text, _NESTING)
        else:
            self._add_fields(document.fields, _NESTING)
        if shapes.is_private_file(name):
            self.types.setdefault(name, "file_name")
            self._scan(name)

    def add_domains(self) -> None:
        """A mail domain such as `tenant-48213.example` is somebody's number."""
        for value in [value for value, kind in self.types.items() if kind == "email"]:
            if re.search(r"\d{4}", name := value.rpartition("@")[2].partition(".")[0]) and shapes.is_code(
                name
            ):
                self.types.setdefault(name, "identifier")

    def _scan(self, text: str) -> None:
        for entity in self._engine.scan(text):
            if entity.value not in self.types:
                self.types[entity.value] = entity.type
                self.rules[entity.value] = entity.rule, entity.confidence

    def _add_text(self, text: str, depth: int) -> None:
        text = cells.uncoloured(text)
        if depth:
            fields, text = pasted.split_tables(text)
            self._add_fields(fields, depth - 1)
        self._scan(pasted.take_pairs(text, self._add_pair))
        halves, self._halves = self._halves, []
        for name in fullnames.joined(halves):
            self._add_pair("person", name)

    def _own_type(self, label: str) -> str | None:
        return self._own_labels.get(fold(label)) if self._own_labels else None

    def _add_pair(self, label: str, value: str) -> bool:
        value = cells.restored(promised := labels.type_of(label), value)
        kind = self._own_type(label) or shapes.typed(promised, value)
        if kind == "person" and (part := fullnames.part_of(label)) and not self._own_type(label):
            self._halves.append((part, value))
        elif kind and kind != "ignore":
            self.types.setdefault(value, kind)
        return bool(kind)

    def _add_fields(self, fields: Iterable[Field], depth: int) -> None:
        rest: dict[str, None] = {}
        for field in fields:
            rest.update(dict.fromkeys(self._untyped(field)))
        if rest:
            self._add_text("\n\n\n".join(rest), depth)

    def _untyped(self, field: Field) -> Iterator[str]:
        """Record the values that their column explains, and yield the others."""
        if self._own_type(field.label):
            for value in field.values:
                self._add_pair(field.label, value)
            return
        promised = labels.type_of(field.label)
        if promised is None and (field.label or field.values[3:]):
            promised = self._guess(field)
        values = [cells.restored(promised, value) for value in field.values]
        kinds = [shapes.typed(promised, value) for value in values]
        people = kinds.count("person") > max(1, 0.7 * len(kinds))
        for value, kind in zip(values, kinds, strict=True):
            if kind or (people and shapes.may_be_person(value)):
                self.types.setdefault(value, kind or "person")
            elif (
                promised == "plain"
                and value.istitle()
                and lexicon.is_ordinary(value)
                and not re.search(r"\d", value)
            ):
                continue  # A colour such as Forest Green would pass for a name.
            elif promised != "technical" and (
                not _TRIVIAL.fullmatch(value) or (promised is None and _MONEY.fullmatch(value))
            ):
                for item in cells.listed(promised, value):
                    self._add_pair(field.label, item)
                yield value

    def _guess(self, field: Field) -> str | None:
        """What a column with an unknown header holds, if most of a sample agrees."""
        sample = field.values[:: max(1, len(field.values) // _SAMPLE)]
        if len(sample) < 3 or max(map(len, sample)) > 200:
            return None
        if sum(bool(_MONEY.fullmatch(value)) for value in sample) > len(sample) / 2:
            return "amount"
        if all(_TRIVIAL.fullmatch(value) for value in sample):
            return None
        votes: Counter[str] = Counter()
        for entity in self._engine.scan("\n\n".join(sample)):
            # Only addresses and firms are recognised by a part, such as the street.
            whole = entity.value in sample or (
                entity.type == "address" and sum(map(_is_sentence, sample)) < 2
            )
            votes[entity.type] += whole
        kind, count = max(votes.items(), key=lambda vote: vote[1], default=(None, 0))
        if count >= max(2, len(sample) * (0.25 if kind in ("address", "organisation", "phone") else 0.4)):
            return kind
        if sum(bool(_EAST_ASIAN_NAME.fullmatch(value)) for value in sample) > len(sample) * 0.6:
            return "person"
        if sum(shapes.is_code(value) and not value.isdigit() for value in sample) > len(sample) * 0.8:
            return "identifier"
        unusual = sum(
            value[0].isupper() and not _is_sentence(value) and not lexicon.is_ordinary(value)
            for value in sample
        )
        opaque = _OPAQUE.fullmatch(fold(field.label)) or not lexicon.is_ordinary(field.label)
        return "name" if opaque and len(sample) >= 8 and unusual > len(sample) * 0.7 else None


def _is_sentence(value: str) -> bool:
    return sum(word.islower() and len(word) > 2 and lexicon.is_common(word) for word in value.split()) >= 2
