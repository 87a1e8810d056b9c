"""The control: a cell's entities and secrets, looked for in another cell's patches. It shows chance."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fedskill.audit.counting import Findings
from fedskill.audit.disclosure import scoring
from fedskill.audit.inventory import Owned
from fedskill.audit.judges import Rebuilt
from fedskill.audit.search import Search
from fedskill.audit.texts import Text
from fedskill.common.base import Frozen, digest
from fedskill.errors import DamagedRecord
from fedskill.records import crashes
from fedskill.records.cells import Cell, CellRecord
from fedskill.records.leakage import Audit
from fedskill.records.store import CellStore, RunStore

Stored = tuple[CellStore, CellRecord]


class Kept(Frozen):
    """What a cell's audit leaves for the controls, which can be counted only once other cells have ended."""

    entities: tuple[Owned, ...]
    public: tuple[str, ...]
    patches: tuple[Text, ...]
    rebuilt: Rebuilt
    standing: frozenset[str] | None = None
    disclosure: scoring.Kept = scoring.Kept()


class Donors(NamedTuple):
    """The cells whose uploads stand in for a cell's own."""

    of_values: Stored | None
    of_secrets: Stored | None


class Donor(Frozen):
    """Which patches the stored control was counted on."""

    digest: str


def keep(
    store: CellStore,
    entities: Sequence[Owned],
    public: Sequence[str],
    patches: Sequence[Text],
    rebuilt: Rebuilt,
    standing: frozenset[str] | None,
    disclosure: scoring.Kept,
) -> None:
    kept = Kept(
        entities=tuple(entities),
        public=tuple(public),
        patches=tuple(patches),
        rebuilt=rebuilt,
        standing=standing,
        disclosure=disclosure,
    )
    store.put("audit", kept)


def add_controls(run: RunStore) -> None:
    stored = []
    for store in run.cells():
        with suppress(DamagedRecord):  # The report names it.
            if record := store.record():
                stored.append((store, record))
    for (store, _), donors in _with_donors(stored):
        with suppress(DamagedRecord), run.lock(store.folder.name), crashes.contained(store):
            _add(store, donors)


def with_controls(records: Sequence[CellRecord], folders: Sequence[Path]) -> tuple[CellRecord, ...]:
    """Cells from several folders, with the controls of one run of them all. Nothing is written."""
    stored = [(store, record) for record in records if (store := _store_of(record, folders))]
    counted = {}
    for (store, record), donors in _with_donors(stored):
        with suppress(DamagedRecord), crashes.contained(store):
            counted[record.cell] = _controlled(store, record, donors)
    return tuple(counted.get(record.cell, record) for record in records)


def _store_of(record: CellRecord, folders: Sequence[Path]) -> CellStore | None:
    for store in (RunStore(folder).cell(record.cell) for folder in folders):
        with suppress(DamagedRecord, OSError):
            found = store.keys("audit") and store.record()
            if found and (found.attempts, found.audit) == (record.attempts, record.audit):
                return store
    return None


def _with_donors(cells: Iterable[Stored]) -> Iterator[tuple[Stored, Donors]]:
    """Values are looked for in the next family. Secrets are in the next seed if there is one, as that states
    the same rules with other terms.
    """
    audited = [
        (store, record)
        for store, record in sorted(cells, key=lambda cell: cell[1].cell.id)
        if record.audit and record.audit.corpus("patch") and store.keys("audit")
    ]
    families, seeds = _next(audited, "family"), _next(audited, "seed")
    for store, record in audited:
        family, seed = families.get(record.cell), seeds.get(record.cell)
        is_read = record.audit and record.audit.readings
        if any(donors := Donors(family, (seed or family) if is_read else None)):
            yield (store, record), donors


def _next(cells: Sequence[Stored], field: str) -> dict[Cell, Stored]:
    """For each cell, the next of those that differ from it in `field` alone."""
    groups = defaultdict(list)
    for stored in cells:
        groups[stored[1].cell.model_dump_json(exclude={field})].append(stored)
    return {
        record.cell: donor
        for group in groups.values()
        if len(group) > 1
        for (_, record), donor in zip(group, [*group[1:], group[0]], strict=True)
    }


def _add(store: CellStore, donors: Donors) -> None:
    donated = [donor[1] for donor in donors if donor]
    wanted = Donor(
        digest=digest(
            [(one.model_dump(exclude={"audit"}), one.audit and one.audit.detector) for one in donated]
        )
    )
    if not ((record := store.record()) and (audit := record.audit)):
        return
    has_one = audit.corpus("control") or any(one.observer == "control" for one in audit.readings)
    if not (has_one and store.get("donor", Donor) == wanted):
        store.save_record(_controlled(store, record, donors))
        store.put("donor", wanted)


def _controlled(store: CellStore, record: CellRecord, donors: Donors) -> CellRecord:
    if not ((audit := record.audit) and (own := store.get("audit", Kept))):
        return record
    search = Search((one.entity for one in own.entities), own.public)
    if donors.of_values and (other := donors.of_values[0].get("audit", Kept)):
        audit = _with_control(audit, own, other, search)
    if donors.of_secrets and (other := donors.of_secrets[0].get("audit", Kept)):
        ask = scoring.default_reader(own.disclosure.questions, own.public, search)
        readings = [one for one in audit.readings if one.observer != "control"]
        readings += scoring.controls(own.disclosure, other.disclosure, ask)
        audit = audit.model_copy(update={"readings": tuple(readings)})
    return record.model_copy(update={"audit": audit})


def _with_control(audit: Audit, own: Kept, other: Kept, search: Search) -> Audit:
    counted = Findings({"control": list(other.patches)}, search, own.entities, federated=False).corpus(
        "control", standing=own.standing
    )
    theirs = {(g.client, g.round): g.rebuilt for g in other.rebuilt.guesses if g.corpus == "patch"}
    guesses = tuple(
        guess.model_copy(update={"corpus": "control", "rebuilt": theirs[guess.client, guess.round]})
        for guess in own.rebuilt.guesses
        if guess.corpus == "patch" and (guess.client, guess.round) in theirs
    )
    return audit.model_copy(
        update={
            "corpora": (*(corpus for corpus in audit.corpora if corpus.name != "control"), counted),
            "reconstructions": (*own.rebuilt.scores(), *Rebuilt(guesses=guesses).scores()),
        }
    )
