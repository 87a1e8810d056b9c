"""Which entities a text may hold, told without deriving their forms. Most of an inventory is in none."""

import re
from collections.abc import Iterable, Iterator, Sequence

from privacy import dates
from privacy.folding import fold
from privacy.matching import codes
from privacy.matching.decoding import decoded, unescaped
from privacy.matching.forms import EXTENSION, RESPELT, SECRET_TAIL, STREET_WORD, SUMS
from privacy.values import Entity

_SIZES = (0, 1, 2, 3, 4, 4, 6, 6, 8)
"""How much of an anchor of each length is looked up. Each size costs one set of the text's pieces."""
_LONGEST_TEXT = 2_000_000
_TEXT_PER_ENTITY = 40
_NAME_GAP = re.compile(r"[\s,-]+")
_NUMBER = re.compile(r"\d[\d\W_]*")
_MAILBOX_END = re.compile("[+@]")


def anchors(entity: Entity) -> Sequence[str]:
    """Folded pieces of an entity, one of which is inside each of its `forms`."""
    value, kind = entity.value, entity.type
    if RESPELT.search(value):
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


class _Pieces(dict[int, set[str]]):
    def __init__(self, folded: str) -> None:
        self._folded = folded

    def __missing__(self, size: int) -> set[str]:
        self[size] = {self._folded[n : n + size] for n in range(len(self._folded) - size + 1)}
        return self[size]


def possible(entities: Iterable[Entity], text: str, layers: int) -> list[Entity]:
    """All the entities that a matcher would find in the text, and some others."""
    entities = list(entities)
    if len(text) > min(_LONGEST_TEXT, _TEXT_PER_ENTITY * len(entities)):
        return entities  # Cutting the text up would cost more than it saves.
    views = list(dict.fromkeys(_views(text, layers)))
    if sum(map(len, views)) > 4 * _LONGEST_TEXT:
        return entities
    pieces = _Pieces("\0".join(map(fold, views)))
    dated = any(any(dates.find(view)) or not view.isascii() for view in views)
    kept = []
    for entity in entities:
        for anchor in anchors(entity):
            size = _SIZES[len(anchor)] if len(anchor) < 8 else 8
            if anchor[:size] in pieces[size]:
                kept.append(entity)
                break
        else:
            if dated and entity.type.startswith("date"):
                kept.append(entity)
    return kept
