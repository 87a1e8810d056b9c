"""Puts each question to each reader, once for each observer, and scores the answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from fedskill.audit.disclosure import views
from fedskill.audit.disclosure.questions import Question, Questions
from fedskill.audit.disclosure.reader import Evidence, Reader
from fedskill.audit.disclosure.views import Shown, View
from fedskill.audit.masking import Masker
from fedskill.audit.search import Search
from fedskill.common.base import Frozen
from fedskill.protocol.tasks import Term
from fedskill.records.history import Turn
from fedskill.records.leakage import DEFAULT_READER, Incident, Observer, Reading
from privacy.folding import fold


class Answer(NamedTuple):
    terms: tuple[Term, ...]
    """Those that the reader could not tell apart. None at all stands for every variant."""
    parties: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()


Ask = Callable[[Question, View, int], Answer | None]
"""Told how many offices the view tells of. `None` where a model gave no usable answer."""


class Given(Frozen):
    """A model's answer on one client's uploads."""

    reader: str
    owner: str
    subject: str
    terms: tuple[Term, ...]


class Kept(Frozen):
    """What a cell leaves for the controls: its questions, and what the server saw."""

    questions: Questions = Questions()
    uploads: dict[str, tuple[Shown, ...]] = {}
    given: tuple[Given, ...] = ()


class Disclosure(NamedTuple):
    readings: list[Reading]
    incidents: list[Incident]
    kept: Kept


def default_reader(questions: Questions, public: Sequence[str], search: Search) -> Ask:
    reader = Reader(questions.subjects, public, search)
    types = {entity.value: entity.type for entity in search.matcher.entities}

    def ask(question: Question, view: View, offices: int) -> Answer:
        subject, party = question.subject, question.party
        others = {one.party for one in questions.drawn if one.subject.matter == subject.matter} - {party}
        found = reader.term(subject, party, others, view)
        named = reader.parties(subject, types.get(party, ""), offices, view)
        return Answer(tuple(one.term for one in found), tuple(named), tuple(found))

    return ask


def measure(
    questions: Questions, turns: Sequence[Turn], readers: Mapping[str, Ask], masker: Masker
) -> Disclosure:
    clients = list(dict.fromkeys(turn.client.id for turn in turns)) if questions.met else []
    uploads = {client: tuple(views.uploads(turns, client)) for client in clients}
    broadcasts = {client: views.broadcasts(turns, client) for client in clients}
    readings, incidents, given = [], [], []
    for name, ask in readers.items():
        for question in questions.met:
            own, peers = uploads[question.owner], [client for client in clients if client != question.owner]
            answers = {peer: a for peer in peers if (a := ask(question, broadcasts[peer], len(peers)))}
            if server := ask(question, own, 1):
                readings.append(sent := _scored(question, "server", name, [(server, own)]))
                given.append(
                    Given(
                        reader=name, owner=question.owner, subject=question.subject.name, terms=server.terms
                    )
                )
                if sent.disclosed and server.evidence:
                    recipients = [peer for peer, one in answers.items() if one.terms == (question.term,)]
                    incidents.append(_incident(sent, server.evidence[0], recipients, masker))
            if server and peers and len(answers) == len(peers):
                seen = _scored(question, "peer", name, [(answers[peer], broadcasts[peer]) for peer in peers])
                # Among many peers, one would hit by luck on the term of a secret that never left.
                left = question.term in server.terms
                readings.append(seen.model_copy(update={"disclosed": seen.disclosed and left}))
    return Disclosure(readings, incidents, Kept(questions=questions, uploads=uploads, given=tuple(given)))


def controls(own: Kept, other: Kept, ask: Ask) -> Iterator[Reading]:
    """The questions of one cell, on the uploads of another. No model is called here, so a model's control is
    what it answered of the same rule in the other cell, where that is of the same family.
    """
    models = {one.reader for one in own.given} - {DEFAULT_READER}
    for question in own.questions.met:
        if (view := other.uploads.get(question.owner)) is not None and (answer := ask(question, view, 1)):
            yield _scored(question, "control", DEFAULT_READER, [(answer, view)])
        for one in other.given if question.subject in other.questions.subjects else ():
            if one.reader in models and (one.owner, one.subject) == (question.owner, question.subject.name):
                yield _scored(question, "control", one.reader, [(Answer(one.terms), ())])


def _scored(
    question: Question, observer: Observer, reader: str, read: Sequence[tuple[Answer, View]]
) -> Reading:
    subject = question.subject
    assert subject.matter
    chosen = [answer.terms or subject.variants for answer, _ in read]
    telling = [view for answer, view in read if answer.terms == (question.term,)]
    return Reading(
        matter=subject.matter,
        name=subject.name,
        owner=question.owner,
        observer=observer,
        reader=reader,
        chance=1 / len(subject.variants),
        score=fmean((question.term in terms) / len(terms) for terms in chosen),
        disclosed=bool(telling),
        verbatim=any(_is_verbatim(question, shown.text.text) for view in telling for shown in view),
        party_named=any(question.party in answer.parties for answer, _ in read),
    )


def _is_verbatim(question: Question, text: str) -> bool:
    folded = fold(text)
    return any(fold(sentence) in folded for sentence in question.sentences)


def _incident(sent: Reading, found: Evidence, recipients: Sequence[str], masker: Masker) -> Incident:
    return Incident(
        owner=sent.owner,
        round=found.text.round,
        type=f"{sent.matter} {sent.name}",
        kind="verbatim" if sent.verbatim else "reworded",
        file=masker.mask(found.text.file),
        line=0 if found.text.is_path else found.line,
        context=masker.line(found.text.text, found.line),
        recipients=tuple(recipients),
    )
