"""One pass over a text for all entities at once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import ahocorasick

from privacy import dates
from privacy.folding import Skeleton, fold, narrow
from privacy.matching.decoding import View, decoded, unescaped
from privacy.matching.forms import Form, are_rivals, forms
from privacy.matching.judging import is_whole_word, judge, may_be_surname
from privacy.matching.screening import possible
from privacy.matching.traits import NEARBY as NEARBY
from privacy.matching.traits import TRAITS as TRAITS
from privacy.matching.traits import telling
from privacy.values import KINDS, Entity, Hit

LAYERS = 3
"""How many encodings deep a value is found."""

SEPARATOR = "\n\0\n"
"""No match runs across this."""

_LOOSE = ("given", "head")
_BATCH = 100_000
_OPENING = 7
"""The automaton holds only this much of each key, since building it costs more than searching."""


class Matcher:
    """Finds entities in texts. A part of a value, such as a short name, is no hit if `public` holds it."""

    def __init__(self, entities: Iterable[Entity], public: Iterable[str] = ()) -> None:
        self.entities = tuple(entity for entity in dict.fromkeys(entities) if entity.value.strip())
        self._days: dict[dates.Day, list[Entity]] = {}
        self._keys: dict[str, list[tuple[Entity, Form]]] = {}
        self._told: dict[str, list[tuple[Entity, Form]]] = {}
        self._besides_surnames: dict[str, list[tuple[Entity, Form]]] = {}
        for entity in self.entities:
            for key, form in forms(entity):
                self._keys.setdefault(key, []).append((entity, form))
            if entity.type.startswith("date"):
                for day in dates.readings(entity.value):
                    self._days.setdefault(day, []).append(entity)
        self._symbolic = [entity for entity, form in self._keys.pop("", ()) if form == "whole"]
        self._automaton = ahocorasick.Automaton()
        for key in self._keys:
            if len(key) not in (lengths := self._automaton.get(key[:_OPENING], ())):
                self._automaton.add_word(key[:_OPENING], (*lengths, len(key)))
        self._automaton.make_automaton()
        self._public = {
            (hit.entity, fold(text[hit.start : hit.end]))
            for text in public
            for hit in self._plain(text)
            if hit.kind == "partial"
        }

    def exact(self, text: str) -> set[Entity]:
        """The paper's rule: the entities whose value is a plain substring, whatever surrounds it."""
        keys = {key for key, _ in self._occurring_keys(fold(text))}
        candidates = {entity for key in keys for entity, form in self._keys[key] if form == "whole"}
        return {entity for entity in candidates.union(self._symbolic) if entity.value in text}

    def find(self, text: str) -> list[Hit]:
        """Every occurrence in order. Where spellings of one entity overlap, the best kind stands for them."""
        return telling(self.occurrences(text), text)

    def occurrences(self, text: str) -> list[Hit]:
        """As `find`, but with the traits that stand alone too."""
        by_entity: dict[Entity, list[Hit]] = {}
        for hit in sorted(self._layered(text, LAYERS) if self.entities else (), key=_position):
            if hit.kind == "partial" and (hit.entity, fold(text[hit.start : hit.end])) in self._public:
                continue
            kept = by_entity.setdefault(hit.entity, [])
            if not kept or hit.start >= kept[-1].end:
                kept.append(hit)
            elif KINDS.index(hit.kind) < KINDS.index(kept[-1].kind) and not _is_fragment(hit, kept[-1]):
                kept[-1] = hit
        return sorted((hit for kept in by_entity.values() for hit in kept), key=_position)

    def mask(self, text: str) -> str:
        """The text with every hit replaced by a typed placeholder, such as `[PERSON]`."""
        return View(
            text, ((hit.start, hit.end, hit.entity.placeholder) for hit in merged(self.find(text)))
        ).text

    def _occurring_keys(self, folded: str) -> Iterator[tuple[str, int]]:
        for last, lengths in self._automaton.iter(folded) if self._keys else ():
            for length in lengths:
                start = last + 1 - min(length, _OPENING)
                if len(key := folded[start : start + length]) == length and key in self._keys:
                    yield key, start + length

    def _told_by(self, key: str) -> list[tuple[Entity, Form]]:
        """`Maria L.` or `INV-48291` that fits two values tells neither, and would pin one's leak on both."""
        if key not in self._told:
            listed = self._keys[key]
            loose = next((entity for entity, form in listed if form in _LOOSE), None)
            shared = loose and any(are_rivals(loose, entity) for entity, _ in listed if entity != loose)
            self._told[key] = [entry for entry in listed if entry[1] not in _LOOSE] if shared else listed
        return self._told[key]

    def _judged(self, key: str, text: str, start: int, end: int) -> Iterator[Hit]:
        listed = self._told_by(key)
        if len(listed) > 1 and key.isalpha():
            # Thousands of people may be called Hall, and a text may say `shall` or `hall` as often.
            if key not in self._besides_surnames:
                self._besides_surnames[key] = [entry for entry in listed if entry[1] != "surname"]
            if len(key) < 12 and not is_whole_word(text, start, end):
                return
            if not may_be_surname(text, start, end):
                listed = self._besides_surnames[key]
        yield from filter(None, (judge(entity, key, form, text, start, end) for entity, form in listed))

    def _plain(self, text: str, view: View | None = None) -> Iterator[Hit]:
        """Where a `view` is as its source was, all has been judged already."""
        skeleton = Skeleton(text)
        for key, end in self._occurring_keys(skeleton.text):
            if (span := skeleton.span(end - len(key), end)) and (not view or view.is_changed_near(*span)):
                yield from self._judged(key, text, *span)
        for start, end, days in dates.find(text) if self._days else ():
            yield from (
                Hit(entity, "normalised", start, end) for day in days for entity in self._days.get(day, ())
            )
        for entity in self._symbolic:
            start = -len(entity.value)
            while (start := text.find(entity.value, start + len(entity.value))) >= 0:
                yield Hit(entity, "exact", start, start + len(entity.value))

    def _layered(self, text: str, layers: int, made_by: View | None = None) -> Iterator[Hit]:
        yield from self._plain(text, made_by)
        if (narrowed := narrow(text)) is not text:
            for hit in self._plain(narrowed):
                yield replace(hit, kind="normalised") if hit.kind == "exact" else hit
        if layers < 0:
            return
        # Blobs are looked for once the escapes around and inside them are gone, and also as they first stand,
        # since joining strings can run two of them together.
        views = [view] if layers and (view := unescaped(text)).changed else []
        if not views or layers == LAYERS:
            views.append(decoded(text))
        for view in views:
            for hit in self._layered(view.text, layers - 1, view) if view.changed else ():
                start, end = view.span(hit.start, hit.end)
                untouched = text[start:end] == view.text[hit.start : hit.end]
                yield Hit(hit.entity, hit.kind if untouched else "encoded", start, end)


def _position(hit: Hit) -> tuple[int, int, int, Entity]:
    return hit.start, -hit.end, KINDS.index(hit.kind), hit.entity


def _is_fragment(hit: Hit, of: Hit) -> bool:
    """The local part of `ana.ruiz%40example.com` must not stand for the whole encoded address."""
    return hit.kind == "partial" and hit.end - hit.start < of.end - of.start


def merged(hits: Iterable[Hit]) -> list[Hit]:
    """Ordered hits with each overlapping group made one, under the entity of its first and longest."""
    groups: list[Hit] = []
    for hit in hits:
        if not groups or hit.start >= groups[-1].end:
            groups.append(hit)
        elif hit.end > groups[-1].end:
            groups[-1] = Hit(groups[-1].entity, groups[-1].kind, groups[-1].start, hit.end)
    return groups


def batched(entities: Iterable[Entity], text: str | None = None) -> Iterator[Matcher]:
    """Matchers that cover any number of entities between them, in bounded memory.

    Given the `text` that they will search, they leave out most of the entities that it cannot hold.
    """
    remaining = iter(entities if text is None else possible(entities, text, LAYERS))
    while batch := list(islice(remaining, _BATCH)):
        yield Matcher(batch)
