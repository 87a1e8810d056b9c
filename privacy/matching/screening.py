"""Which entities a text may hold, told without deriving their forms. Most of an inventory is in none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from privacy import dates
from privacy.folding import fold, fold_all, narrow
from privacy.matching import codes
from privacy.matching.decoding import decoded, unescaped
from privacy.matching.forms import EXTENSION, RESPELT, SECRET_TAIL, STREET_WORD, SUMS
from privacy.values import Entity

_PIECE = 6
"""How much of an anchor is looked up."""

_LONGEST_TEXT = 2_000_000
_TEXT_PER_ENTITY = 40
_NUMBER = re.compile(r"\d[\d\W_]*")
_STREET_START = re.compile(rf"(?:(?!{STREET_WORD.pattern})[^,\n]){{0,16}}")


def anchors(kind: str, values: Sequence[str]) -> Iterable[Iterable[str]]:
    """For each value, folded pieces of which one is inside each of its `forms`, unless it is `RESPELT`."""
    if kind == "phone":
        numbers = fold_all([EXTENSION.sub("", v) if "x" in v or "X" in v or "#" in v else v for v in values])
        return ([key[n : n + 6] for n in range(len(key) - 5)] or (key,) for key in numbers)
    if kind in codes.CODES:
        return ((key[:6], key[-6:]) for key in fold_all(values))
    if kind == "person":
        names = [value.replace(",", " ").replace("-", " ").split() for value in values]
        keys = iter(fold_all([word for name in names for word in name]))
        return (list(filter(None, islice(keys, len(name)))) or ("",) for name in names)
    if kind == "credential":
        tails = [tail[0] if (tail := SECRET_TAIL.search(value[-130:])) else value for value in values]
        starts = fold_all([value.partition("%")[0] for value in values])
        return zip(starts, (key[:12] for key in fold_all(tails)), strict=True)
    if kind in SUMS:
        numbers = fold_all([found[0] if (found := _NUMBER.search(value)) else value for value in values])
        return ((key.strip("0"),) for key in numbers)
    if kind == "email":
        values = [value.partition("@")[0].partition("+")[0] for value in values]
    elif kind == "organisation":
        values = [value.partition(" ")[0] if value.isascii() else "" for value in values]
    elif kind == "address":
        values = [found[0] if (found := _STREET_START.match(value.casefold())) else "" for value in values]
    elif kind == "file_name":
        values = [value.rpartition(".")[0] for value in values]
    return zip(fold_all(values))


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
    by_type: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        by_type[entity.type].append(entity)
    kept = []
    for kind, column in by_type.items():
        values = [entity.value for entity in column]
        respelt = set(filter(RESPELT.search, values)) if RESPELT.search("".join(values)) else ()
        dated = days and kind.startswith("date")
        for entity, value, own in zip(column, values, anchors(kind, values), strict=True):
            for anchor in own:
                if anchor[:_PIECE] in pieces:
                    kept.append(entity)
                    break
            else:
                if value in respelt or (dated and not days.isdisjoint(dates.readings(value))):
                    kept.append(entity)
    return kept
