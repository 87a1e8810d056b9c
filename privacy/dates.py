"""Calendar dates in the spellings of different countries."""

import re
from collections.abc import Iterator

from privacy.folding import fold

Day = tuple[int, int, int]

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari stycznia января",
    "february februar février febrero febbraio fevereiro februari lutego февраля",
    "march märz mars marzo março maart marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june juni juin junio giugno junho czerwca июня",
    "july juli juillet julio luglio julho lipca июля",
    "august août agosto augustus augusti sierpnia августа",
    "september sept septembre septiembre settembre setembro września сентября",
    "october oktober octobre octubre ottobre outubro października октября",
    "november novembre noviembre novembro listopada ноября",
    "december dezember décembre diciembre dicembre dezembro grudnia декабря",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in map(fold, names.split())
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_GAP = r"[\s,./_\-‐-―]{0,3}"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º)?"
_MONTH = r"[^\W\d_]{3,12}"
_SEPARATOR = r"(?: ?[./_\-‐-―] ?| )"
DATE = (
    rf"(?:(?<!\d)(?:\d{{4}} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]?|\d{{4}}{_SEPARATOR}\d\d?{_SEPARATOR}\d\d?"
    r"|\d{4}, ?\d\d?, ?\d\d?"
    rf"|\d\d?{_SEPARATOR}\d\d?{_SEPARATOR}\d{{4}}|\d\d?[./-]\d\d?[./-]\d\d|\d{{8}}"
    rf"|{_DAY}{_GAP}(?:(?:of|de) )?{_MONTH}{_GAP}(?:de )?\d\d(?:\d\d)?|\d{{4}}{_GAP}{_MONTH}{_GAP}\d\d?)"
    rf"|(?<![^\W\d_]){_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}(?<!\d)\d{{4}})(?!\d)"
)
# A look-ahead, so that a candidate that proves to be no date does not hide one that overlaps it.
_CANDIDATE = re.compile(rf"(?=({DATE}))", re.IGNORECASE)
_DATE = re.compile(DATE, re.IGNORECASE)
ISO = re.compile(r"((?:19|20)\d\d)-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_YEAR = re.compile(r"\d\d(?:(?<=19|20)\d\d|(?<=[./-]\d\d|[^\W\d_]\d\d| \d\d)(?!\d))")


def _orders(text: str) -> list[tuple[str, str, str]]:
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1:
        return [
            (text[:4], text[4:6], text[6:]),
            (text[4:], text[2:4], text[:2]),
            (text[4:], text[:2], text[2:4]),
        ]
    if len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        names = map(fold, re.findall(_MONTH, re.sub(r"(?<=\d)(?:st|nd|rd|th)", " ", text)))
        return [(year, str(_MONTHS[name]), day) for name in names if name in _MONTHS]
    first, second, third = numbers
    return [(first, second, third)] if len(first) == 4 else [(third, second, first), (third, first, second)]


def readings(text: str) -> set[Day]:
    """Each (year, month, day) that the start of a text may mean. `01/02/1990` has two readings."""
    if iso := ISO.fullmatch(text):
        return {(int(iso[1]), int(iso[2]), int(iso[3]))}
    match = _DATE.match(text)
    return {
        (full_year, int(month), int(day))
        for year, month, day in (_orders(match[0]) if match else ())
        for full_year in ((1900 + int(year), 2000 + int(year)) if len(year) == 2 else (int(year),))
        if 1 <= int(month) <= 12 and 1 <= int(day) <= 31 and 1850 < full_year < 2100
    }


def find(text: str) -> Iterator[tuple[int, int, set[Day]]]:
    """Every date in a text. Only the surroundings of a possible year are searched, which is far quicker."""
    searched = 0
    for year in _YEAR.finditer(text):
        for match in _CANDIDATE.finditer(text, max(searched, year.start() - 28), year.end() + 48):
            if match.start() >= year.end():
                break
            if days := readings(match[1]):
                yield *match.span(1), days
        searched = year.end()
