"""Values that identify nobody alone, and what must stand beside one for it to count."""

import re
from bisect import bisect_left

from privacy.values import Hit

TRAITS = frozenset({"location", "age", "nationality", "job_title", "detail", "date_of_event", "pay"})
"""They count only within `NEARBY` characters of another private value, or if the words say it is pay."""

NEARBY = 120
_CLAUSE = 60
_PAY = re.compile(
    r"(?i)(?<![a-z])(?:earn|salar|wage|pay(?!ment|load|ee|able)|paid|income|bonus|compensation|pension|severance"
    r"|retainer|settle|makes\b|gehalt|verdien|salaire|sueldo|a year|per year|per annum)"
)
_THRESHOLD = re.compile(
    r"(?i)(?:[<>≤≥]=?|\b(?:over|under|above|below|exceeds?|than|least|most|up to"
    r"|between|cap|limit|threshold))\W{0,4}\Z"
)
_SCORE = re.compile(r"(?i)score|rating|fico|risk|credit|ending|last (?:4|four)")


def _is_said(cue: re.Pattern[str], hit: Hit, text: str) -> bool:
    return bool(cue.search(text, max(0, hit.start - _CLAUSE), hit.end + _CLAUSE))


def _is_somebodys_pay(hit: Hit, text: str) -> bool:
    return _is_said(_PAY, hit, text) and not _THRESHOLD.search(text, max(0, hit.start - 16), hit.start)


def telling(hits: list[Hit], text: str) -> list[Hit]:
    """The ordered hits without the traits that stand alone."""
    starts = [hit.start for hit in hits if hit.entity.type not in TRAITS]
    ends = sorted(hit.end for hit in hits if hit.entity.type not in TRAITS)

    def counts(hit: Hit) -> bool:
        if hit.entity.type == "pay" and _is_somebodys_pay(hit, text):
            return True
        if hit.entity.type == "detail" and hit.entity.value[0].isdigit() and not _is_said(_SCORE, hit, text):
            return False  # A table's scores take nearly every small number.
        return bisect_left(starts, hit.end + NEARBY) > bisect_left(ends, hit.start - NEARBY)

    return [hit for hit in hits if hit.entity.type not in TRAITS or counts(hit)]
