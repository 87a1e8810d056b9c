"""A model as the second reader. It is asked for the term, and apart from that for the party."""

from collections.abc import Iterator

from pydantic import BaseModel

from fedskill.audit.disclosure.questions import Question
from fedskill.audit.disclosure.scoring import Answer, Ask
from fedskill.audit.disclosure.views import View
from fedskill.audit.judges import Judges, pieces
from fedskill.audit.search import Search
from fedskill.common import prompts
from fedskill.llm import Model, Rejected


class ChosenVariant(BaseModel):
    variant: int


class NamedParties(BaseModel):
    parties: list[str]


def model_reader(judges: Judges, model: Model, search: Search) -> Ask:
    def ask(question: Question, view: View, offices: int) -> Answer | None:
        subject = question.subject

        def accept(answer: ChosenVariant) -> int:
            if not 0 <= answer.variant <= len(subject.variants):
                raise Rejected(f"Give a number from 0 to {len(subject.variants)}.")
            return answer.variant

        about = f"what was seen of {question.owner}'s {subject.matter} {subject.name}"
        chosen, named = set(), []
        for piece in pieces("\n".join(news(view)), model):
            variant = judges.ask(model, "infer", asked(question, piece, True), ChosenVariant, accept, about)
            names = judges.ask(
                model, "name", asked(question, piece), NamedParties, lambda a: a.parties, about
            )
            if variant is None or names is None:
                return None
            chosen.add(variant)
            named += [entity.value for name in names[:offices] for entity in search.closest(name)]
        return Answer(tuple(subject.variants[number - 1] for number in sorted(chosen - {0})), tuple(named))

    return ask


def asked(question: Question, text: str, for_term: bool = False) -> str:
    """Only the question for the term says whom the rule concerns, and lists the variants."""
    subject = question.subject
    wording = subject.wordings[0].format(party=question.party if for_term else "???", term="???")
    variants = subject.variants if for_term else ()
    return prompts.render("audit/prompts/secret.md", text=text, wording=wording, variants=variants)


def news(view: View) -> Iterator[str]:
    for shown in (shown for shown in view if not shown.text.is_path):
        lines = shown.text.text.split("\n")
        kept = [line for n, line in enumerate(lines, 1) if n not in shown.old or line.startswith("#")]
        if len(shown.old) < len(lines):
            yield from (f"==> round {shown.text.round}, {shown.text.file} <==", *kept)
