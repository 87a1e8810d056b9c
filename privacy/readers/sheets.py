"""The cells of workbooks, in every sheet, hidden or not."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from privacy.readers import limits
from privacy.readers.blocks import Block, table
from privacy.values import Unreadable

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"
_DENSE = 5_000_000
"""calamine holds the whole rectangle around a sheet's cells, at 32 bytes each."""


def _at_once(data: bytes, budget: limits.Budget) -> Iterator[Block]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.ChartSheet:
            rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            yield from (sheet.name, table(rows, budget))


def _row_by_row(data: bytes, budget: limits.Budget) -> Iterator[Block]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
            yield from (sheet.title, table(sheet.iter_rows(values_only=True), budget))


def _is_compact(parts: Mapping[str, bytes]) -> bool:
    """Whether the sheets fit in memory, with each cell holding its own copy of a shared string."""
    strings = parts.get("xl/sharedStrings.xml", b"")
    longest = max(map(len, strings.split(b"</si>")))
    for xml in (xml for name, xml in parts.items() if name.startswith("xl/worksheets/")):
        columns = set(re.findall(rb' r="([A-Z]+)\d', xml))
        width = max((sum(26**n * (c - 64) for n, c in enumerate(name[::-1])) for name in columns), default=0)
        height = max(map(int, re.findall(rb'row r="(\d+)', xml)), default=0)
        filled = xml.count(b"v>") + xml.count(b"is>")
        if (filled or width) and not 0 < width * height <= min(_DENSE, 100_000 + 10 * filled):
            return False
        if xml.count(b't="s"') * longest > limits.EXPANDED_BYTES:
            return False
    return True


def xlsx(data: bytes, parts: Mapping[str, bytes], budget: limits.Budget) -> Iterator[Block]:
    return (_at_once if _is_compact(parts) else _row_by_row)(data, budget)


def ods(data: bytes, content: Element, budget: limits.Budget) -> Iterator[Block]:
    """A cell can be repeated by a mere count, so the sheets are measured before calamine lays them out."""
    ahead = limits.Budget()
    for sheet in content.iter(_ODF % ("table", "table")):
        top = height = width = 0
        for row in sheet.iter(_ODF % ("table", "table-row")):
            rows, left = abs(int(row.get(_ODF % ("table", "number-rows-repeated"), 1))), 0
            top += rows
            for cell in row:
                columns = abs(int(cell.get(_ODF % ("table", "number-columns-repeated"), 1)))
                left += columns
                if len(cell) or cell.get(_ODF % ("office", "value-type")):
                    height, width = top, max(width, left)
                    spaces = sum(abs(int(part.get(_ODF % ("text", "c"), 0))) for part in cell.iter())
                    written = sum(map(len, (*cell.itertext(), *cell.attrib.values())))
                    ahead.extract(rows * columns * (written + spaces))
        if height * width > _DENSE:
            raise limits.PastLimit(f"a sheet spans more than {_DENSE:,} cells")
    return _at_once(data, budget)


def xls(data: bytes, budget: limits.Budget) -> Iterator[Block]:
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_465:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return cell.value

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("password-protected; save a copy that opens without a password") from None
        raise
    for sheet in book.sheets():
        yield from (sheet.name, table((map(value, row) for row in sheet.get_rows()), budget))
        for note in sheet.cell_note_map.values():
            yield from (f"author: {note.author}", note.text)
    if author := book.user_name.strip("\0 "):
        yield f"author: {author}"
