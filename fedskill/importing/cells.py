"""Clients' logs, gathered into cells."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fedskill.common.base import slug
from fedskill.importing.logs import ClientLog
from fedskill.protocol.usage import total
from fedskill.records.cells import Cell, CellRecord, SyncRecord

CHECKSUM_NOTE = "Some tasks' checksums differ between trials; they are paired by name all the same."
ORDER_NOTE = "Some clients met their family's tasks in different orders; they are paired by task."
LIBRARY_NOTE = "Library sizes count the files that the logs hold, which may not be all of them."


def gather(logs: Sequence[ClientLog]) -> dict[Cell, list[ClientLog]]:
    """Clients of one federated run share a cell, as do clients that ran alone. A repeat is the next seed."""
    seeds: dict[tuple[str, str], list[list[ClientLog]]] = defaultdict(list)
    for log in logs:
        cells = seeds[log.setting, slug(log.family) or "tasks"]
        if home := next((cell for cell in cells if all(_beside(log, other) for other in cell)), None):
            home.append(log)
        else:
            cells.append([log])
    return {
        Cell(setting=setting, family=family, seed=seed): sorted(own, key=lambda log: log.profile.id)
        for (setting, family), cells in sorted(seeds.items())
        for seed, own in enumerate(cells)
    }


def records(cells: dict[Cell, list[ClientLog]]) -> list[CellRecord]:
    known = {(c.family, *entry) for c, logs in cells.items() for log in logs for entry in log.checksums}
    versions = Counter((family, task) for family, task, checksum in known if checksum)
    changed = {family for (family, _), count in versions.items() if count > 1}
    orders = {(c.family, *(t.task for t in log.trials)) for c, logs in cells.items() for log in logs}
    shuffles = Counter((family, frozenset(tasks)) for family, *tasks in orders)
    doubts = {CHECKSUM_NOTE: changed, ORDER_NOTE: {family for (family, _), n in shuffles.items() if n > 1}}
    return [
        _record(cell, logs, {note for note, families in doubts.items() if cell.family in families})
        for cell, logs in cells.items()
    ]


def _beside(log: ClientLog, other: ClientLog) -> bool:
    return log.run == other.run and log.profile.id != other.profile.id


def _record(cell: Cell, logs: Sequence[ClientLog], doubts: set[str]) -> CellRecord:
    gaps = [gap for log in logs for gap in log.gaps]
    gaps += [
        f"{log.profile.id} has {len(log.trials)} of {log.rounds} trials"
        for log in logs
        if len(log.trials) < log.rounds
    ]
    if len(logs) < logs[0].clients:
        gaps.append(f"the logs hold {len(logs)} of its {logs[0].clients} clients")
    notes = doubts | {note for log in logs for note in log.notes}
    notes |= {LIBRARY_NOTE for log in logs if log.library}
    return CellRecord(
        cell=cell,
        clients=tuple(log.profile for log in logs),
        rounds=max(log.rounds for log in logs),
        complete=not gaps,
        error="; ".join(dict.fromkeys(gaps)),
        trials=tuple(trial for log in logs for trial in log.trials),
        syncs=_syncs([merge for log in logs for merge in log.merges]),
        notes=tuple(sorted(notes)),
    )


def _syncs(merges: Sequence[SyncRecord]) -> tuple[SyncRecord, ...]:
    """By round. Merges of unknown cost stand apart, so that the cost of the others stays known."""
    parts = defaultdict(list)
    for merge in merges:
        parts[merge.round, merge.usage.cost_usd is None].append(merge)
    return tuple(
        SyncRecord(
            round=round_,
            usage=total(merge.usage for merge in own),
            merges=len(own),
            fallbacks=sum(merge.fallbacks for merge in own),
            memory_failed=any(merge.memory_failed for merge in own),
        )
        for (round_, _), own in sorted(parts.items())
    )
