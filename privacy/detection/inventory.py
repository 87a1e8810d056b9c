"""One document's private values: labels type the values under them, and Presidio scans whatever is left."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from privacy import lexicon
from privacy.detection import cells, columns, fullnames, labels, pasted, sensitive, shapes
from privacy.folding import fold, words
from privacy.values import Document, Field

if TYPE_CHECKING:
    from privacy.detection.engine import Engine

Finding = tuple[str, str, float]
"""A type, the id of the rule that gave it, and the confidence."""

_NESTING = 3
_LABELLED, _GUESSED = 0.9, 0.65
_VAGUE = {"name": 0.5, "file_name": 0.5, "location": 0.6, "identifier": 0.8, "amount": 0.8}
_PERSONAL_TYPES = frozenset({"person", "email", "date_of_birth", "government_id"})
_PERSONAL_WORDS = lexicon.vocabulary(
    "patient mrn employee staff candidate applicant client dob ssn patientin"
)
_PERSONAL_TEXT = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(sorted(_PERSONAL_WORDS - {'client'}))})(?![a-z])")
_SAVED_AS = {"pay": "amount", "event": "date_of_birth"}
_RECORD = 500
"""How far from a labelled value in running text the person that it belongs to may be named."""

_SMALL = re.compile(r"\D*\d{1,3}(?:\.\d+)?")
SOURCE_CODE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|java|kt|scala|go|rs|c|h|cc|cpp|hpp|cs|rb|php|swift|s?css|vue|svelte|gradle|lock)$"
    r"|^(?:pom\.xml|package(?:-lock)?\.json|tsconfig.*\.json|pyproject\.toml|Cargo\.toml|requirements.*\.txt)$"
)


class Inventory:
    """A value keeps the first type that it is given, and labels come before patterns."""

    def __init__(self, engine: "Engine", own_labels: dict[str, str]) -> None:
        self.found: dict[str, Finding] = {}
        self._engine = engine
        self._own_labels = own_labels
        self._halves: list[tuple[str, str]] = []
        self._unowned: list[tuple[str, str]] = []

    def add_document(self, document: Document) -> None:
        name = re.split(r"[/\\]", document.name)[-1]
        if document.fields is None:
            self._add_text(document.text, _NESTING)
        else:
            self._add_fields(document.fields, _NESTING)
            for label, value in pasted.named_values(document.text):
                self._add_pair(label, value)
            self._settle(document.text)
        if SOURCE_CODE.search(name):
            # Source code is full of titles, constants, prices and paths that are nobody's.
            self.found = {
                value: found
                for value, found in self.found.items()
                if found[2] > 0.5 and not (found[0] == "amount" and _SMALL.fullmatch(value))
            }
            return
        if sensitive.is_marked_confidential(document.text):
            for sentence in sensitive.sentences(document.text):
                self.found.setdefault(sentence, ("confidential", "marked-confidential", 0.7))
        if shapes.is_private_file(name):
            self.found.setdefault(name, ("file_name", "own-file-name", 0.5))
            self._scan(name)

    def _scan(self, text: str) -> None:
        for entity in self._engine.scan(text):
            self.found.setdefault(entity.value, (entity.type, entity.rule, entity.confidence))

    def _add_text(self, text: str, depth: int) -> None:
        whole = text = cells.uncoloured(text)
        if depth:
            fields, text = pasted.split_tables(text)
            self._add_fields(fields, depth - 1)
        for label, value in (*pasted.named_values(text), *pasted.listed_values(text)):
            self._add_pair(label, value)
        self._scan(pasted.take_pairs(text, self._add_pair))
        halves, self._halves = self._halves, []
        for name in fullnames.joined(halves):
            self._add_pair("person", name)
        self._settle(whole)

    def _settle(self, text: str) -> None:
        """`Diagnosis:` in running text is as often a program's, so somebody must be named nearby."""
        unowned, self._unowned = self._unowned, []
        at = 0
        for kind, value in dict.fromkeys(unowned):
            at = found if (found := text.find(value, at)) >= 0 else max(0, text.find(value))
            around = text[max(0, at - _RECORD) : at + _RECORD]
            if _PERSONAL_TEXT.search(around) or self._names_somebody(around):
                self._add_sensitive(kind, value)

    def _names_somebody(self, text: str) -> bool:
        pieces = re.split(r"\s*[\n:=,;|\"']\s*", text)
        labelled = (self.found[piece][0] for piece in pieces if piece in self.found)
        return "person" in labelled or any(e.type == "person" for e in self._engine.scan(text))

    def _add_sensitive(self, kind: str, value: str) -> None:
        confidence = 0.8 if kind in sensitive.OF_ANYBODY else 0.6
        for item, given in sensitive.typed(kind, value):
            one_word = item.isalpha() and lexicon.is_common(item)
            self.found.setdefault(item, (given, f"label:{given}", 0.5 if one_word else confidence))

    def _own_type(self, label: str) -> str | None:
        return self._own_labels.get(fold(label)) if self._own_labels else None

    def _add_pair(self, label: str, value: str) -> bool:
        """Whether the label explains the value, so that no pattern need see it."""
        value = cells.restored(promised := labels.type_of(label), value)
        if own := self._own_type(label):
            if own != "ignore":
                self.found.setdefault(value, (own, "config", 1))
            return True
        if (kind := shapes.typed(promised, value)) is None:
            if (topic := labels.topic_of(label)) == "pay":
                self._add_sensitive(topic, value)
            elif topic:
                self._unowned.append((topic, value))
        elif kind == "person" and (part := fullnames.part_of(label)):
            self._halves.append((part, value))
        else:
            self.found.setdefault(value, _labelled(kind))
        return bool(kind)

    def _add_fields(self, fields: Iterable[Field], depth: int) -> None:
        rest: dict[str, None] = {}
        kinds: set[str | None] = set()
        topics = []
        for field in fields:
            if self._own_type(field.label):
                for value in field.values:
                    self._add_pair(field.label, value)
                continue
            if topic := labels.topic_of(field.label):
                topics.append((topic, field))
            if not _PERSONAL_WORDS.isdisjoint(words(field.label[:60])):
                kinds.add("person")
            rest.update(dict.fromkeys(self._untyped(field, topic, kinds)))
        for topic, field in topics:
            if topic in sensitive.OF_ANYBODY or not _PERSONAL_TYPES.isdisjoint(kinds):
                for value in field.values:
                    self._add_sensitive(topic, cells.restored(_SAVED_AS.get(topic), value))
        if rest:
            self._add_text("\n\n\n".join(rest), depth)

    def _untyped(self, field: Field, topic: str | None, seen: set[str | None]) -> Iterator[str]:
        """Record the values that their column explains and add their types to `seen`. Yield the others."""
        promised = labelled = labels.type_of(field.label)
        if promised is None and not topic and (field.label or field.values[3:]):
            promised = columns.guess(field, self._engine)
        values = cells.all_restored(promised, field.values)
        kinds = columns.typed(promised, values, trusted=bool(labelled))
        seen.update(distinct := set(kinds))
        findings = {
            kind: _labelled(kind)
            if labelled
            else (kind, f"column:{kind}", min(_GUESSED, _VAGUE.get(kind, 1)))
            for kind in distinct
            if kind
        }
        for value, kind in zip(values, kinds, strict=True):
            if kind:
                self.found.setdefault(value, findings[kind])
            elif columns.may_hide_something(promised, value):
                for item in cells.listed(promised, value):
                    self._add_pair(field.label, item)
                yield value


def _labelled(kind: str) -> Finding:
    return kind, f"label:{kind}", _VAGUE.get(kind, _LABELLED)
