"""Whatever in a text could be a piece of a private value: too little to count as a leak, but not to hide.

A word or a number that only happens to resemble a piece is taken too. That is the price of showing none.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

from privacy import dates, lexicon
from privacy.folding import UNSPACED, fold, is_unspaced, words
from privacy.matching import codes
from privacy.matching.decoding import decoded, unescaped
from privacy.matching.forms import HONORIFIC, LEGAL_FORM, spellings
from privacy.matching.matcher import LAYERS, TRAITS
from privacy.values import Entity, Hit

_RUN = 4
"""So many characters in a row of a code or a number are a piece of it."""

_STEM = 5
"""So many letters of a name's start give it away inside another word, or cut short."""

_PEOPLE = ("person", "name")
_TOKEN = re.compile(rf"[{UNSPACED}]+|(?:[^\W_{UNSPACED}][\u0300-\u036f\u00ad\u200b-\u200d]*)+")
_NUMBER = re.compile(r"\d+(?:(?:[-_.,/'’‐-―]|\)? ?\(?)\d+)*")
_GROUP = re.compile(r"\d{4,}")
_PLAIN_NUMBER = re.compile(r"(?:19|20)\d\d|0*\d?\d?0*")
_LAST_DIGITS = re.compile(
    r"(?i:\b(?:end(?:s|ing)?|last \w+(?: digits)?)(?: in| with)?|[*x•#.]{2}|…)\W{0,3}(\d{2,3})\b"
)
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\. ?)+[^\W\d_]\b")
_NO_NAME = re.compile(rf"(?i:{HONORIFIC}|{LEGAL_FORM})")
_SUFFIX = re.compile(r"\.[a-z]+$")

Piece = tuple[str, str]
"""What kind of piece it is, and its folded text."""

Reading = Callable[[str], Iterable[Piece]]
"""The pieces that a stretch of text may be."""


class Traces:
    def __init__(self, entities: Iterable[Entity]) -> None:
        self._owners: dict[Piece, Entity] = {}
        for entity in sorted(entities, key=lambda entity: entity.type not in _PEOPLE):
            for piece in chain.from_iterable(_pieces(one) for one in spellings(entity)):
                self._owners.setdefault(piece, entity)
        self._owner = cache(self._first_owner)

    def _first_owner(self, pieces_of: Reading, spelled: str) -> Entity | None:
        return next(filter(None, map(self._owners.get, pieces_of(spelled))), None)

    def find(self, text: str, layers: int = LAYERS) -> Iterator[Hit]:
        """In no order, and overlapping."""
        for start, end, pieces_of in _candidates(text) if self._owners else ():
            if owner := self._owner(pieces_of, text[start:end]):
                yield Hit(owner, "partial", start, end)
        for view in (unescaped(text), decoded(text)) if layers else ():
            for hit in self.find(view.text, layers - 1) if view.changed else ():
                yield Hit(hit.entity, "encoded", *view.span(hit.start, hit.end))


def _runs(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def _slips(number: str) -> list[str]:
    """A short number and all that lack one of its digits. A long one keeps a run, whichever digit slips."""
    if not _RUN < len(number) <= 2 * _RUN:
        return []
    return [number, *(number[:place] + number[place + 1 :] for place in range(len(number)))]


def _pieces(entity: Entity) -> Iterator[Piece]:
    value, kind = entity.value, entity.type
    if kind.startswith("date"):
        for year, month, day in dates.readings(value):
            yield from (("end", part) for part in (str(year), f"{month:02}{day:02}", f"{day:02}{month:02}"))
        return
    number = codes.digits(folded := fold(value))
    yield from (("digits", run) for run in _runs(number, _RUN))
    if kind in codes.CODES or kind == "credential":
        yield from (("end", number[-length:]) for length in (2, 3, _RUN))
        yield from (("slip", slip) for slip in _slips(number) if len(slip) > _RUN)
        body = fold(re.sub(r"^[A-Za-z]+[-_]", "", value))
        yield from (("code", run) for run in _runs(body, _RUN) if not run.isdigit())
    if kind in _PEOPLE:
        names = [word for word in words(value) if word.isalpha() and not _NO_NAME.fullmatch(word)]
        yield from (("word", name) for name in names if len(name) > 1 and name not in lexicon.PARTICLES)
        yield from (("stem", name[:_STEM]) for name in names if len(name) >= _STEM)
        if len(names) > 1:
            yield from (("initials", "".join(n[0] for n in some)) for some in (names, (names[0], names[-1])))
    elif kind not in codes.CODES and kind not in TRAITS and kind != "amount":
        yield from _words_of_a_thing(entity)
    if is_unspaced(folded) and kind not in TRAITS:
        yield from (("word", fold(pair)) for pair in _runs(value.replace(" ", ""), 2))


def _words_of_a_thing(entity: Entity) -> Iterator[Piece]:
    """`Halvorsen` of a firm, a street or a file, but not `Logistics`, `Road` or `csv`."""
    for place, word in enumerate(words(_SUFFIX.sub("", entity.value))):
        if len(word) < 3 or not word.isalpha() or _NO_NAME.fullmatch(word):
            continue
        if not lexicon.is_common(word):
            yield "word", word
            yield "stem", word[:_STEM]
        elif lexicon.is_proper(word) or (place == 0 and entity.type == "organisation"):
            yield "capitalised", word


def _candidates(text: str) -> Iterator[tuple[int, int, Reading]]:
    for found in _TOKEN.finditer(text):
        if is_unspaced(found[0]):
            yield from ((place, place + 2, _as_word) for place in range(found.start(), found.end() - 1))
        elif not found[0].isdigit():
            yield *found.span(), _as_word
    for found in chain(_NUMBER.finditer(text), _GROUP.finditer(text)):
        yield *found.span(), _as_number
    for found in _LAST_DIGITS.finditer(text):
        yield *found.span(1), _as_last_digits
    for found in _INITIALS.finditer(text):
        yield *found.span(), _as_initials


def _as_last_digits(spelled: str) -> list[Piece]:
    return [("end", fold(spelled))]


def _as_initials(spelled: str) -> list[Piece]:
    return [("initials", fold(spelled))] if spelled.isupper() else []


def _as_number(spelled: str) -> Iterator[Piece]:
    if len(number := fold(spelled)) == _RUN:
        yield "end", number
    if not _PLAIN_NUMBER.fullmatch(number):
        yield from (("digits", run) for run in _runs(number, _RUN))
        yield from (("slip", slip) for slip in _slips(number))


def _as_word(token: str) -> Iterator[Piece]:
    folded = fold(token)
    for word in (folded, *words(token)):
        yield "word", word
        if not token.islower():
            yield "capitalised", word
    if not token[0].islower() or not lexicon.is_common(folded):
        yield "word", folded.removesuffix("s")
    if not lexicon.is_common(folded):
        yield from (("stem", run) for run in _runs(folded, _STEM))
        yield from (("code", run) for run in _runs(folded, _RUN))
