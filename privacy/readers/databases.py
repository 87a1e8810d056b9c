"""SQLite, Parquet and NumPy files, as tables under their column names."""

import io
import json
import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from privacy.readers import decoding, limits
from privacy.readers.blocks import Block, Member, table
from privacy.values import Unreadable

SQLITE = b"SQLite format 3\0"
_DIGEST = 64


class _Cells:
    """Binary cells no longer than a digest become hex. Longer ones are files, and are read as such."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.files: dict[bytes, Member] = {}

    def rows(self, header: list[str], rows: Iterable[Iterable[object]]) -> Iterator[list[object]]:
        for row in chain([header], rows):
            yield [self._plain(column, value) for column, value in zip(header, row, strict=True)]

    def _plain(self, column: str, value: object) -> object:
        if isinstance(value, list | dict):
            return json.dumps(value, default=lambda item: str(self._plain(column, item)), ensure_ascii=False)
        if not isinstance(value, bytes):
            return value
        try:
            return decoding.text(value, self._encoding)
        except Unreadable:
            if len(value) <= _DIGEST:
                return value.hex()
            self.files.setdefault(value, Member(f"column {column}", value))
            return ""


def sqlite(data: bytes, budget: limits.Budget, encoding: str | None) -> Iterator[Block]:
    cells = _Cells(encoding)
    with closing(sqlite3.connect(":memory:")) as database:
        # A database in memory cannot be in write-ahead mode, which these two bytes turn off.
        database.deserialize(data[:18] + b"\1\1" + data[20:])
        database.execute("PRAGMA trusted_schema = OFF")
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.FILE_BYTES)
        database.text_factory = lambda text: decoding.text(text.replace(b"\0", b" "), encoding)
        schema = database.execute("SELECT type, name, rootpage, sql FROM sqlite_master").fetchall()
        # Views are not run. A virtual table keeps its rows in plain ones, beside a binary index.
        virtual = tuple(f"{name}_" for kind, name, page, _ in schema if kind == "table" and not page)
        for name in (name for kind, name, page, _ in schema if kind == "table" and page):
            cursor = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
            header = [column[0] for column in cursor.description]
            reader = _Cells(encoding) if name.startswith(virtual) else cells
            yield from (name, table(reader.rows(header, cursor), budget))
    yield from (sql for *_, sql in schema if sql)
    yield from cells.files.values()


def parquet(data: bytes, budget: limits.Budget, encoding: str | None) -> Iterator[Block]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ModuleNotFoundError:
        raise Unreadable("a Parquet file; to read it, install fedskill's `parquet` extra (pyarrow)") from None

    def flat(columns: Any) -> Any:
        nested = any(map(pyarrow.types.is_struct, columns.schema.types))
        return flat(columns.flatten()) if nested else columns

    def rows() -> Iterator[tuple[object, ...]]:
        # In small batches, since a dictionary lets a small file repeat a long value without end.
        for batch in file.iter_batches(256, use_threads=False):
            columns = flat(pyarrow.Table.from_batches([batch])).columns
            yield from zip(*map(_values, columns), strict=True)

    file, cells = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)), _Cells(encoding)
    limits.Budget().extract(cells=file.metadata.num_rows * file.metadata.num_columns)
    budget.unpack(sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    yield table(cells.rows(flat(file.schema_arrow.empty_table()).column_names, rows()), budget)
    yield from cells.files.values()


def _values(column: Any) -> Any:
    # A narrow float keeps its own shortest spelling: 912.4, not 912.400024414062.
    return (column.cast("string") if str(column.type) == "float" else column).to_pylist()


def array(data: bytes, budget: limits.Budget, encoding: str | None) -> Iterator[Block]:
    from numpy.lib import format as npy

    source, cells = io.BytesIO(data), _Cells(encoding)
    read_header = npy.read_array_header_1_0 if npy.read_magic(source) == (1, 0) else npy.read_array_header_2_0
    shape, _, kind = read_header(source)
    if kind.hasobject:
        raise Unreadable("an array of pickled objects, which cannot be opened safely")
    limits.Budget().extract(cells=math.prod(shape))
    values = npy.read_array(io.BytesIO(data))
    if kind.names:
        yield table(cells.rows(list(kind.names), values.ravel().tolist()), budget)
    elif values.size:
        rows = values.reshape(-1, shape[-1] if shape[1:] else 1)
        spelled = (row.astype(str) if kind.kind == "f" else row for row in rows)
        yield table(cells.rows([""] * rows.shape[1], (row.tolist() for row in spelled)), budget)
    yield from cells.files.values()
