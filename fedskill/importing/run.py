"""An import from end to end: logs in, run folder out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fedskill import __version__
from fedskill.common.base import digest
from fedskill.errors import BadInput, DamagedRecord
from fedskill.importing import cells, discovery
from fedskill.importing.logs import Reader
from fedskill.records.cells import CellRecord, RunRecord
from fedskill.records.store import RunStore


class Imported(NamedTuple):
    records: list[CellRecord]
    skipped: list[str]
    """The files that could not be read, each with the cause."""


def import_logs(
    logs: Path,
    run_dir: Path,
    *,
    settings: Mapping[str, str] | None = None,
    tasks: Path | None = None,
    ner: str | None = None,
    command: str = "",
) -> Imported:
    """Adds to a folder of earlier imports. Nothing is written unless all of it can be."""
    store = RunStore(run_dir)
    if (earlier := store.record()) and not earlier.imported:
        raise BadInput(f"{run_dir} holds a sweep: choose another --run-dir")
    with discovery.opened(logs) as folder:
        reader = Reader(folder)
        gathered = cells.gather(discovery.discover(reader, settings or {}))
        if not gathered:
            cause = reader.skipped[0] if reader.skipped else "expected JOB/TRIAL/result.json at some depth"
            raise BadInput(f"{logs} holds no trial that can be read: {cause}")
        records = cells.records(gathered)
        if tasks:
            # Presidio takes seconds to import, and only the audit needs it.
            from fedskill.importing.libraries import audited

            records = audited(records, gathered, tasks, ner)
    with store.lock("run"):
        fresh = [record for record in records if _is_news(store, record)]
        store.save_record(_run_record(store.record(), records, command))
        for record in fresh:
            store.cell(record.cell).save_record(record)
    return Imported(records, reader.skipped)


def _is_news(store: RunStore, record: CellRecord) -> bool:
    """A cell may gain trials or an audit. It may not lose either."""
    try:
        stored = store.cell(record.cell).record()
    except DamagedRecord:
        return True
    if stored is None:
        return True
    if not stored.attempts <= record.attempts:
        raise BadInput(f"{store.folder} holds other trials as {record.cell.id}: choose another --run-dir")
    return bool(record.audit or not stored.audit or stored.attempts != record.attempts)


def _run_record(earlier: RunRecord | None, records: Sequence[CellRecord], command: str) -> RunRecord:
    backbones = {client.backbone for record in records for client in record.clients}
    tasks: dict[str, set[str]] = {}
    for record in records:
        tasks.setdefault(f"family {record.cell.family}", set()).update(t.task for t in record.trials)
    identity = {name: digest(sorted(own)) for name, own in tasks.items()} | {
        "roster": digest(sorted(backbones))
    }
    planned = {*(earlier.planned if earlier else ()), *(record.cell for record in records)}
    if earlier:
        # Where two imports disagree, the folder is like neither of them alone.
        identity = earlier.identity | {
            name: value if (old := earlier.identity.get(name, value)) == value else digest(old, value)
            for name, value in identity.items()
        }
    return RunRecord(
        version=__version__,
        roster="as logged",
        simulated=False,
        tasks="as logged",
        shared_data=True,
        imported=True,
        identity=identity,
        commands=tuple(filter(None, dict.fromkeys([*(earlier.commands if earlier else ()), command]))),
        planned=tuple(sorted(planned, key=lambda cell: cell.id)),
    )
