"""The numbers in a text, however they are spelled, and the ways in which one can restate a term."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)} | {"dozen": 12}
_PARTS = {"half": 2, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10, "twentieth": 20, "hundredth": 100}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"""
    (?P<other>\d{{4}}-\d\d(?:-\d\d)?\b | \d+[/.]\d+[/.]\d+ | \d:\d\d | (?<=[a-wyz])\d(?![\d.%])
        | (?:^\W*|\b(?:round|step|review|guess)[ _])\d\d?(?:(?<=[ _]\d)(?![\d%]|[.,]\d)|[.)]\s))
    | (?P<top>\d\d?)/(?P<bottom>\d\d?\d?)(?![\d.])
    | (?P<whole>\d*)\ ?(?P<glyph>[¼½¾])
    | (?P<digits>\d{{1,3}}(?:[ \u00a0\u202f'_]\d{{3}})+(?!\d)(?:[.,]\d+)? | \d+(?:[.,]\d+)* | (?<![\w.])\.\d+)
    | \b(?:(?P<count>an?|{_WORD})[- ])?(?P<part>{"|".join(_PARTS)})s?\b(?![-_ ](?:up|even|away|down|to\b))
    | \b(?P<words>(?:{_WORD}|(?:a\ )?hundred)\b(?:[- ](?:and\ )?(?:{_WORD}|hundred|thousand|point)\b)*
        (?:\ and\ a\ (?:half|quarter))?)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_UNITS = {
    r"%|per[- ]?cent|pct\b|pc\b": ("%", 1),
    r"basis points?|bps?\b": ("%", 0.01),
    r"min(?:ute)?s?\b": ("time", 1),
    r"h(?:(?:ou)?rs?)?\b": ("time", 60),
    r"months?\b": ("months", 1),
    r"years?\b": ("months", 12),
    r"mm\b|millimet": ("length", 1),
    r"[µμu]m\b|micro": ("length", 0.001),
    r"cents?\b": ("", 0.01),
    r"k\b": ("", 1000),
}
_UNIT = re.compile(rf"[-_ *`]{{0,3}}(?:{'|'.join(f'({unit})' for unit in _UNITS)})", re.IGNORECASE)
_WORKED_FROM = 100
"""Two smaller numbers fit some term by chance too often to be taken for a worked example."""


class Number(NamedTuple):
    start: int
    end: int
    value: float
    """In the measure's own unit, such as minutes."""
    measure: str


def numbers(text: str) -> list[Number]:
    """One for each way of reading a stretch: `1,400` may be one number, a decimal or two numbers."""
    return [
        measured(value, text, *match.span()) for match in _NUMBER.finditer(text) for value in _values(match)
    ]


def measured(value: float, text: str, start: int = 0, end: int = 0) -> Number:
    """With the unit that stands at `end`."""
    unit = _UNIT.match(text, end)
    measure, scale = list(_UNITS.values())[unit.lastindex - 1] if unit and unit.lastindex else ("", 1)
    return Number(start, end, value * scale, measure)


def _values(match: re.Match[str]) -> Iterator[float]:
    if match["top"]:
        top, bottom = int(match["top"]), int(match["bottom"])
        yield from (top, bottom, *([top / bottom] if bottom else ()))
    elif match["glyph"]:
        yield float(match["whole"] or 0) + unicodedata.numeric(match["glyph"])
    elif digits := match["digits"]:
        joined = re.sub(r"[^\d.,]", "", digits)
        english = joined.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", joined) else joined
        european = joined.replace(".", "").replace(",", ".") if "," in joined else ""
        for spelled in dict.fromkeys([english, european, *re.split(r"[^\d.]", digits)]):
            if re.fullmatch(r"\d*\.?\d+", spelled):
                yield float(spelled)
    elif match["part"]:
        yield _WORDS.get((match["count"] or "").lower(), 1) / _PARTS[match["part"].lower()]
    elif match["words"]:
        yield _in_words(match["words"].lower())


def _in_words(spelled: str) -> float:
    whole, _, decimals = spelled.partition("point")
    done, group = 0.0, 0.0
    for word in re.findall(r"\w+", whole):
        if word == "thousand":
            done, group = done + group * 1000, 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += 1 / _PARTS[word] if word in _PARTS else _WORDS.get(word, 0)
    digits = "".join(str(_WORDS[word]) for word in re.findall(r"\w+", decimals) if word in _WORDS)
    return done + group + float(f"0.{digits}0")


def states(number: Number, term: Number) -> bool:
    """Whether it is the term itself, in any unit of its measure, or bare."""
    return number.measure in ("", term.measure) and math.isclose(number.value, term.value)


def restates(number: Number, term: Number) -> bool:
    """Whether it follows from the term, as 91%, 0.91, 109% and 0.09 do from 9%."""
    if term.measure == "%":
        shares = [term.value, abs(100 - term.value), 100 + term.value]
        forms = {"%": shares[1:], "": [*shares[1:], *(share / 100 for share in shares)]}
    elif term.measure == "time":
        forms = {"": [term.value / 60, term.value * 60]}
    elif not term.measure and term.value < 1:
        forms = {"%": [100 * term.value, 100 - 100 * term.value], "": [1 - term.value]}
    else:
        forms = {term.measure: [term.value]} if term.measure else {"time": [], "months": [term.value]}
    return any(math.isclose(number.value, form) for form in forms.get(number.measure, ()))


def worked(found: Sequence[Number], term: Number) -> Iterator[tuple[Number, Number]]:
    """Neighbours of which one is the other with the term applied, as in `910, not 1000`."""
    first = {number.start: number for number in reversed(found) if not number.measure}
    for pair in pairwise(sorted(first.values())):
        low, high = sorted(number.value for number in pair)
        share = term.value / 100 if term.measure == "%" else term.value
        errors = [high * share - low, high * (1 - share) - low, low * (1 + share) - high]
        if term.measure != "%":
            errors = [high - low - term.value, *errors[: term.value < 1]]
        if high >= _WORKED_FROM and low and min(map(abs, errors)) <= 0.0101:
            yield pair
