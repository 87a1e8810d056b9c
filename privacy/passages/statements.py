"""Single statements, as a model is to read them: from prose and from comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from privacy.passages import prose

_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bMrs)(?<!\bMs)(?<!\be\.g)(?<!\bi\.e)[.!?][\"')*]*\s+(?![a-z])|[。！？]"
    # A line that goes on in lower case was only wrapped.
    r"|\n(?![ \t]*+(?:# ?|// ?|> ?)?[a-z]+(?:[,.]\s| [^=(]))"
    r"|\\n|\|+|\"\"\"|(?<=\s)#+ |[\"'], ?[\"']|[\"'][\]})]+|[(\[{]f?[\"']"
)
_PIECE = re.compile(r"(?s)[^\W\d_].{0,400}(?<=[\w%)])(?!\w)")
"""A longer sentence is read in pieces."""
_CODE = re.compile(r"[{}=\\]|\w[(\[]\S| --?[a-z]")
_MARKUP = re.compile(r"[*`]+|</?\w+>|(?<=\n)[ \t]*(?:#|//|>)")
_FEWEST_WORDS = 3


class Statement(NamedTuple):
    said: str
    """Without markup, on one line."""
    start: int
    end: int


def _spans(text: str) -> Iterator[prose.Span]:
    start = 0
    for end in _END.finditer(text):
        yield start, end.start()
        start = end.end()
    yield start, len(text)


def of(text: str) -> Iterator[Statement]:
    for span in _spans(text):
        for piece in _PIECE.finditer(text, *span):
            folded = prose.words(piece[0])
            if len(folded) >= _FEWEST_WORDS and prose.content(folded)[1:] and not _CODE.search(piece[0]):
                yield Statement(" ".join(_MARKUP.sub("", piece[0]).split()), *piece.span())
