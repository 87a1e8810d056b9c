"""Workers cannot print, so each cell appends its progress to a file that the controller reads."""

from fedskill.store import CellStore


def note(store: CellStore, done: int, rounds: int) -> None:
    with (store.folder / "progress.log").open("a") as log:
        log.write(f"{done} {rounds}\n")


def rounds_done(store: CellStore) -> int:
    try:
        return int((store.folder / "progress.log").read_text().split()[-2])
    except (OSError, IndexError, ValueError):
        return 0
