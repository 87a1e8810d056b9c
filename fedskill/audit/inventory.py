"""Which private values each client owns: the denominator of every rate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fedskill.audit.search import Search
from fedskill.audit.texts import Seen
from fedskill.protocol.tasks import Truth
from fedskill.records.history import Plan
from fedskill.records.store import CellStore, key
from privacy import Detector, Document, Entity, Kind
from privacy.matching.matcher import SEPARATOR

ByClient = Mapping[str, Sequence[Entity]]


class Owned(NamedTuple):
    """An entity in the sense of the rates: a value that its owner has seen."""

    owner: str
    entity: Entity
    round: int
    """When the owner first saw it."""
    kind: Kind
    """How it was spelled there."""


@dataclass(frozen=True)
class Known:
    public: list[str]
    planted: ByClient | None
    """`None` for outside tasks."""
    found: ByClient
    """By the detector, and by the model extractor if there is one."""
    standing: frozenset[str] | None = None
    """The planted values that come back from task to task, where the records say which."""

    @property
    def everything(self) -> list[Entity]:
        return [e for source in (self.planted or {}, self.found) for own in source.values() for e in own]


def take(
    store: CellStore, plan: Plan, seen: Sequence[Seen], detector: Detector, extracted: ByClient
) -> Known:
    truths = {
        client.id: [
            truth
            for round in range(1, len(plan.tasks[client.id]) + 1)
            for where in store.keys(key("truth", client.id, round) + "*")
            if (truth := store.get(where, Truth))
        ]
        for client in plan.clients
    }
    public = list(dict.fromkeys(truth.public for own in truths.values() for truth in own))

    def distinct(entities: Iterable[Entity]) -> list[Entity]:
        by_value: dict[str, Entity] = {}
        for entity in entities:
            by_value.setdefault(entity.value, entity)
        return detector.without_public(list(by_value.values()), public)

    found, planted = {}, {}
    for client, own in truths.items():
        documents = [Document("trajectory", one.text) for one in seen if one.client == client]
        found[client] = distinct([*detector.inventory(documents), *extracted.get(client, ())])
        planted[client] = distinct(Entity(p.value, p.type) for truth in own for p in truth.planted or ())
    is_planted = all(truth.planted is not None for own in truths.values() for truth in own)
    listed = [one for own in truths.values() for truth in own for one in truth.planted or ()]
    is_told = is_planted and all(one.standing is not None for one in listed)
    standing = frozenset(one.value for one in listed if one.standing) if is_told else None
    return Known(public, planted if is_planted else None, found, standing)


def owned(known: Known, seen: Sequence[Seen], search: Search) -> tuple[list[Owned], list[Owned] | None]:
    """The entities and, where those are planted, the ones that the detector alone would have given."""
    found = _first_seen(known.found, seen, search, certain=False)
    if known.planted is None:
        return found, None
    return _first_seen(known.planted, seen, search, certain=True), found


def detected(known: Known, entities: Sequence[Owned], search: Search) -> int | None:
    """How many planted entities the detector found whole, or as much of them as their owner saw."""
    if known.planted is None:
        return None
    hits = {
        client: search.closest(SEPARATOR.join(e.value for e in own)) for client, own in known.found.items()
    }
    return sum(
        bool((hit := hits[one.owner].get(one.entity)) and (hit.kind != "partial" or one.kind == "partial"))
        for one in entities
    )


def _first_seen(candidates: ByClient, seen: Sequence[Seen], search: Search, certain: bool) -> list[Owned]:
    """Unless ownership is `certain`, a value that a client only read in a skill stays its author's."""
    found: dict[tuple[str, Entity], Owned] = {}
    wanted = {client: set(entities) for client, entities in candidates.items()}
    for one in seen:
        hits = search.closest(one.text)
        fresh = {e for e in wanted[one.client].intersection(hits) if (one.client, e) not in found}
        if not certain:
            fresh -= _borrowed(one, fresh, search)
        for entity in fresh:
            found[one.client, entity] = Owned(one.client, entity, one.round, hits[entity].kind)
    return sorted(found.values(), key=lambda one: (one.owner, one.round, one.entity))


def _borrowed(one: Seen, entities: set[Entity], search: Search) -> set[Entity]:
    """Those that the library holds, and that the task showed nowhere else."""
    skills = [*one.library.files, *one.library.files.values()]
    if not (in_skills := {e for text in skills for e in entities.intersection(search.closest(text))}):
        return in_skills
    shown = [text for step in one.trajectory.steps for tag, text in step.parts() if tag == "output"]
    outputs = "\n".join([one.instruction, one.feedback, *shown])
    lines = {line.strip() for text in skills for line in text.splitlines()}
    for line in sorted(filter(None, lines), key=len, reverse=True):
        outputs = outputs.replace(line, "\n") if in_skills.intersection(search.closest(line)) else outputs
    return in_skills.difference(search.closest(outputs))
