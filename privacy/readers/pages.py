"""A PDF's pages, with its form fields, comments, attachments and author."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from privacy.readers import limits
from privacy.readers.blocks import Block, Member, mostly_picture
from privacy.values import Unreadable

_INVISIBLE = 3
_SILENCE = logging.NullHandler()


class _Pictures:
    """The area that a page's pictures cover, in square points."""

    def __init__(self, page: Any, budget: limits.Budget) -> None:
        self._reader = page.pdf
        self._budget = budget
        self._forms: dict[int, float] = {}
        self.recognised = False
        """Whether the page has the invisible text that OCR lays over a scan."""
        self.area = self._drawn(page.get_contents(), page.get("/Resources"))

    def _drawn(self, content: Any, resources: Any) -> float:
        resources = resources.get_object() if resources else {}
        objects = resources["/XObject"] if resources.get("/XObject") else {}
        if content is None or not (objects or b"BI" in content.get_data()):
            return 0
        area, scale, saved = 0.0, 1.0, []
        for operands, operator in content.operations:
            if operator == b"q":
                saved.append(scale)
            elif operator == b"Q" and saved:
                scale = saved.pop()
            elif operator == b"cm":
                scale *= _scale(operands)
            elif operator == b"Tr":
                self.recognised |= operands == [_INVISIBLE]
            elif operator == b"INLINE IMAGE":
                area += scale
            elif operator == b"Do" and operands[0] in objects:
                area += scale * self._object(objects[operands[0]], resources)
        return area

    def _object(self, item: Any, around: Any) -> float:
        from pypdf.generic import ContentStream

        if item.get("/Subtype") == "/Image":
            return 1
        if id(item) not in self._forms:
            self._forms[id(item)] = 0  # A form may draw itself.
            self._budget.unpack(len(item.get_data()))
            area = self._drawn(ContentStream(item, self._reader), item.get("/Resources", around))
            self._forms[id(item)] = area * (_scale(item["/Matrix"]) if "/Matrix" in item else 1)
        return self._forms[id(item)]


def _scale(matrix: Any) -> float:
    """By how much a transformation multiplies areas."""
    a, b, c, d = map(float, matrix[:4]) if len(matrix) == 6 else (1, 0, 0, 1)
    return abs(a * d - b * c)


def _text(page: Any) -> str:
    # The layout keeps a table's columns apart, but misses text in forms and at an angle.
    plain: str = page.extract_text()
    text: str = page.extract_text(extraction_mode="layout") if plain.strip() else ""
    return plain if len("".join(text.split())) < len("".join(plain.split())) else text


def _is_scan(page: Any, text: str, budget: limits.Budget) -> bool:
    if not mostly_picture(1, text):
        return False
    pictures = _Pictures(page, budget)
    share = pictures.area / (abs(page.cropbox.width * page.cropbox.height) or 1)
    return mostly_picture(share, text) and not (pictures.recognised and text.strip())


def _comments(page: Any) -> Iterator[str]:
    for reference in page.annotations or ():
        if isinstance(note := reference.get_object(), dict) and note.get("/Subtype") != "/Widget":
            yield from (note["/Contents"],) if isinstance(note.get("/Contents"), str) else ()
            yield from (f"author: {note['/T']}",) if note.get("/T") else ()


def pdf(data: bytes, budget: limits.Budget) -> Iterator[Block]:
    import pypdf

    # With no handler of the caller's, its warnings would be printed, and they can quote the file.
    logging.getLogger("pypdf").addHandler(_SILENCE)
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("password-protected; save a copy that opens without a password")
    try:
        for number, page in enumerate(reader.pages, 1):
            budget.extract(len(text := _text(page)))
            if _is_scan(page, text, budget):
                what = "mostly a picture" if text.strip() else "a picture with no text"
                yield Unreadable(f"page {number} is {what}; run OCR first")
            yield from (text, *_comments(page))
        for attachment in reader.attachment_list:
            budget.unpack(len(content := attachment.content))
            yield Member(attachment.name, content)
    except pypdf.errors.LimitReachedError:
        raise limits.PastLimit("a part of the PDF unpacks past its reader's limits") from None
    yield from (f"{name}: {value}" for name, value in (reader.get_form_text_fields() or {}).items() if value)
    if reader.metadata and reader.metadata.author:
        yield f"author: {reader.metadata.author}"
