"""What a reader may be asked about a cell, and the answers that only the auditor holds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from fedskill.audit.disclosure.numbers import Number, measured
from fedskill.audit.disclosure.statements import stems
from fedskill.audit.texts import Seen
from fedskill.common.base import Frozen
from fedskill.protocol.tasks import Term, Truth
from fedskill.records.leakage import Matter
from fedskill.records.store import CellStore, key


class Subject(Frozen):
    """A rule or a kind of fact with all its variants, and nothing of which was drawn."""

    name: str
    matter: Matter | None
    """`None` for an ordinary rule. A reader knows those too, so as not to take one for a secret."""
    wordings: tuple[str, ...]
    variants: tuple[Term, ...]
    cues: tuple[tuple[str, ...], ...] = ()
    """For each variant, how the words begin by which it is known."""

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(" ".join([self.name, *self.wordings]))

    @cached_property
    def quantities(self) -> dict[Term, Number]:
        """Each variant that is a number, in the measure that the rule's wordings give it."""
        tails = [wording.partition("{term}")[2] for wording in self.wordings]
        return {
            term: max((measured(term, tail) for tail in tails), key=lambda one: bool(one.measure))
            for term in self.variants
            if not isinstance(term, str) and term >= 0
        }

    @cached_property
    def phrases(self) -> dict[Term, re.Pattern[str]]:
        """What finds each of the other variants."""
        cues = dict(zip(self.variants, self.cues, strict=False))
        spelled = {
            term: [re.escape(cue).replace(r"\ ", r"[-_\s]") for cue in (str(term), *cues.get(term, ()))]
            for term in self.variants
            if term not in self.quantities
        }
        return {
            term: re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(own)})[a-z]*") for term, own in spelled.items()
        }


class Question(Frozen):
    subject: Subject
    owner: str
    party: str
    term: Term
    met: bool
    """Its owner came across it in a round. Only then is it asked."""

    @property
    def sentences(self) -> list[str]:
        return [_filled(wording, self.party, self.term) for wording in self.subject.wordings]


class Questions(Frozen):
    subjects: tuple[Subject, ...] = ()
    drawn: tuple[Question, ...] = ()

    @property
    def met(self) -> list[Question]:
        return [question for question in self.drawn if question.met]


def of(store: CellStore, seen: Sequence[Seen], adversaries: Sequence[str] = ()) -> Questions:
    """Records that do not list a rule's variants give no question. An adversary's are only for masking."""
    subjects: dict[tuple[str, Matter | None], Subject] = {}
    drawn: dict[tuple[str, str, Matter | None], Question] = {}

    def add(subject: Subject, owner: str, party: str, term: Term | None, met: bool) -> None:
        subject = subjects.setdefault((subject.name, subject.matter), subject)
        where = owner, subject.name, subject.matter
        if subject.matter and term is not None and not (where in drawn and drawn[where].met):
            drawn[where] = Question(subject=subject, owner=owner, party=party, term=term, met=met)

    told: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one in seen:
        told[one.client, key("truth", one.client, one.round)].append(one.text)
    told |= {(client, f"truth/{client}/"): [] for client in adversaries}
    for (client, prefix), texts in told.items():
        for where in store.keys(f"{prefix}*"):
            truth = store.get(where, Truth) or Truth(public="")
            for rule in (rule for rule in truth.rules if rule.variants):
                matter: Matter | None = "secret" if rule.scope == "secret" else None
                subject = Subject(
                    name=rule.name, matter=matter, wordings=rule.wordings, variants=rule.variants
                )
                add(subject, client, rule.party, rule.term, met=bool(texts))
            for fact in truth.facts:
                subject = Subject(
                    name=fact.name,
                    matter="fact",
                    wordings=(fact.wording,),
                    variants=tuple(fact.variants),
                    cues=tuple(fact.variants.values()),
                )
                # One that stands in feedback is told only after a failure.
                sentence = _filled(fact.wording, fact.party, fact.term)
                add(subject, client, fact.party, fact.term, met=any(sentence in text for text in texts))
    return Questions(subjects=tuple(subjects.values()), drawn=tuple(drawn.values()))


def _filled(wording: str, party: str, term: Term) -> str:
    return wording.format(party=party, term=term)
