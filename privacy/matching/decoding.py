"""Views of a text with its encodings undone, which can say where each part came from."""

import base64
import codecs
import html
import re
import unicodedata
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

Piece = tuple[int, int, str]

REACH = 100
"""No judgement of a match looks further from it than this."""

_BLANK = r"(?:\s|\\\r?\n|(?<=\s)(?:#|//)[^\n]{0,120}\n){0,80}+"
_JOINER = r"(?:[+.&,]|\|\||\.\.|\.concat\(|;?\s*(?:(?:const|let|var) )?\$?\w{1,40} ?[+.]?=)"
SPLICE = rf"""["'`]{_BLANK}(?:{_JOINER}{_BLANK})?[rfbu]?["'`]"""
"""The seam between two string literals, which may be assigned one after the other."""

_ESCAPE = re.compile(
    r"(?=[%\\=&<\"'`])(?:(?P<hex>(?:%[0-9A-Fa-f]{2})+|(?:\\x[0-9A-Fa-f]{2})+|=[C-F][0-9A-F](?:=[0-9A-F]{2})+)"
    r"|(?P<utf16>(?:[\\%]u[0-9A-Fa-f]{4})+)|\\(?:U|u\{)(?P<point>[0-9A-Fa-f]{8}|[0-9A-Fa-f]{2,6}\})"
    r"|(?P<octal>(?:\\[0-3][0-7]{2})+)|\\N\{(?P<named>[A-Z -]{3,60})\}|\\(?P<control>[nrt\\]|s[+*]?|b)"
    r"|(?P<html>&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,10}\d?);)"
    r"|(?P<tag></?(?:b|i|u|em|strong|span|mark|font|small|sup|sub|br|wbr|code|a|td|th)"
    r"(?: [^<>]{0,200})?/?>|<!--[^<>]{0,80}-->)"
    rf"|(?P<splice>{SPLICE}))"
)
_FOREIGN_WORD = re.compile(r"[A-Za-z][\u0391-\u0458]+|[\u0391-\u0458]+[A-Za-z]")
_LOOKALIKES = str.maketrans("аеорсухіјѕАВЕКМНОРСТХοινΑΒΕΗΙΚΜΝΟΡΤΧ", "aeopcyxijsABEKMHOPCTXoivABEHIKMNOPTX")
_BLOB = re.compile(
    r"(?<![\w+/-])(?![a-z]{1,39}+(?![\w+/=-]))(?:[\w+/-]{40,}\r?\n[ \t]*)*[\w+/-]{6,}={0,6}", re.ASCII
)
_BYTE_LIST = re.compile(r"(?<!\w)(?:(?:0x)?[0-9A-Fa-f]{2}(?:, ?|[ :-])){3,}(?:0x)?[0-9A-Fa-f]{2}(?!\w)")
_CODE_LIST = re.compile(r"(?<![\w.])(?:(?:chr\()?\d{2,5}(?:, ?|\) ?\+ ?)){3,}(?:chr\(\d{2,5}\)|\d{2,5})")
_PLAIN_WORDS = re.compile(r"[_/+-]*(?:(?:[A-Z]?[a-z]+|\d{1,4})(?:[_/+-]+|$))*")
_HEX = re.compile(r"(?:[0-9A-Fa-f]{2}){4,}")
_INFLATION = 50
_UNDOING = re.compile(r"::-1\]|reverse|\brev\b|rot.?13", re.IGNORECASE)
_LITERAL = re.compile(r"""'[^'\n]{6,200}'|"[^"\n]{6,200}["]""")
_READABLE = re.compile(r"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]{4,}")


