"""Which entities a text may hold, told without deriving their forms. Most of an inventory is in none."""

import re
from collections.abc import Iterable, Iterator, Sequence

from privacy import dates
from privacy.folding import fold, narrow
from privacy.matching import codes
from privacy.matching.decoding import decoded, unescaped
from privacy.matching.forms import EXTENSION, RESPELT, SECRET_TAIL, STREET_WORD, SUMS
from privacy.values import Entity

_PIECE = 6
"""How much of an anchor is looked up."""

_LONGEST_TEXT = 2_000_000
_TEXT_PER_ENTITY = 40
_NAME_GAP = re.compile(r"[\s,-]+")
_NUMBER = re.compile(r"\d[\d\W_]*")
_MAILBOX_END = re.compile("[+@]")


def anchors(entity: Entity) -> Sequence[str]:
    """Folded pieces of an entity, one of which is inside each of its `forms`."""
    value, kind = entity.value, entity.type
    if ("&" in value or not value.isascii()) and RESPELT.search(value):
        return ("",)
    if kind in codes.CODES:
        if kind == "phone":
            number = fold(EXTENSION.sub("", value))
            return [number[n : n + 6] for n in range(len(number) - 5)] or (number,)
        key = fold(value)
        return key[:6], key[-6:]
    if kind in SUMS:
        return (fold(found[0]).strip("0"),) if (found := _NUMBER.search(value)) else (fold(value),)
    if kind == "person":
        return [key for word in _NAME_GAP.split(value) if (key := fold(word))] or ("",)
    if kind == "email":
        return (fold(_MAILBOX_END.split(value, 1)[0]),)
    if kind == "organisation":
        return (fold(value.partition(" ")[0]) if value.isascii() else "",)
    if kind == "address":
        street = value.casefold().partition(",")[0].partition("\n")[0]
        return (fold(street[: word.start()] if (word := STREET_WORD.search(street)) else street),)
    if kind == "credential":
        tail = SECRET_TAIL.search(value[-130:])
        return fold(value.partition("%")[0]), fold(tail[0] if tail else value)[:12]
    return (fold(value.rpartition(".")[0] if kind == "file_name" else value),)


def _views(text: str, layers: int) -> Iterator[str]:
    """Every text that a matcher searches, and perhaps more."""
    yield text
    if layers >= 0:
        for view in (unescaped(text), decoded(text)):
            if view.changed:
                yield from _views(view.text, layers - 1)


def _pieces(folded: str) -> set[str]:
    """Every stretch of up to `_PIECE` characters."""
    level = {folded[n : n + _PIECE] for n in range(len(folded) + 1)}
    pieces = set(level)
    for size in range(_PIECE - 1, 0, -1):
        pieces |= (level := {piece[:size] for piece in level})
    return pieces


def possible(entities: Iterable[Entity], text: str, layers: int) -> list[Entity]:
    """All the entities that a matcher would find in the text, and some others."""
    entities = list(entities)
    if len(text) > min(_LONGEST_TEXT, _TEXT_PER_ENTITY * len(entities)):
        return entities  # Cutting the text up would cost more than it saves.
    views = list(dict.fromkeys(_views(text, layers)))
    if sum(map(len, views)) > 4 * _LONGEST_TEXT:
        return entities
    pieces = _pieces("\0".join(map(fold, views)))
    spellings = {spelling for view in views for spelling in (view, narrow(view))}
    days = {day for spelling in spellings for _, _, readings in dates.find(spelling) for day in readings}
    kept = []
    for entity in entities:
        for anchor in anchors(entity):
            if anchor[:_PIECE] in pieces:
                kept.append(entity)
                break
        else:
            if days and entity.type.startswith("date") and not days.isdisjoint(dates.readings(entity.value)):
                kept.append(entity)
    return kept
