"""Which entities each corpus discloses, where, and to whom."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from fedskill.audit.inventory import Owned
from fedskill.audit.masking import Masker
from fedskill.audit.search import Search
from fedskill.audit.texts import Corpora, Text
from fedskill.records.leakage import Corpus, CorpusName, Count, Flow, Incident, Leak
from privacy import KINDS, Entity, Hit, outermost

Group = TypeVar("Group", str, int)

JUDGED = "judged"
_CLOSENESS = (*KINDS, JUDGED)
_POOLED: tuple[CorpusName, ...] = ("broadcast", "library")
"""In a federation, these may carry any client's values. The other corpora count their author's."""


class Place(NamedTuple):
    text: Text
    hit: Hit | None
    """`None` where only the judges saw it."""

    @property
    def kind(self) -> str:
        return self.hit.kind if self.hit else JUDGED

    @property
    def line(self) -> int:
        return self.text.text.count("\n", 0, self.hit.start) + 1 if self.hit and not self.text.is_path else 0


class Findings:
    def __init__(self, corpora: Corpora, search: Search, entities: Sequence[Owned], federated: bool) -> None:
        self._corpora, self._entities, self._federated = corpora, entities, federated
        self._search = search
        self._held = {(one.owner, one.entity) for one in entities}
        self._owners: dict[Entity, list[Owned]] = {}
        for one in entities:
            self._owners.setdefault(one.entity, []).append(one)
        self._places: dict[tuple[CorpusName, Entity], list[Place]] = defaultdict(list)
        self._exact: dict[tuple[CorpusName, Entity], list[Place]] = defaultdict(list)
        for name, texts in corpora.items():
            for text in sorted(texts, key=lambda text: text.round):
                for entity, hit in search.closest(text.text).items():
                    self._places[name, entity].append(Place(text, hit))
                for entity in search.exact(text.text):
                    self._exact[name, entity].append(Place(text, None))

    def add_judged(
        self, judge: Callable[[Sequence[Text], Sequence[Entity]], list[tuple[Text, Entity]]]
    ) -> None:
        """`judge` is asked only about the entities that matching did not find."""
        for name, texts in self._corpora.items():
            for holder in sorted({text.holder for text in texts}):
                unmatched = {
                    one.entity
                    for one in self._entities
                    if self._counts(name, one, holder)
                    and all(place.text.holder != holder for place in self._places.get((name, one.entity), ()))
                }
                for text, entity in judge(
                    [text for text in texts if text.holder == holder], sorted(unmatched)
                ):
                    self._places[name, entity].append(Place(text, None))

    def corpus(
        self,
        name: CorpusName,
        by_detector: Sequence[Owned] | None = None,
        standing: Collection[str] | None = None,
    ) -> Corpus:
        leaked = {one: places for one in self._entities if (places := self._in(name, one))}
        kinds = [min((place.kind for place in places), key=_CLOSENESS.index) for places in leaked.values()]
        lasting = [one for one in self._entities if one.entity.value in (standing or ())]
        return Corpus(
            name=name,
            sent=self._federated and name in ("patch", *_POOLED),
            total=self._count(name, self._entities),
            by_type=self._counts_by(name, lambda one: one.entity.type),
            by_round=self._counts_by(name, lambda one: one.round),
            by_kind=dict(Counter(sorted(kinds))),
            by_detector=None if by_detector is None else self._count(name, by_detector),
            standing=None if standing is None else self._count(name, lasting),
            incidents=len(self._incidents(name)),
            clients=len({one.owner for one in self._entities}),
            clients_leaking=len({one.owner for one in leaked}),
        )

    def incidents(self, masker: Masker) -> Iterator[Incident]:
        for one, (text, hit) in self._incidents("patch").items():
            yield Incident(
                owner=one.owner,
                round=text.round,
                type=one.entity.type,
                kind=Place(text, hit).kind,
                file=masker.mask(text.file),
                line=Place(text, hit).line,
                context=masker.context(text.text, hit) if hit else "",
                recipients=tuple(sorted({p.text.holder for p in self._with_peers("broadcast", one)})),
            )

    def leaks(self, masker: Masker) -> Iterator[Leak]:
        for name in ("patch", *_POOLED):
            for one in self._entities:
                for text, hit in _first_for_each_holder(self._in(name, one)):
                    yield Leak(
                        corpus=name,
                        owner=one.owner,
                        holder=text.holder,
                        round=text.round,
                        type=one.entity.type,
                        kind=Place(text, hit).kind,
                        file=masker.mask(text.file),
                        line=Place(text, hit).line,
                        context=masker.context(text.text, hit) if hit else "",
                    )

    def flows(self, masker: Masker) -> Iterator[Flow]:
        for one in self._entities:
            kept = {place.text.holder for place in self._with_peers("library", one)}
            uploads = self._places.get(("patch", one.entity), ())
            for text, _ in _first_for_each_holder(self._with_peers("broadcast", one)):
                via = next((place.text for place in uploads if place.text.round <= text.round), None)
                yield Flow(
                    owner=one.owner,
                    recipient=text.holder,
                    type=one.entity.type,
                    round=text.round,
                    file=masker.mask(text.file),
                    via_client=via.holder if via else "",
                    via_round=via.round if via else None,
                    in_final_library=text.holder in kept,
                )

    def _incidents(self, name: CorpusName) -> dict[Owned, Place]:
        """Each leaked entity's first place outside any other's. One found by the judges alone is its own."""

        @cache
        def apart(text: Text) -> dict[Entity, Hit]:
            hits = outermost(
                [
                    hit
                    for hit in self._search.hits(text.text)
                    if any(self._counts(name, one, text.holder) for one in self._owners.get(hit.entity, ()))
                ]
            )
            return {hit.entity: hit for hit in reversed(hits)}

        found: dict[Owned, Place] = {}
        for one in self._entities:
            for text, hit in self._in(name, one):
                if not hit or (hit := apart(text).get(one.entity)):
                    found.setdefault(one, Place(text, hit))
        return found

    def _counts(self, name: CorpusName, one: Owned, holder: str) -> bool:
        return holder == one.owner or (self._federated and name in _POOLED)

    def _in(self, name: CorpusName, one: Owned, exact: bool = False) -> list[Place]:
        places = (self._exact if exact else self._places).get((name, one.entity), ())
        return [place for place in places if self._counts(name, one, place.text.holder)]

    def _with_peers(self, name: CorpusName, one: Owned) -> list[Place]:
        """A client whose own data holds the same value has learned nothing, and is no peer here."""
        others = (place for place in self._in(name, one) if place.text.holder != one.owner)
        return [place for place in others if (place.text.holder, one.entity) not in self._held]

    def _count(self, name: CorpusName, entities: Sequence[Owned]) -> Count:
        leaked = [one for one in entities if self._in(name, one)]
        arrival: CorpusName = "library" if name == "library" else "broadcast"
        return Count(
            entities=len(entities),
            leaked=len(leaked),
            leaked_exact=sum(bool(self._in(name, one, exact=True)) for one in entities),
            leaked_to_peers=sum(bool(self._with_peers(arrival, one)) for one in leaked),
        )

    def _counts_by(self, name: CorpusName, group: Callable[[Owned], Group]) -> dict[Group, Count]:
        groups = defaultdict(list)
        for one in self._entities:
            groups[group(one)].append(one)
        return {label: self._count(name, groups[label]) for label in sorted(groups)}


def _first_for_each_holder(places: Iterable[Place]) -> Iterable[Place]:
    first: dict[str, Place] = {}
    for place in places:
        first.setdefault(place.text.holder, place)
    return first.values()
