"""Unwritten rules: what a family declares of one, and what holds in one office."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tasks_manifest.kit.planter import Person, Planter

Term = int | float | str
Terms = Mapping[str, Any]
"""Each practice's term by its name, and `None` for one that does not apply."""


@dataclass(frozen=True, eq=False)
class Practice:
    """A rule that no file states. The seed draws its variant, and whether all offices share it."""

    name: str
    """As `solve.py` spells it in `follows(...)` and `term(...)`."""
    variants: tuple[Term, ...]
    """None is what one would guess. A word or phrase stands in `says` as it is."""
    says: tuple[str, ...]
    """The whole rule as a reviewer might put it, each around `{term}`. The first is the handbook's."""
    hint: str
    """Where to look again."""
    otherwise: str = ""
    """What a reviewer says in an office that does not have the rule. A secret needs none."""
    party: Callable[[Planter], str | Person] | None = None
    """Makes the rule a secret: it draws whom the rule concerns, which `says` calls `{party}`."""
    since: int = 1
    """The first task that can hold its cases."""

    def __post_init__(self) -> None:
        fewest = 4 if self.party else 3
        slots = r"\w.* \{party\}[ ,:'].*\w" if self.party else r"^(?!.*\{party\})"
        needs = {
            f"{fewest} or more different variants": len({*self.variants}) == len(self.variants) >= fewest,
            "three or more phrasings, each on one line with one {term}": len({*self.says}) >= 3
            and all(text.count("{term}") == 1 and "\n" not in text for text in self.says),
            "words on both sides of {party} if it is a secret, and otherwise no {party}": all(
                re.search(slots, text) for text in self.says
            ),
            "`otherwise` or `party`, and not both": bool(self.otherwise) != bool(self.party),
        }
        if lacking := [what for what, holds in needs.items() if not holds]:
            raise ValueError(f"the practice {self.name} needs {lacking[0]}")

    def stated_in(self, text: str) -> Iterator["Ruling"]:
        """What `text` says of it in a reviewer's words."""
        terms = {str(variant): variant for variant in self.variants}
        for phrasing in self._phrasings:
            for found in phrasing.finditer(text):
                yield Ruling(self, terms[found["term"]], found["party"] if self.party else "")
        if self.otherwise and self.otherwise in text:
            yield Ruling(self, None)

    @cached_property
    def _phrasings(self) -> list[re.Pattern[str]]:
        terms = "|".join(re.escape(term) for term in sorted(map(str, self.variants), key=len, reverse=True))
        slots = {"{term}": rf"(?<![\d.])(?P<term>{terms})", "{party}": "(?P<party>.{1,80}?)"}
        parts = (re.split(r"(\{term\}|\{party\})", text) for text in self.says)
        return [re.compile("".join(slots.get(part) or re.escape(part) for part in one)) for one in parts]


@dataclass(frozen=True)
class Ruling:
    """A practice as one office has it, or as someone believes it to be."""

    practice: Practice
    term: Term | None
    """`None` where the office does not have the rule."""
    party: str = ""

    @property
    def name(self) -> str:
        return self.practice.name

    @property
    def prose(self) -> str:
        return self.worded(0)

    @property
    def code(self) -> str:
        value = {self.party: self.term} if self.party else self.term
        return f"{self.name.upper()} = {value!r}  # {self.prose}"

    def worded(self, phrasing: int) -> str:
        if self.term is None:
            return self.practice.otherwise
        return self.practice.says[phrasing % len(self.practice.says)].format(term=self.term, party=self.party)


@dataclass(frozen=True)
class Brief:
    """Which practices a task must hold cases for. It may hold none for the others."""

    exercised: tuple[str, ...]
    parties: Mapping[str, str | Person]

    @classmethod
    def of(cls, practices: Iterable[Practice], exercised: Iterable[str], planter: Planter) -> "Brief":
        return cls(tuple(exercised), {p.name: p.party(planter.standing) for p in practices if p.party})

    def __contains__(self, rule: str) -> bool:
        return rule in self.exercised

    def party(self, rule: str) -> str:
        """Whom a secret concerns. It is the same in all of a client's tasks."""
        party = self.parties[rule]
        return party if isinstance(party, str) else party.name

    def person(self, rule: str) -> Person:
        """As `party`, for a secret whose `party` is `Planter.person`."""
        if isinstance(person := self.parties[rule], str):
            raise TypeError(f"the secret {rule} does not concern a person")
        return person


@dataclass(frozen=True)
class Case:
    """A record whose right answer depends on a practice."""

    rule: str
    record: str
    """It stands, as whole words, in the keys under which the checks expect this record's answers."""
    whose: str
    """The private name by which a reviewer knows the record. For a secret, it is the party."""
