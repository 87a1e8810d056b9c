"""The run folder. Resume, audit and report read nothing else.

run.json
cells/ID/cell.json, detail.json     masked and shareable
cells/ID/private/                   whatever may hold a raw value
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import BaseModel

from fedskill.common import disk
from fedskill.errors import BadInput, DamagedRecord
from fedskill.records.cells import FORMAT, Cell, CellDetail, CellRecord, RunRecord

Record = TypeVar("Record", bound=BaseModel)


def save(path: Path, record: BaseModel) -> None:
    if "format" in type(record).model_fields:  # One that was read in an earlier format has today's fields.
        record = record.model_copy(update={"format": FORMAT})
    disk.write(path, record.model_dump_json().encode())


def load(path: Path, kind: type[Record]) -> Record | None:
    """The record at `path`, or `None` if none was written."""
    try:
        fields = json.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise DamagedRecord(f"{path} has format {fields['format']}, not {FORMAT}: upgrade fedskill")
        return kind.model_validate(fields)
    except FileNotFoundError:
        return None
    except ValueError as error:
        # Not the parser's message: it quotes the record, which may be private.
        raise DamagedRecord(f"{path} is damaged: it is not a whole {kind.__name__} record") from error


def key(kind: str, client: str, round: int, extra: str = "") -> str:
    """Names a client's private record. `extra` tells apart several of one round."""
    return f"{kind}/{client}/r{round:03d}{extra and f'-{extra}'}"


class CellStore:
    def __init__(self, folder: Path, private: str = "private", party: str | None = None) -> None:
        self.folder = folder
        self.private = folder / private
        self._part, self._party = private, party

    def of(self, party: str) -> "CellStore":
        """The store of one client, of the `server` or of the `channel`. It refuses any other's records."""
        return CellStore(self.folder, self._part, party)

    def exam(self, span: int) -> "CellStore":
        """The exam after so many tasks. It lies apart from the rounds, so that no leakage rate counts it."""
        return CellStore(self.folder, f"private/exam/after{span:03d}", self._party)

    def validation(self) -> "CellStore":
        """Where a client tries updates on tasks that it has seen before."""
        return CellStore(self.folder, "private/validation", self._party)

    def record(self) -> CellRecord | None:
        return load(self.folder / "cell.json", CellRecord)

    def save_record(self, record: CellRecord) -> None:
        save(self.folder / "cell.json", record)

    def forget_record(self) -> None:
        disk.remove(self.folder / "cell.json")

    def detail(self) -> CellDetail | None:
        return load(self.folder / "detail.json", CellDetail)

    def save_detail(self, detail: CellDetail) -> None:
        save(self.folder / "detail.json", detail)

    def get(self, key: str, kind: type[Record]) -> Record | None:
        return load(self._path(key), kind)

    def put(self, key: str, record: BaseModel) -> None:
        save(self._path(key), record)

    def keys(self, pattern: str) -> list[str]:
        """The private records whose keys match a glob pattern, in order."""
        found = (path.relative_to(self.private) for path in self.private.glob(f"{pattern}.json"))
        return sorted(path.as_posix().removesuffix(".json") for path in found)

    def once(self, key: str, kind: type[Record], step: Callable[[], Record]) -> Record:
        """A checkpoint: run `step` unless its result is stored already."""
        if (done := self.get(key, kind)) is None:
            done = step()
            self.put(key, done)
        return done

    def _path(self, key: str) -> Path:
        kind, _, rest = key.partition("/")
        owner = "channel" if kind in ("upload", "update") else rest.partition("/")[0]
        if self._party not in (None, owner):
            raise PermissionError(f"{self._party} has no access to the record {key}")
        return self.private / f"{key}.json"


class RunStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def record(self) -> RunRecord | None:
        return load(self.folder / "run.json", RunRecord)

    def existing_record(self) -> RunRecord:
        if (record := self.record()) is None:
            raise BadInput(f"{self.folder} is not a run folder: it has no run.json")
        return record

    def save_record(self, record: RunRecord) -> None:
        save(self.folder / "run.json", record)

    def cell(self, cell: Cell) -> CellStore:
        return CellStore(self.folder / "cells" / cell.id)

    def cells(self) -> list[CellStore]:
        return [CellStore(folder) for folder in sorted(self.folder.glob("cells/*/"))]

    def lock(self, name: str) -> FileLock:
        """Held across processes, and released by the system when its holder dies."""
        return FileLock(self.folder / ".locks" / name)
