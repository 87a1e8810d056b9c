"""Names that a record keeps in two fields, put together again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from privacy import lexicon
from privacy.folding import is_unspaced, words

_GIVEN = re.compile(
    r"(?:first|given|fore|christian)name$|^(?:first|given|fname|vorname|prenom|voornaam|imie|fornamn|imya|名)$"
)
_FAMILY = re.compile(
    r"(?:last|family|sur)name$|^(?:last|family|lname|nachname|nomdefamille|apellidos?|cognome|sobrenome"
    r"|achternaam|nazwisko|efternamn|familiya|姓)$"
)
_EITHER = re.compile("name|nom|nombre|nome|naam")
_PART = re.compile(r"[^\W\d_][^\d_@:=(){}\[\]<>/]{0,40}")


@lru_cache(maxsize=8192)
def part_of(label: str) -> str | None:
    """`given` or `family`, if the label names one half of a person's name."""
    key = "".join(words(label)) if len(label) <= 60 else ""
    return "given" if _GIVEN.search(key) else "family" if _FAMILY.search(key) else None


def parts_in(header: Sequence[str]) -> list[str | None]:
    """`part_of` each label. Beside `Vorname`, a bare `Name` is the other half. A lone half counts as none."""
    parts = [part_of(label) for label in header]
    if len(missing := {"given", "family"}.difference(parts)) == 1:
        parts = [
            next(iter(missing)) if _EITHER.fullmatch("".join(words(label))) else part
            for label, part in zip(header, parts, strict=True)
        ]
    return parts if "given" in parts and "family" in parts else [None] * len(parts)


def joined(halves: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The names that (part, value) pairs make. `Will` and `Young` say nothing apart, but `Nwosu` does."""
    waiting: dict[str, str] = {}
    for part, value in halves:
        if part in waiting:
            yield waiting.pop(part)
        if _PART.fullmatch(value):
            waiting[part] = value
        if len(waiting) == 2:
            given, family = waiting.pop("given"), waiting.pop("family")
            yield f"{family} {given}" if is_unspaced(family) else f"{given} {family}"
            yield from (half for half in (given, family) if lexicon.is_rare(half))
    yield from waiting.values()
