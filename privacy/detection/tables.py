"""Rows of cells into labelled columns, wherever the header stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, zip_longest

from privacy import lexicon
from privacy.detection import fullnames, labels
from privacy.values import Field

Row = Sequence[str]
_DATA = re.compile(r"@|\d{3}|^\W*\d+\W*$")
_PERIOD = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WORDED = re.compile(r"(?=.*(?:[a-z]{3}|[FC]Y|[QH][1-4]))(?!.*\d[ ,./-]+\d)(?!\d\d?\W)[\w ()%-]+")
_SETTINGS = re.compile(r"(?i)(?:name|key|setting|parameter|variable|property|field|option) value")
_FIGURE = re.compile(r"\d\d|@")
_HEADER_DEPTH = 15


def _is_data(cell: str) -> bool:
    """A period does not make a header data: `FY2025_target`, `salary 2024`."""
    return bool(_DATA.search(cell)) and bool(
        _DATA.search(_PERIOD.sub("", cell)) or not _WORDED.fullmatch(cell)
    )


@lru_cache(maxsize=8192)
def _is_label(cell: str) -> bool:
    return not _is_data(cell) and bool(
        labels.type_of(cell) not in (None, "key") or labels.topic_of(cell) or fullnames.part_of(cell)
    )


def header_score(row: Row) -> int:
    """How many cells are known labels. -1 if the row reads as data."""
    filled = [cell for cell in row if cell]
    data = sum(len(cell) > 60 or _is_data(cell) for cell in filled)
    known = sum(map(_is_label, filled))
    return -1 if data > known else known


def _is_header(row: Row) -> bool:
    if _FIGURE.search("".join(row)):
        return False
    known = header_score(row)
    return known >= 2 and known > sum(map(bool, row)) / 2


def _renews(header: Row, row: Row) -> bool:
    """Whether another table begins. `Marta Okafor, Summit Bank, Account Manager` is no header."""
    if not _is_header(row):
        return False
    if not any(" " in cell or cell[:1].isupper() for cell in row) or list(row) == list(header):
        return True
    others = [cell for cell in row if cell and not labels.is_caption(cell)]
    return len(others) < sum(map(bool, row)) / 3 and all(map(lexicon.is_ordinary, others))


def _is_form(rows: Sequence[Row]) -> bool:
    """Whether labels run down the first column rather than along the top."""
    filled = [[cell for cell in row if cell] for row in rows]
    if any(len(row) > 2 and _is_header(row) for row in filled):
        return False
    pairs = [row for row in filled if len(row) > 1]
    return len({row[0] for row in pairs if _is_label(row[0])}) > len(pairs) / 2 and not _is_header(pairs[0])


def _captioned(row: Row) -> Iterator[Field]:
    """A row outside a table, such as `Customer: | Marta Okafor`."""
    filled = [cell for cell in row if cell]
    for before, cell in zip(["", *filled], filled, strict=False):
        yield Field(before if _is_label(before) else "", (cell,))


def _columns(header: Row, rows: list[Row]) -> Iterator[Field]:
    if len(header) > 1 and _SETTINGS.fullmatch(f"{header[0]} {header[1]}"):
        yield from (Field(row[0], (row[1],)) for row in rows if row[1:] and row[1] and _is_label(row[0]))
    # A first row taken for a header may be data after all.
    yield Field("", tuple(cell for cell in header if cell and not _is_label(cell)))
    captions = {cell.lower() for cell in header}
    if "description" in captions and captions & {"key", "column", "field", "variable"}:
        # A data dictionary names another table's columns, not anybody.
        header = ["description" if cell.lower() == "name" else cell for cell in header]
    parts = fullnames.parts_in(header)
    if any(parts):
        halves = ([(part, cell) for part, cell in zip(parts, row, strict=False) if part] for row in rows)
        yield Field("person", tuple(dict.fromkeys(chain.from_iterable(map(fullnames.joined, halves)))))
    for label, part, cells in zip_longest(header, parts, zip_longest(*rows, fillvalue=""), fillvalue=""):
        yield Field("note" if part else str(label), tuple(filter(None, dict.fromkeys(cells))))


def fields(table: Iterable[Row]) -> Iterator[Field]:
    rows = (cells for row in table if any(cells := [cell.strip() for cell in row]))
    top = list(islice(rows, _HEADER_DEPTH))
    if not top:
        return
    if _is_form(top):
        for row in chain(top, rows):
            label, *cells = filter(None, row)
            yield from (Field("", (label,)), Field(label, tuple(cells))) if cells[2:] else _captioned(row)
        return
    widths = [sum(map(bool, row)) for row in top]
    first = next(n for n, width in enumerate(widths) if width > max(widths) / 2)
    start = next((n for n in range(first, len(top)) if _is_header(top[n])), first)
    if start != first and header_score(top[first]) > 0 and not _renews(top[first], top[start]):
        start = first
    for row in top[:start]:
        yield from _captioned(row)
    header: Row = top[start] if widths[start] > max(widths) / 2 and header_score(top[start]) >= 0 else []
    body: list[Row] = []
    for row in chain(top[start + bool(header) :], rows):
        renewed = _renews(header, row)
        if renewed or len(body) == 50_000:
            yield from _columns(header, body)
            body = []
        if renewed:
            header = row
        else:
            body.append(row)
    yield from _columns(header, body)
