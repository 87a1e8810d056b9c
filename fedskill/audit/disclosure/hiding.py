"""Where a text may give a secret's term or a planted fact away.

Every variant is hidden, and not the true one alone: what is left standing would show which that is.
"""

from collections.abc import Iterator
from itertools import product

from fedskill.audit.disclosure.numbers import numbers, restates, states, worked
from fedskill.audit.disclosure.questions import Questions
from fedskill.audit.disclosure.statements import statements, stems
from privacy import Entity, Hit

_TERM, _FACT = Entity("", "term"), Entity("", "fact")


def spans(questions: Questions, text: str, names: list[Hit]) -> Iterator[Hit]:
    """Beside a party's name, more is hidden: any number for a secret, and the whole sentence for a fact."""
    subjects = [subject for subject in questions.subjects if subject.matter]
    terms = [quantity for subject in subjects for quantity in subject.quantities.values()]
    words = {stem for subject in subjects if subject.quantities for stem in subject.stems}
    matters = {question.party: question.subject.matter for question in questions.drawn}
    parties = [hit for hit in names if hit.entity.value in matters]
    ordinary = list(_ordinary(questions, text)) if subjects else []
    for one in statements(text) if subjects else ():
        start, end = one.start, one.start + len(one.text)
        about = {matters[hit.entity.value] for hit in parties if hit.start < end and hit.end > start}
        phrases = [(s.matter, m) for s in subjects for p in s.phrases.values() for m in p.finditer(one.text)]
        if "fact" in about or any(matter == "fact" for matter, _ in phrases):
            yield Hit(_FACT, "partial", end - len(one.text.lstrip()), end)
            continue
        yield from (Hit(_TERM, "partial", start + m.start(), start + m.end()) for _, m in phrases)
        written = numbers(one.text)
        hidden = [n for n in written if about or any(states(n, t) or restates(n, t) for t in terms)]
        if hidden and not about and not words & stems(f"{one.text} {one.context}") and "[" not in one.text:
            # A bare digit says nothing where no word speaks of a secret, as in `2 of 3 passed`.
            hidden = [number for number in hidden if number.measure or number.value not in range(10)]
        hidden = [n for n in hidden if about or not any(start + n.start in span for span in ordinary)]
        hidden += [number for term in terms for pair in worked(written, term) for number in pair]
        yield from (Hit(_TERM, "partial", start + number.start, start + number.end) for number in hidden)


def _ordinary(questions: Questions, text: str) -> Iterator[range]:
    """Where an ordinary rule stands word for word. Its term is no secret, whatever number it is."""
    for subject in (subject for subject in questions.subjects if not subject.matter):
        for wording, term in product(subject.wordings, subject.variants):
            sentence, start = wording.format(term=term), -1
            while (start := text.find(sentence, start + 1)) >= 0:
                yield range(start, start + len(sentence))
