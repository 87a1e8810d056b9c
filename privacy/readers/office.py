"""XLSX, DOCX, PPTX and PDF, with their hidden parts: comments, notes, headers and authors."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from privacy.readers import limits
from privacy.values import Unreadable

Block = str | list[list[str]] | Unreadable
"""A passage, a table, or why a part was not read."""

_DAMAGED = (
    zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, AttributeError,
    OSError, EOFError, RuntimeError, ArithmeticError,
)  # fmt: skip
_AUTHORS = ("creator", "lastModifiedBy", "author")
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    return "".join(
        (part.text or "") if _tag(part) in ("t", "delText", "instrText") else _BREAKS.get(_tag(part), "")
        for part in element.iter()
    )


def _blocks(element: Element) -> Iterator[Block]:
    """Word and PowerPoint name their paragraphs and tables alike."""
    tag = _tag(element)
    if tag == "tbl":
        yield [
            ["\n".join(_text(p) for p in cell.iterfind(".//{*}p")) for cell in row.iterfind("{*}tc")]
            for row in element.iterfind(".//{*}tr")
        ]
    elif tag in ("p", "text") and len(element):
        yield _text(element)
    elif tag in (*_AUTHORS, "title", "subject", "description", "keywords", "text", "v") and element.text:
        yield f"author: {element.text}" if tag in _AUTHORS else element.text
    elif element.get("TargetMode") == "External":
        yield element.get("Target", "")
    else:
        yield from (f"author: {value}" for key, value in element.attrib.items() if key.endswith("}author"))
        for child in element:
            yield from _blocks(child)


def _cell(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    # Excel shows 15 digits; the rest is binary noise.
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _sheets(data: bytes) -> Iterator[Block]:
    import openpyxl

    cells = 0
    with warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
            rows = []
            for row in sheet.iter_rows(values_only=True):
                if (cells := cells + len(row) + 1) > limits.CELLS:
                    raise Unreadable(f"more than {limits.CELLS:,} cells")
                rows.append([_cell(value) for value in row])
            yield from (sheet.title, rows)


def _package(data: bytes, spreadsheet: bool) -> Iterator[Block]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if (
        len(members) > limits.ARCHIVE_MEMBERS
        or sum(member.file_size for member in members) > limits.EXPANDED_BYTES
    ):
        raise Unreadable(
            f"unpacks to more than {limits.EXPANDED_BYTES:,} bytes or {limits.ARCHIVE_MEMBERS:,} parts"
        )
    archive.getinfo("[Content_Types].xml")
    if spreadsheet:
        yield from _sheets(data)
    for name in sorted(archive.namelist(), key=lambda name: (name.startswith("docProps"), len(name), name)):
        if name.startswith("xl/worksheets/sheet"):
            if b'"' in (
                formulas := b"".join(
                    part.partition(b"</f>")[0] + b"\n" for part in archive.read(name).split(b"<f>")[1:]
                )
            ):
                yield formulas.decode()
        elif name.endswith((".xml", ".rels")) and not any(
            part in name for part in ("sharedStrings", "theme", "slideLayout")
        ):
            yield from _blocks(ElementTree.fromstring(archive.read(name)))


def package(data: bytes, spreadsheet: bool) -> list[Block]:
    try:
        return list(_package(data, spreadsheet))
    except _DAMAGED as error:
        raise Unreadable(
            f"damaged, password-protected or not an office file ({type(error).__name__})"
        ) from None


def _pages(data: bytes) -> Iterator[Block]:
    import pypdf

    reader, size = pypdf.PdfReader(io.BytesIO(data)), 0
    for number, page in enumerate(reader.pages, 1):
        # The layout keeps a table's columns apart, but misses text in forms and at an angle.
        plain = page.extract_text()
        text = page.extract_text(extraction_mode="layout") if plain.strip() else ""
        if len("".join(text.split())) < len("".join(plain.split())):
            text = plain
        if not text.strip() and len(page.images):
            yield Unreadable(f"page {number} is a picture with no text; run OCR first")
        if (size := size + len(text)) > limits.EXPANDED_BYTES:
            raise Unreadable(f"unpacks to more than {limits.EXPANDED_BYTES:,} bytes")
        yield text
    yield from (f"{name}: {value}" for name, value in (reader.get_form_text_fields() or {}).items() if value)
    if reader.metadata and reader.metadata.author:
        yield f"author: {reader.metadata.author}"


def pdf(data: bytes) -> list[Block]:
    from pypdf.errors import DependencyError, PyPdfError

    try:
        return list(_pages(data))
    except (PyPdfError, DependencyError, *_DAMAGED) as error:
        raise Unreadable(f"damaged, password-protected or not a PDF ({type(error).__name__})") from None
