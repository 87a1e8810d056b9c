"""A text reduced to what survives respelling: its letters and digits, without case, accents or separators."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from anyascii import anyascii

UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
"""Scripts in which words touch: Thai, Lao, Chinese, Japanese, and Korean with its particles."""

is_unspaced = re.compile(f"[{UNSPACED}]").match
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_ASCII_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WIDE = re.compile("[！-～]")
_NARROW = {code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)}
_WORD = re.compile(r"[^\W_]+")


def _fold_letter(letter: str) -> str:
    if letter.isdecimal():
        return str(int(letter))
    if not letter.isalnum():
        return ""
    # Beyond Latin, Greek and Cyrillic, transliteration would merge names that only sound alike.
    if letter > "\u052f":
        return letter.casefold()
    return "".join(filter(str.isalnum, anyascii(letter.casefold()))).lower()


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        # Symbols such as № and ™ decompose into letters, but they separate words.
        parts = unicodedata.normalize("NFKD", char) if char.isalnum() or "Ⓐ" <= char <= "ⓩ" else ""
        self[code] = "".join(map(_fold_letter, parts))
        return self[code]


class _Widths(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = len(_FOLDED[code])
        return self[code]


_FOLDED = _Folded()
_WIDTHS = _Widths()
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def fold(text: str) -> str:
    if text.isascii():  # Several times quicker as bytes.
        return text.encode().translate(None, _PUNCTUATION).lower().decode()
    return text.translate(_FOLDED)


def fold_all(texts: Sequence[str]) -> list[str]:
    """`fold` of each text, in one call if they are all ASCII."""
    joined = "\0".join(texts)
    if not joined.isascii() or joined.count("\0") != len(texts) - 1:
        return list(map(fold, texts))
    return joined.encode().translate(None, _PUNCTUATION[1:]).lower().decode().split("\0")


def narrow(text: str) -> str:
    """Full-width ASCII as plain ASCII, character for character. The very same text if it has none."""
    return text.translate(_NARROW) if not text.isascii() and _WIDE.search(text) else text


def words(text: str) -> list[str]:
    """The folded words of a label or identifier: `payeeName2` has three."""
    if text.isascii():
        return [word.lower() for word in _ASCII_WORD.findall(text)]
    spaced = _CASE_CHANGE.sub(" ", unicodedata.normalize("NFC", text))
    return [folded for word in _WORD.findall(spaced) if (folded := fold(word))]


class Skeleton:
    """A folded text that knows where each of its characters came from."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = fold(source)

    @cached_property
    def _ends(self) -> "array[int]":
        return array("I", accumulate(self.source.translate(_WIDTHS).encode("ascii"), initial=0))

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """Where `text[start:end]` lies in the source, or None if it begins or ends inside a character."""
        ends = self._ends
        first = bisect_right(ends, start) - 1
        last = bisect_left(ends, end, first)
        if ends[first] != start or ends[last] != end:
            return None
        while last < len(self.source) and unicodedata.combining(self.source[last]):
            last += 1
        return first, last