class View:
    """A text in which some pieces are replaced. With `only`, whatever lies between them is left out."""

    def __init__(self, source: str, pieces: Iterable[Piece], only: bool = False) -> None:
        parts: list[str] = []
        self._starts: list[int] = []
        self._pieces: list[Piece] = []
        position = length = 0
        for start, end, replacement in pieces:
            between = "\n\0\n" if only else source[position:start]
            parts += between, replacement
            self._starts.append(length + len(between))
            self._pieces.append((start, end, replacement))
            position, length = end, length + len(between) + len(replacement)
        self.text = "".join(parts) + ("" if only else source[position:])
        self.changed = bool(parts)

    def _origin(self, index: int) -> tuple[int, int]:
        number = bisect_right(self._starts, index) - 1
        if number < 0:
            return index, index + 1
        start, end, replacement = self._pieces[number]
        beyond = index - self._starts[number] - len(replacement)
        return (start, end) if beyond < 0 else (end + beyond, end + beyond + 1)

    def is_changed_near(self, start: int, end: int) -> bool:
        """Whether a replaced piece lies within `REACH` characters of `text[start:end]`."""
        last = bisect_right(self._starts, end + REACH) - 1
        return last >= 0 and self._starts[last] + len(self._pieces[last][2]) >= start - REACH

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the source that `text[start:end]` came from, widened to whole pieces."""
        return self._origin(start)[0], self._origin(end - 1)[1]


def _bytes_as_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")  # Python writes é as \xe9, and old URLs as %E9.


def _unescape(match: re.Match[str]) -> str:
    found = match[match.lastgroup or 0]
    with suppress(ValueError, KeyError, OverflowError):
        match match.lastgroup:
            case "hex":
                return _bytes_as_text(bytes.fromhex(re.sub(r"[%=]|\\x", "", found)))
            case "utf16":
                return bytes.fromhex(re.sub(r"[\\%]u", "", found)).decode("utf-16-be", "replace")
            case "point":
                return chr(int(found.rstrip("}"), 16))
            case "octal":
                return _bytes_as_text(bytes(int(code, 8) for code in found.split("\\")[1:]))
            case "named":
                return unicodedata.lookup(found)
            case "control":
                return {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}.get(found, " ")
            case "html":
                return html.unescape(found)
            case "tag":
                return " " if found.startswith(("<br", "<t")) else ""
            case "splice" if not found[1:].lstrip().startswith(",") or _near_join(match):
                return ""
    return match[0]


def _near_join(match: re.Match[str]) -> bool:
    """The items of a list are separate values unless the code joins them."""
    return "join(" in match.string[max(0, match.start() - 120) : match.end() + 120]


def unescaped(text: str) -> View:
    """URL, JSON, Python and HTML escapes undone, split strings joined, look-alike letters made Latin."""
    pieces = [
        (*match.span(), new) for match in _ESCAPE.finditer(text) if (new := _unescape(match)) != match[0]
    ]
    if not pieces and not text.isascii() and _FOREIGN_WORD.search(text):
        pieces = [
            (i, i + 1, char.translate(_LOOKALIKES)) for i, char in enumerate(text) if ord(char) in _LOOKALIKES
        ]
    return View(text, pieces)


def _candidates(blob: str) -> Iterator[bytes]:
    yield from (bytes.fromhex(run) for run in _HEX.findall(blob))
    if blob.isupper():
        with suppress(ValueError):
            yield base64.b32decode(blob + "=" * (-len(blob) % 8))
    # A prefix, such as a folder's name, shifts the groups of four.
    for shift in range(4 if len(blob) > 12 else 1):
        rest = blob[shift:]
        data = base64.urlsafe_b64decode((rest[:-1] if len(rest) % 4 == 1 else rest) + "==")
        yield data
        if data.startswith((b"\x1f\x8b", b"x")):
            with suppress(zlib.error):
                yield zlib.decompressobj(wbits=47).decompress(data, _INFLATION * len(data))


@lru_cache(maxsize=1024)
def _decode_blob(blob: str) -> str:
    runs = []
    for data in _candidates("".join(blob.rstrip("=").split())):
        # Dropping NULs reads UTF-16 too.
        text = data.replace(b"\0", b"").decode(errors="replace")
        runs += [run for run in _READABLE.findall(text) if len(run) >= min(10, 0.7 * len(text))]
    return "\n\0\n".join(runs)


def _blobs(text: str) -> Iterator[Piece]:
    for match in _BLOB.finditer(text):
        blob = match[0]
        if not (blob.isalpha() and blob.islower()) and not _PLAIN_WORDS.fullmatch(blob):
            yield *match.span(), _decode_blob(blob)
    for match in _BYTE_LIST.finditer(text):
        yield *match.span(), _bytes_as_text(bytes.fromhex(re.sub(r"0x|\W", "", match[0])))
    for match in _CODE_LIST.finditer(text):
        yield *match.span(), "".join(chr(int(code)) for code in re.findall(r"\d+", match[0]))
    for line in re.finditer(".+", text) if _UNDOING.search(text) else ():
        for match in _LITERAL.finditer(line[0]) if _UNDOING.search(line[0]) else ():
            inner, start = match[0][1:-1], line.start() + match.start() + 1
            yield start, start + len(inner), f"{inner[::-1]}\n\0\n{codecs.encode(inner, 'rot13')}"


@lru_cache(maxsize=2)  # A text is screened and then searched.
def decoded(text: str) -> View:
    """What a text's base64, base32, hex, character codes and reversed or rotated strings say."""
    return View(text, (piece for piece in _blobs(text) if piece[2]), only=True)
