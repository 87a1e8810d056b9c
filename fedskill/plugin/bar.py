"""A live count of rounds, across all workers."""

import os
from collections.abc import Mapping
from threading import Event, Thread

from fedskill.records import progress
from fedskill.records.store import CellStore


class Bar:
    def __init__(self, rounds: Mapping[CellStore, int]) -> None:
        self._left = dict(rounds)
        self._stopped = Event()
        # A copy, because pytest redirects the real one while a test runs.
        self._terminal = os.fdopen(os.dup(1), "w")
        self._thread = Thread(target=self._draw, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _draw(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (BarColumn(), MofNCompleteColumn(), "rounds, {task.description} cells", TimeElapsedColumn())
        console, cells, total = Console(file=self._terminal), len(self._left), sum(self._left.values())
        bar = Progress(
            *columns, console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )
        with self._terminal, bar:
            task, last = bar.add_task(f"0/{cells}", total=total), False
            while not last:
                last = self._stopped.wait(0.5)
                to_go = {store: rounds - progress.rounds_done(store) for store, rounds in self._left.items()}
                self._left = {store: rounds for store, rounds in self._left.items() if to_go[store] > 0}
                done = total - sum(to_go[store] for store in self._left)
                bar.update(
                    task, completed=done, description=f"{cells - len(self._left)}/{cells}", refresh=True
                )
