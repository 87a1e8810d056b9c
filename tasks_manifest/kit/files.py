"""Real files for a task's working directory. The same content always gives the same bytes."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from email.message import EmailMessage
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Row = Sequence[object]
Record = Mapping[str, object]


def table(records: Sequence[Record]) -> list[Row]:
    """A header row and the records' values."""
    return [list(records[0]), *([record[key] for key in records[0]] for record in records)]


def csv_file(rows: Iterable[Row], delimiter: str = ",") -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue()


def json_file(data: object) -> str:
    """Decimals and dates become strings."""
    return json.dumps(data, indent=1, ensure_ascii=False, default=str) + "\n"


def xml_file(root: str, item: str, records: Iterable[Record]) -> str:
    tree = ElementTree.Element(root)
    for record in records:
        element = ElementTree.SubElement(tree, item)
        for key, value in record.items():
            ElementTree.SubElement(element, key).text = "" if value is None else str(value)
    ElementTree.indent(tree)
    return ElementTree.tostring(tree, encoding="unicode") + "\n"


def email_file(sender: str, to: str, subject: str, body: str, sent: str = "03 Mar 2025 09:00 +0000") -> bytes:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"], message["Date"] = sender, to, subject, sent
    message.set_content(body, cte="8bit")
    return message.as_bytes()


def office_file(document: Any) -> bytes:
    """An openpyxl workbook, or a python-docx or python-pptx document, without the time of saving."""
    saved, out = io.BytesIO(), io.BytesIO()
    document.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(out, "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if name == "docProps/core.xml":
                data = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z", b"2025-01-01T00:00:00Z", data)
            copy.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
    return out.getvalue()


def xlsx_file(sheets: Mapping[str, Iterable[Row]]) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    return office_file(book)


def pdf_file(*pages: Iterable[str]) -> bytes:
    """Each page is up to 50 lines of text."""
    from reportlab.pdfgen.canvas import Canvas

    out = io.BytesIO()
    canvas = Canvas(out, invariant=True)
    for lines in pages:
        text = canvas.beginText(50, 790)
        text.setFont(_font(), 9, leading=14)
        for line in lines:
            text.textLine(line)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


@cache
def _font() -> str:
    """PDF's standard fonts lack letters such as ł. Matplotlib ships one that has them."""
    from reportlab.pdfbase import pdfmetrics, ttfonts

    package = find_spec("matplotlib")
    assert package and package.origin
    path = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVuSans", path))
    return "DejaVuSans"
