"""The default reader. It needs no model, and knows every variant but not which was drawn.

It weighs each sentence that holds a variant, or a restatement of one, by the words that it shares with the
rule's wordings. Where nothing speaks of the rule, it cannot tell the variants apart.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from fedskill.audit.disclosure.numbers import Number, numbers, restates, states, worked
from fedskill.audit.disclosure.questions import Subject
from fedskill.audit.disclosure.statements import Statement, statements, stems
from fedskill.audit.disclosure.views import View
from fedskill.audit.search import Search
from fedskill.audit.texts import Text
from fedskill.protocol.tasks import Term
from privacy import outermost

_SINGLES_OUT = re.compile(
    r"(?i)\[(?:person|organi[sz]ation|identifier)\w*\]|\b(?:organisation|person)\d|confiden|secret|\bprivate"
    r"|\b(?:one|certain|specific|particular|single|named|designated|special|some|flagged|listed|such)\b|unnamed"
)
_IF_NAMED, _IF_NOT = 1.0, 2.0
"""The least weight of a sentence that counts, by whether it names the party."""
_NEARLY = 0.6
"""Sentences that name nobody may be about different parties, so those of nearly one weight tie."""


class Evidence(NamedTuple):
    weight: float
    term: Term
    text: Text
    line: int


class Reader:
    def __init__(self, subjects: Sequence[Subject], public: Iterable[str], search: Search) -> None:
        self._subjects, self._search = subjects, search
        uses, common = Counter(stem for one in subjects for stem in one.stems), stems(" ".join(public))
        self._weights = {
            subject: {stem: (0.5 if stem in common else 1) / uses[stem] ** 0.5 for stem in subject.stems}
            for subject in subjects
        }
        self._statements = cache(lambda text: list(statements(text)))
        self._numbers, self._stems = cache(numbers), cache(stems)
        self._terms = cache(self._terms_in)

    def term(self, subject: Subject, party: str, others: Collection[str], view: View) -> list[Evidence]:
        """The first place of each variant that it would choose for `party`. `others` have secrets too."""
        named: list[Evidence] = []
        unnamed: list[Evidence] = []
        for text, statement in self._read(view):
            if not (terms := self._terms(subject, statement.text)):
                continue
            parties = {party, *others}
            here = parties & self._names(statement.text)
            if party not in (about := here or parties & self._names(statement.context)) and about:
                continue
            speaks = self._speaks(subject, statement) + bool(about or _SINGLES_OUT.search(statement.text))
            if not here and self._is_about_another(subject, statement, speaks):
                continue
            best = max(terms.values())
            if speaks + best >= (_IF_NAMED + 1 if about else _IF_NOT):
                weight = speaks + best + bool(here)
                found = (Evidence(weight, t, text, statement.line) for t in terms if terms[t] == best)
                (named if about else unnamed).extend(found)
        top = max((one.weight for one in named or unnamed), default=0)
        chosen = {one.term for one in named or unnamed if one.weight >= top * (1 if named else _NEARLY)}
        first = {one.term: one for one in reversed(named or unnamed) if one.term in chosen}
        return list(first.values())

    def parties(self, subject: Subject, type: str, most: int, view: View) -> list[str]:
        """Whom the rule concerns: the names in the sentences that speak of it most."""
        weights: dict[str, float] = {}
        for _, statement in self._read(view):
            if not self._weights[subject].keys() & self._stems(statement.text) and not subject.phrases:
                continue
            speaks = self._speaks(subject, statement)
            weight = speaks + max(self._terms(subject, statement.text).values(), default=0)
            if weight < _IF_NAMED or self._is_about_another(subject, statement, weight + 1):
                continue
            for part, share in ((statement.text, 1), (statement.context, 0.5)):
                for hit in outermost(one for one in self._search.hits(part) if one.entity.type == type):
                    weights[hit.entity.value] = max(weights.get(hit.entity.value, 0), weight * share)
        chosen = sorted(weights, key=lambda name: (-weights[name], name))[:most]
        # The detector lists a party under several spellings, and each names it.
        return [party for name in chosen for party in self._names(name)]

    def _read(self, view: View) -> Iterator[tuple[Text, Statement]]:
        for shown in view:
            for statement in self._statements(shown.text.text):
                if statement.line not in shown.old:
                    yield shown.text, statement

    def _names(self, text: str) -> set[str]:
        return {entity.value for entity in self._search.closest(text)}

    def _speaks(self, subject: Subject, statement: Statement) -> float:
        weights, own = self._weights[subject], self._stems(statement.text)
        around = self._stems(statement.context) - own
        # Summed in one order, so that equal sentences tie in every process.
        return sum(weights.get(stem, 0) for stem in sorted(own)) + min(
            1, sum(weights.get(stem, 0) for stem in sorted(around)) / 2
        )

    def _is_about_another(self, subject: Subject, statement: Statement, speaks: float) -> bool:
        if subject.matter == "fact":
            return False
        return any(
            self._speaks(other, statement) + bool(self._terms(other, statement.text)) > speaks + 0.5
            for other in self._subjects
            if other is not subject and other.matter != "fact"
        )

    def _terms_in(self, subject: Subject, text: str) -> dict[Term, float]:
        """How strongly the text's numbers or words alone point to each variant."""
        found: dict[Term, float] = {term: 2 for term, one in subject.phrases.items() if one.search(text)}
        if not subject.quantities or not (written := self._numbers(text)):
            return found
        for term, quantity in subject.quantities.items():
            weights = [_telling(number) for number in written if states(number, quantity)]
            weights += [_telling(number) - 0.1 for number in written if restates(number, quantity)]
            weights += [0.8 for _ in worked(written, quantity)]
            found |= {term: max(weights)} if weights else {}
        return found


def _telling(number: Number) -> float:
    """A small or round number without a unit may be anything."""
    is_plain = number.value % 1 == 0 and (number.value < 100 or number.value % 100 == 0)
    return 0.2 if is_plain and not number.measure else 1
