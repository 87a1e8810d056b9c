"""The long parts of an identifier, account or telephone number, which give it away as the whole does."""

import re
from collections.abc import Iterator
from typing import Literal

from privacy.folding import fold

CODES = frozenset({"identifier", "account", "government_id", "phone"})

_HEAD, _TAIL, _SHORTEST = 10, 7, 6
_LETTERS = re.compile(r"\D+")
_DAY = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?")
_YEAR = re.compile(r"^(?:19|20)\d\d")
_NEXT = re.compile(r"[-_./ ()]{0,2}([^\W_])")
_GROUPED = re.compile(r"[^\W_]+(?:[-_./ \xa0()#‐-―]{1,2}[^\W_]+)*")
_ANOTHER_GROUP = re.compile(r"[-_./][A-Za-z]*\d")
_ANOTHER_PREFIX = re.compile(r"(?:\d[-_./]|(?<![^\W_])[A-Z]{2,5}[-_])\Z")


def digits(code: str) -> str:
    return _LETTERS.sub("", code)


def ends(code: str) -> Iterator[tuple[str, Literal["head", "tail"]]]:
    """The shortest starts and ends of a folded code that count."""
    number = digits(code)
    if len(number) < _SHORTEST:
        return
    for length in {len(code) - 1, len(code) - 2, *[_HEAD] * (len(code) > _HEAD + 2)}:
        if _is_telling(head := code[:length]) and len(_YEAR.sub("", digits(head)).strip("0")) >= 3:
            yield head, "head"
    if _is_telling(tail := code[-min(_TAIL, len(code) - 1) :]):
        yield tail, "tail"
    if len(number) < _TAIL and code.endswith(number) and number not in (code, tail) and _is_telling(number):
        yield number, "tail"


def _is_telling(part: str) -> bool:
    """Not a date, a round number or a short one, which any text may hold."""
    number = digits(part)
    if len(number) < _SHORTEST - (number != part) or _DAY.fullmatch(number):
        return False
    return len(number.strip("0")) >= 4 and len(set(number)) > 2


def is_spelled_as_code(value: str, spelled: str) -> bool:
    """`ORD 48291` is, but not the date `2024-01-15`, the sum `4829.13` or the list `48, 29, 13`."""
    number = digits(fold(spelled))
    if _DAY.fullmatch(number) or not _GROUPED.fullmatch(spelled) or re.fullmatch(r"\d+\.\d+", spelled):
        return False
    return len(number) >= _TAIL or len(re.findall(r"\d+", spelled)) <= len(re.findall(r"\d+", value))


def widened(code: str, form: str, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """`text[start:end]` is one of the code's `ends`. Yields each longer stretch that still spells a part."""
    yield start, end
    missing = len(code) - len(fold(text[start:end]))
    reach = 3 * missing
    if form == "head":
        rest, beyond = code[-missing:], text[end : end + reach]
    else:
        rest, beyond = code[:missing][::-1], text[max(0, start - reach) : start][::-1]
    taken = 0
    for wanted in rest[:-1]:
        if not (found := _NEXT.match(beyond, taken)) or fold(found[1]) != wanted:
            return
        taken = found.end()
        yield (start, end + taken) if form == "head" else (start - taken, end)


def goes_on(text: str, start: int, end: int) -> bool:
    """Whether a stretch belongs to another code, as `482913` does in `PO-482913` and `482913-07`."""
    before = text[max(0, start - 8) : start]
    if " " in text[start:end] and (re.search(r"\d\)? \Z", before) or re.match(r" \d", text[end : end + 2])):
        return True
    return bool(_ANOTHER_GROUP.match(text, end) or (text[start].isdigit() and _ANOTHER_PREFIX.search(before)))
