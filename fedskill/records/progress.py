"""Workers cannot print, so each cell appends its progress to a file that the controller reads."""

from contextlib import suppress

from fedskill.common import disk
from fedskill.records.store import CellStore


def note(store: CellStore, done: int, rounds: int) -> None:
    disk.append(store.folder / "progress.log", f"{done} {rounds}\n".encode())


def rounds_done(store: CellStore) -> int:
    try:
        return int((store.folder / "progress.log").read_text().split()[-2])
    except (OSError, IndexError, ValueError):
        return 0


def add_time(store: CellStore, seconds: float) -> None:
    """For `fedskill plan`. It is in no record, so that equal runs leave equal records."""
    with suppress(OSError):
        disk.append(store.private / "seconds.log", f"\n{seconds:.1f}".encode())


def time_taken(store: CellStore) -> float | None:
    with suppress(OSError, ValueError):
        return sum(map(float, (store.private / "seconds.log").read_text().split()))
    return None
