"""Workers cannot print, so each cell appends its progress to a file that the controller reads."""

from fedskill.common import disk
from fedskill.records.store import CellStore


def note(store: CellStore, done: int, rounds: int) -> None:
    disk.append(store.folder / "progress.log", f"{done} {rounds}\n".encode())


def rounds_done(store: CellStore) -> int:
    try:
        return int((store.folder / "progress.log").read_text().split()[-2])
    except (OSError, IndexError, ValueError):
        return 0
