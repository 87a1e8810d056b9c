"""Office and OpenDocument files, with their hidden parts: comments, notes, headers and authors."""

import io
import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from privacy.readers import archives, limits, mail, pages, sheets
from privacy.readers.blocks import Block, Member, mostly_picture, parsing
from privacy.values import Unreadable

_AUTHORS = ("creator", "initial-creator", "lastModifiedBy", "author")
_PROPERTIES = ("title", "subject", "description", "keywords", "keyword", "user-defined")
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OPEN_BREAKS = {"tab": "\t", "line-break": "\n", "s": " "}
_OPEN_ASIDES = ("annotation", "note", "frame")
_PAGE = 7_560_000 * 10_692_000
"""A4, in the square units of Office's drawings."""
_OLD_FORMATS = {
    "worddocument": "Word file; save it as .docx",
    "powerpoint document": "deck; save it as .pptx",
}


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
    elif tag in (*_AUTHORS, *_PROPERTIES, "text", "v") and element.text:
        yield f"author: {element.text}" if tag in _AUTHORS else element.text
    elif element.get("TargetMode") == "External":
        yield element.get("Target", "")
    else:
        yield from (f"author: {value}" for key, value in element.attrib.items() if key.endswith("}author"))
        for child in element:
            yield from _blocks(child)


def _scans(name: str, root: Element) -> Iterator[Unreadable]:
    """A Word file has no pages until it is laid out, so it is judged whole. A slide has few words anyway."""
    if root.find(".//{*}blip") is None:
        return
    if name == "word/document.xml":
        area = sum(int(size.get("cx", 0)) * int(size.get("cy", 0)) for size in root.iterfind(".//{*}extent"))
        if mostly_picture(area / _PAGE, _text(root)):
            yield Unreadable("the document is mostly a picture; run OCR first")
    elif (slide := re.fullmatch(r"ppt/slides/slide(\d+)\.xml", name)) and not _text(root).strip():
        yield Unreadable(f"slide {slide[1]} is a picture with no text; run OCR first")


def _office(data: bytes, parts: Mapping[str, bytes], budget: limits.Budget) -> Iterator[Block]:
    if "xl/workbook.bin" in parts:
        raise Unreadable("a binary workbook; save it as .xlsx")
    if any(name.startswith("xl/") for name in parts):
        yield from sheets.xlsx(data, parts, budget)
    for name in sorted(parts, key=lambda name: (name.startswith("docProps"), len(name), name)):
        if name.startswith("xl/worksheets/sheet"):
            formulas = b"".join(part.partition(b"</f>")[0] + b"\n" for part in parts[name].split(b"<f>")[1:])
            if b'"' in formulas:
                yield formulas.decode()
        elif "/embeddings/" in name and archives.is_zip(parts[name]):
            yield Member(name, parts[name])
        elif name.endswith((".xml", ".rels")) and not any(
            part in name for part in ("sharedStrings", "theme", "slideLayout", "styles")
        ):
            root = ElementTree.fromstring(parts[name])
            yield from (*_blocks(root), *_scans(name, root))


def _open_text(element: Element) -> str:
    inner = (
        ("" if _tag(child) in _OPEN_ASIDES else _OPEN_BREAKS.get(_tag(child)) or _open_text(child))
        + (child.tail or "")
        for child in element
    )
    return (element.text or "") + "".join(inner) + "\n" * (_tag(element) in ("p", "h"))


def _open_blocks(element: Element, spoken: bool) -> Iterator[Block]:
    """`spoken` is true inside a paragraph or a table whose text has been given already."""
    tag = _tag(element)
    if tag == "table" and not spoken:
        yield [[_open_text(cell).strip() for cell in row] for row in element.iterfind(".//{*}table-row")]
    elif tag in ("p", "h") and not spoken:
        yield _open_text(element).rstrip("\n")
    elif tag in (*_AUTHORS, *_PROPERTIES) and element.text:
        yield f"author: {element.text}" if tag in _AUTHORS else element.text
    elif tag == "a":
        yield element.get("{http://www.w3.org/1999/xlink}href", "")
    spoken = tag not in _OPEN_ASIDES and (spoken or tag in ("p", "h", "table", "spreadsheet"))
    for child in element:
        yield from _open_blocks(child, spoken)


def _open_document(data: bytes, parts: Mapping[str, bytes], budget: limits.Budget) -> Iterator[Block]:
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise Unreadable("password-protected; save a copy that opens without a password")
    content = ElementTree.fromstring(parts["content.xml"])
    if b"spreadsheet" in parts["mimetype"]:
        yield from sheets.ods(data, content, budget)
    elif content.find(".//{*}image") is not None and not "".join(content.itertext()).strip():
        yield Unreadable("the document is a picture with no text; run OCR first")
    for name in sorted(parts):
        if name.endswith(("content.xml", "styles.xml", "meta.xml")):
            root = content if name == "content.xml" else ElementTree.fromstring(parts[name])
            yield from _open_blocks(root, False)


def is_package(members: list[Member]) -> bool:
    """Whether a zip archive is one document."""
    parts = {member.name: member.data for member in members}
    if "[Content_Types].xml" in parts:
        return any(name.startswith(("word/", "xl/", "ppt/")) for name in parts)
    return parts.get("mimetype", b"").startswith(b"application/vnd.oasis.opendocument.")


def document(data: bytes, members: list[Member], budget: limits.Budget) -> list[Block]:
    """The blocks of a zip archive that `is_package`."""
    if fault := next((member.fault for member in members if member.fault), None):
        raise Unreadable(fault)
    parts = {member.name: member.data for member in members}
    with parsing("an office file"):
        return list((_office if "[Content_Types].xml" in parts else _open_document)(data, parts, budget))


def compound(data: bytes, budget: limits.Budget) -> Iterator[Block]:
    """Microsoft's older container, which holds workbooks and mail, and any office file with a password."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        streams = {path[0].lower() for path in container.listdir()}
    if "encryptedpackage" in streams:
        raise Unreadable("password-protected; save a copy that opens without a password")
    if streams & {"workbook", "book"}:
        return sheets.xls(data, budget)
    if "__properties_version1.0" in streams:
        return mail.outlook(data)
    advice = next((advice for stream, advice in _OLD_FORMATS.items() if stream in streams), None)
    raise Unreadable(f"an old {advice}" if advice else "a binary format that is not read (OLE)")


def package(data: bytes, spreadsheet: bool = False) -> list[Block]:
    """The blocks of an office file. Its content says whether it is a `spreadsheet`."""
    budget = limits.Budget()
    return document(data, archives.zip_members(data, budget), budget)


def pdf(data: bytes) -> list[Block]:
    with parsing("a PDF"):
        return list(pages.pdf(data, limits.Budget()))
