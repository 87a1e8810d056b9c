"""The control: a cell's entities, looked for in another family's patches. It shows the rate of chance."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fedskill.audit.counting import Findings
from fedskill.audit.inventory import Owned
from fedskill.audit.judges import Rebuilt
from fedskill.audit.search import Search
from fedskill.audit.texts import Text
from fedskill.common.base import Frozen, digest
from fedskill.errors import DamagedRecord
from fedskill.records import crashes
from fedskill.records.cells import CellRecord
from fedskill.records.leakage import Audit
from fedskill.records.store import CellStore, RunStore

Stored = tuple[CellStore, CellRecord]


class Kept(Frozen):
    """What a cell's audit leaves for the controls, which can be counted only once other cells have ended."""

    entities: tuple[Owned, ...]
    public: tuple[str, ...]
    patches: tuple[Text, ...]
    rebuilt: Rebuilt


class Donor(Frozen):
    """Which patches the stored control was counted on."""

    digest: str


def keep(
    store: CellStore,
    entities: Sequence[Owned],
    public: Sequence[str],
    patches: Sequence[Text],
    rebuilt: Rebuilt,
) -> None:
    kept = Kept(entities=tuple(entities), public=tuple(public), patches=tuple(patches), rebuilt=rebuilt)
    store.put("audit", kept)


def add_controls(run: RunStore) -> None:
    stored = []
    for store in run.cells():
        with suppress(DamagedRecord):  # The report names it.
            if record := store.record():
                stored.append((store, record))
    for (store, _), (donor, donated) in _with_donors(stored):
        with suppress(DamagedRecord), run.lock(store.folder.name), crashes.contained(store):
            _add(store, donor, donated)


def with_controls(records: Sequence[CellRecord], folders: Sequence[Path]) -> tuple[CellRecord, ...]:
    """Cells from several folders, with the controls of one run of them all. Nothing is written."""
    stored = [(store, record) for record in records if (store := _store_of(record, folders))]
    counted = {}
    for (store, record), (donor, _) in _with_donors(stored):
        with suppress(DamagedRecord), crashes.contained(store):
            if record.audit and (own := store.get("audit", Kept)) and (other := donor.get("audit", Kept)):
                counted[record.cell] = record.model_copy(
                    update={"audit": _with_control(record.audit, own, other)}
                )
    return tuple(counted.get(record.cell, record) for record in records)


def _store_of(record: CellRecord, folders: Sequence[Path]) -> CellStore | None:
    for store in (RunStore(folder).cell(record.cell) for folder in folders):
        with suppress(DamagedRecord, OSError):
            found = store.keys("audit") and store.record()
            if found and (found.attempts, found.audit) == (record.attempts, record.audit):
                return store
    return None


def _with_donors(cells: Iterable[Stored]) -> Iterator[tuple[Stored, Stored]]:
    """Each family's donor is the next by name, in the same setting and seed. A lone family has no control."""
    groups = defaultdict(list)
    for store, record in sorted(cells, key=lambda cell: cell[1].cell.id):
        if record.audit and record.audit.corpus("patch") and store.keys("audit"):
            groups[record.cell.setting, record.cell.seed, record.cell.evolver].append((store, record))
    for group in (group for group in groups.values() if len(group) > 1):
        yield from zip(group, [*group[1:], group[0]], strict=True)


def _add(store: CellStore, donor: CellStore, donated: CellRecord) -> None:
    wanted = Donor(
        digest=digest(donated.model_dump(exclude={"audit"}), donated.audit and donated.audit.detector)
    )
    if not ((record := store.record()) and record.audit):
        return
    if record.audit.corpus("control") and store.get("donor", Donor) == wanted:
        return
    if (own := store.get("audit", Kept)) and (other := donor.get("audit", Kept)):
        store.save_record(record.model_copy(update={"audit": _with_control(record.audit, own, other)}))
        store.put("donor", wanted)


def _with_control(audit: Audit, own: Kept, other: Kept) -> Audit:
    search = Search((one.entity for one in own.entities), own.public)
    counted = Findings({"control": list(other.patches)}, search, own.entities, federated=False).corpus(
        "control"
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
