"""The wording of a private document: its prose, its fields' values, and the turns of an agent's log."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from privacy.detection.inventory import SOURCE_CODE
from privacy.detection.locating import line_finder, offsets
from privacy.folding import is_unspaced
from privacy.passages import logs
from privacy.values import Document

_LICENCE_FILE = re.compile(
    r"(?i)(?:.*/)?(?:(?:un)?licen[cs]e|copying)(?:[-.](?:txt|md|rst|mit|apache|lesser))*"
)
_OPENING = re.compile(r"[ !#-\[\]-~]{8,40}")
"""A piece of a text that JSON and CSV spell as it is."""


class Text(NamedTuple):
    text: str
    source: str
    """The name of its document."""
    line: int = 0
    """Where it starts there, or 0."""
    verbatim: bool = False
    """Whether its lines are the document's."""
    own: bool = False
    """In a log, whether the agent wrote it."""
    call: str = ""
    """In a log, the call that it answers."""


def _is_wordy(text: str) -> bool:
    return text.count(" ") >= 3 or (not text.isascii() and any(map(is_unspaced, text[:40])))


def _unplaced(document: Document) -> Iterator[Text]:
    if said := logs.conversation(document.text):
        yield from (Text(text, "", own=own, call=call) for text, own, call in said if _is_wordy(text))
    elif document.fields is None:
        yield Text(document.text, "")
    else:
        yield from (
            Text(value, "") for field in document.fields for value in field.values if _is_wordy(value)
        )


def of(document: Document) -> list[Text]:
    """In a log's order. A licence has none, and neither has source code, whose wording programs share."""
    if _LICENCE_FILE.fullmatch(document.name) or SOURCE_CODE.search(document.name.rpartition("/")[2]):
        return []
    texts, whole = list(dict.fromkeys(_unplaced(document))), document.text
    openings = [_OPENING.search(one.text) for one in texts]
    starts = offsets([at[0] if at else one.text[:40] for one, at in zip(texts, openings, strict=True)], whole)
    line_of, placed = line_finder(whole), []
    for one, opening, at in zip(texts, openings, starts, strict=True):
        start = -1 if at is None else at - (opening.start() if opening else 0)
        verbatim = start >= 0 and whole.startswith(one.text, start)
        line = 0 if at is None else line_of(start if verbatim else at)
        placed.append(one._replace(source=document.name, line=line, verbatim=verbatim))
    return placed
