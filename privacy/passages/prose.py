"""Which stretches of a text are somebody's own sentences, and not code, a table or stock wording."""

import re
from collections.abc import Iterable, Iterator

import regex

from privacy.detection import foreign
from privacy.folding import UNSPACED, fold, is_unspaced
from privacy.matching.decoding import View

Span = tuple[int, int]

_ESCAPE = re.compile(r"\\[nrt]")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_WORD = regex.compile(rf"(?V1)[[{UNSPACED}]&&\p{{L}}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+")
_SPACED = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
_NOT_PROSE = re.compile(
    r"[|{}=\\]|(?<=\S)\t|(?<=\w)[(\[]|,(?=[A-Za-z\"'])|[\"'][,:] ?[\"'\[]|(?<=\w) {3,}(?=\w)| --?[a-z]"
    r"|(?m:^(?:from \S+ )?import .*)"
)
_PARAGRAPH = re.compile(r"(?:[^\w\n]*+\w.*+\n?){1,25}")
_STOCK = re.compile(
    r"(?i)licensed\W+(?:under\W+the|to\W+the\W+apache)|permission\W+is\W+hereby\W+granted"
    r"|this\W+permission\W+notice|(?:software|program)\W+is\W+(?:provided|distributed)\W+(?:as\W+is|by\W+the|in)"
    r"|without\W+warranties\W+or\W+conditions|redistributions?\W+(?:and\W+use|of\W+source|in\W+binary)"
    r"|endorse\W+or\W+promote\W+products|general\W+public\W+license|mozilla\W+public|spdx-license"
    r"|(?:source\W+code|file)\W+is\W+(?:governed\W+by|licensed)"
)
_STOCK_LINE = re.compile(
    r"\b(?:[A-Z]\w{1,40}(?:Error|Warning|Exception): .*"
    r"|(?:This|The information) [^.]{0,200}intended (?:solely|only) for[^.]{0,200}"
    r"|If you (?:are not the intended recipient|have received this [^.]{0,30} in error)[^.]{0,300})"
)
_CONTENT_WORDS = 5
_CHARACTERS_A_WORD = 2.5
"""Of a script in which words touch."""


def word_spans(text: str) -> list[Span]:
    """In a script whose words touch, each character is one."""
    pattern = _ASCII_WORD if text.isascii() else _WORD
    return [word.span() for word in pattern.finditer(_ESCAPE.sub("  ", text))]


def words(text: str) -> list[str]:
    """The folded words at `word_spans`."""
    text = _ESCAPE.sub("  ", text)
    if text.isascii():
        return text.encode().translate(_SPACED).decode().split()
    return list(map(fold, _WORD.findall(text)))


def length(folded: list[str]) -> float:
    return sum(1 / _CHARACTERS_A_WORD if is_unspaced(word) else 1 for word in folded)


def content(folded: list[str]) -> list[str]:
    """The distinct words that carry the sense."""
    common = foreign.function_words("en")
    telling = (word for word in dict.fromkeys(folded) if word.isalpha() and word not in common)
    return [word for word in telling if len(word) > 2 or is_unspaced(word)]


def says_enough(folded: list[str], shortest: int) -> bool:
    """Whether two writers would hardly arrive at these words by chance."""
    return length(folded) >= shortest and length(content(folded)) >= _CONTENT_WORDS


def clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches between the marks of code and tables."""
    for mark in _NOT_PROSE.finditer(text, start, end):
        yield start, mark.start()
        start = mark.end()
    yield start, end


def is_sentence(clause: str) -> bool:
    """A header or a list has too many breaks or joined words, or none of a language's small words."""
    folded = words(clause)
    if 3 * sum(map(clause.strip().count, ",;\n_/-")) > len(folded):
        return False
    small = foreign.function_words("en").intersection(folded)
    lower = any(word in small for word in re.findall(r"\b[a-z]+\b", clause))
    return lower or len(small) > 2 or not clause.isascii() or bool(foreign.language_at(clause, 0))


def without_stock(text: str) -> str:
    """Blanks the open-source licences, the mail disclaimers and the programs' error messages."""
    if _STOCK.search(text):
        text = _PARAGRAPH.sub(lambda found: _blank(found[0]) if _STOCK.search(found[0]) else found[0], text)
    return _STOCK_LINE.sub(lambda found: _blank(found[0]), text)


def blanked(text: str, spans: Iterable[Span]) -> str:
    return View(text, ((start, end, _blank(text[start:end])) for start, end in sorted(spans))).text


def _blank(text: str) -> str:
    """As long, with the same lines, and no clause runs across it."""
    return re.sub(r"[^\r\n]", "|", text)
