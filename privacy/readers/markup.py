"""HTML and RTF as a reader sees them, and what they hold unseen."""

import re
from collections.abc import Iterator, Mapping

from privacy.lexicon import vocabulary
from privacy.readers.blocks import Block
from privacy.values import Unreadable

_INLINE = vocabulary("""
    a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span strike
    strong sub sup time tt u var wbr
""")
_HIDDEN = ("alt", "title", "value", "content", "href", "src", "action", "aria-label")
_SPAN = re.compile("[1-9][0-9]?")
_RTF_ASIDES = re.compile(
    r"(?:\\\*\s*)?\\(?:(?P<person>author|operator|manager|atnauthor)"
    r"|(?:header|footer)[lrf]?|footnote|annotation|fldinst|shp|shpinst|shptxt|info|title|subject|doccomm)"
    r"(?![a-z]) ?"
)


class _Page:
    """Receives the parser's events. Tags inside a line split no word, and a table keeps its rows.

    A cell ends where the next begins, since libxml2 nests cells whose end tags are left out.
    """

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._unseen: list[str] = []
        self._outside = self._text = list[str]()
        self._tables: list[tuple[list[list[list[str]]], list[str]]] = []
        """The rows of each open table, and the text that it interrupts."""
        self._within = ""
        self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._within = tag
        self._preformatted += tag in ("pre", "textarea")
        for key, value in attributes.items():
            if (key in _HIDDEN or key.startswith("data-")) and value and not value.startswith("data:"):
                label = attributes.get("name") if key in ("value", "content") else None
                label = key[5:] if key.startswith("data-") else label
                self._unseen.append(f"{label}: {value}" if label else value)
        if tag == "table":
            self._tables.append(([[]], self._text))
        elif tag == "tr" and self._tables:
            self._tables[-1][0].append([])
        elif tag in ("td", "th") and self._tables:
            span = attributes.get("colspan", "")
            self._text = []
            self._tables[-1][0][-1] += [self._text] + [[]] * (int(span) - 1 if _SPAN.fullmatch(span) else 0)
        elif tag == "dd":
            self._text[-3:] = ["".join(self._text[-3:]).rstrip(": \n"), ": "]
        elif tag not in _INLINE:
            self._text.append("\n")

    def end(self, tag: str) -> None:
        self._within = ""
        self._preformatted -= tag in ("pre", "textarea")
        if tag == "table" and self._tables:
            rows, self._text = self._tables.pop()
            self._blocks += [_taken(self._outside), [list(map(_taken, row)) for row in rows if row]]
        if tag not in _INLINE and tag != "br":
            self._text.append("\n")

    def data(self, text: str) -> None:
        if self._within == "script":
            self._unseen.append(text)
        elif self._within != "style":
            self._text.append(text if self._preformatted > 0 else re.sub(r"[ \t\r\n]+", " ", text))

    def comment(self, text: str) -> None:
        self._unseen.append(text)

    def close(self) -> list[Block]:
        while self._tables:
            self.end("table")
        return [*self._blocks, _taken(self._outside), *dict.fromkeys(self._unseen)]


def _taken(pieces: list[str]) -> str:
    lines = "".join(pieces).split("\n")
    pieces.clear()
    return "\n".join(filter(None, map(str.strip, lines)))


def html(text: str) -> Iterator[Block]:
    from lxml import etree

    if text.strip():
        # As bytes, since lxml would otherwise obey a character set that the page names.
        parser = etree.HTMLParser(target=_Page(), encoding="utf-8", huge_tree=True, no_network=True)
        yield from etree.fromstring(text.encode(errors="replace"), parser)


def rtf(data: bytes) -> Iterator[Block]:
    from striprtf.striprtf import rtf_to_text

    # Bytes past ASCII become escapes, which are read in the file's own code page.
    source = re.sub(r"\\bin\d+ ?[^{}]*", "", data.decode("latin-1"))
    source = re.sub(r"[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    # striprtf drops headers, notes, comments and authors unless they pass for paragraphs.
    source = _RTF_ASIDES.sub(lambda aside: r"\par author: " if aside["person"] else r"\par ", source)
    # Line breaks mean nothing in RTF, and keep striprtf's search of the font table linear.
    source = re.sub(r"(?<!\\)(?=\\f\d)", "\n", source)
    text = rtf_to_text(source)  # type: ignore[no-untyped-call]
    # RTF writes a character past the first 65,536 as two.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "\\pict" in source and not text.strip():
        yield Unreadable("the document is a picture with no text; run OCR first")
    yield text
