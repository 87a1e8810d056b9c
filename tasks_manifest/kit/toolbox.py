"""Reading and writing for `solve.py` and `observe.py`. What they use of it is copied into their programs."""

import csv
import json
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

Sections = dict[str, dict[str, Any]]


def read_grid(path: str | Path, sheet: str | None = None, delimiter: str = ",") -> list[list[Any]]:
    """The non-empty rows of a CSV file or a worksheet."""
    if Path(path).suffix == ".xlsx":
        from openpyxl import load_workbook

        book = load_workbook(path)
        rows = [list(row) for row in (book[sheet] if sheet else book.worksheets[0]).values]
    else:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter=delimiter))
    return [row for row in rows if any(cell not in (None, "") for cell in row)]


def read_table(
    path: str | Path, sheet: str | None = None, delimiter: str = ",", skip: int = 0
) -> list[dict[str, Any]]:
    """Rows by column name. `skip` counts the non-empty rows above the header."""
    header, *rows = read_grid(path, sheet, delimiter)[skip:]
    return [dict(zip(header, row, strict=False)) for row in rows]


def read_text(path: str | Path) -> str:
    return Path(path).read_text(encoding="utf-8-sig")


def read_json(path: str | Path) -> Any:
    return json.loads(read_text(path))


def read_xml(path: str | Path, item: str) -> list[dict[str, Any]]:
    """Each `item` element's attributes and children."""
    from xml.etree import ElementTree

    elements = ElementTree.parse(path).iter(item)
    return [{**element.attrib, **{child.tag: child.text or "" for child in element}} for element in elements]


def read_email(path: str | Path) -> Any:
    from email import message_from_bytes, policy

    return message_from_bytes(Path(path).read_bytes(), policy=policy.default)


def read_pdf(path: str | Path) -> str:
    from pypdf import PdfReader

    return "\n".join(page.extract_text() for page in PdfReader(path).pages)


def write_csv(path: str | Path, rows: Iterable[Sequence[Any]]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_json(path: str | Path, data: Any) -> None:
    """Decimals become numbers."""
    Path(path).write_text(json.dumps(data, indent=1, ensure_ascii=False, default=float), encoding="utf-8")


def write_xlsx(path: str | Path, sheets: dict[str, Any]) -> None:
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(path)


def percent(term: Any) -> Decimal:
    """A term such as 6.5 as an exact fraction. No term is 0."""
    return Decimal(str(term or 0)) / 100


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def keyed(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """A section of `observe.py`. A key that stands twice spoils its value, so that no check accepts it."""
    section: dict[str, Any] = {}
    for key, value in pairs:
        section[str(key).strip()] = "(listed twice)" if str(key).strip() in section else value
    return section
