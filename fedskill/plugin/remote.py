"""A worker that shares no disk with the controller. It runs each cell in a copy, and sends changes back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import rmtree
from threading import Lock
from typing import Any

from fedskill.common import disk
from fedskill.errors import Halt
from fedskill.llm import access
from fedskill.records.cells import Cell
from fedskill.records.store import RunStore
from fedskill.sweep import runs
from fedskill.sweep.spec import Sweep
from fedskill.trial.sandboxes.folder import temporary


class Remote:
    def __init__(self, sweep: Sweep, channel: Any) -> None:
        self._scratch = ExitStack()
        self.sweep = sweep.model_copy(update={"run_dir": self._scratch.enter_context(temporary()).root})
        self._channel, self._asking = channel, Lock()

    def pytest_unconfigure(self) -> None:
        self._scratch.close()

    @contextmanager
    def borrowed(self, cell: Cell) -> Iterator[None]:
        folder = RunStore(self.sweep.run_dir).cell(cell).folder

        def mirror(change: str, path: Path, data: bytes) -> None:
            if path.is_relative_to(folder):
                self._ask(change, path.relative_to(folder).as_posix(), data)
            elif path.name == "spent.json":
                self._ask("spent", data=data)

        identity, stored = self._ask("open", cell.id)
        try:
            own = runs.identity(self.sweep, [cell])
            if changed := [name for name, value in own.items() if identity.get(name) != value]:
                raise Halt(f"a worker's {changed[0]} differs: install the same wheel and tasks on each host")
            if not self.sweep.roster.offline:
                access.load_keys()
            for name, data in stored.items():
                disk.write(folder / name, data)
            with disk.watched(mirror):
                yield
        finally:
            rmtree(folder, ignore_errors=True)
            self._ask("close")

    def _ask(self, request: str, name: str = "", data: bytes = b"") -> Any:
        with self._asking:
            self._channel.send((request, name, data))
            try:
                outcome, answer = self._channel.receive()
            except EOFError:
                raise Halt("the controller has gone") from None
        if outcome != "done":
            raise (Halt if outcome == "halt" else OSError)(answer)
        return answer
