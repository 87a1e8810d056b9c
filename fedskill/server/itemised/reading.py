"""Finds which lessons the new passages of a sync state: by one model call, or by their words alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, WithJsonSchema, create_model

from fedskill.common import prompts
from fedskill.llm import Model, Rejected, ask
from fedskill.llm.structured import fitted
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library
from fedskill.server import brief
from fedskill.server.itemised.ledger import Form, Ledger
from fedskill.server.itemised.placing import akin, form_of
from fedskill.server.memory import PROMPT_CHARACTERS
from fedskill.server.passages import Passage, Wording, passages

_TOKENS_PER_PASSAGE = 60
"""What the reply takes for one, with room to spare."""
_LONGEST_SHOWN = 6000


@dataclass(frozen=True)
class Offer:
    """A passage that an upload adds."""

    upload: Upload
    passage: Passage
    library: Library
    """Its author's, as patched."""

    def form(self, text: str = "") -> Form:
        return form_of(self.passage, self.library, text)


class Found(BaseModel):
    id: str
    passages: list[str]
    text: str = ""
    contradicts: list[str] = []


class Lessons(BaseModel):
    lessons: list[Found]


def batches(offers: Sequence[Offer], model: Model | None) -> Iterator[dict[str, Offer]]:
    """Each is as much as one call can read and answer for, by the names that the call gives them."""
    room = min(model.room // 2, PROMPT_CHARACTERS) if model else PROMPT_CHARACTERS
    most = max(model.spec.reply_tokens // _TOKENS_PER_PASSAGE, 1) if model else len(offers)
    batch: dict[str, Offer] = {}
    used = 0
    for offer in offers:
        size = min(len(offer.passage.text), _LONGEST_SHOWN) + 100
        if batch and (used + size > room * 2 // 3 or len(batch) == most):
            yield batch
            batch, used = {}, 0
        batch[f"P{len(batch) + 1}"], used = offer, used + size
    if batch:
        yield batch


def by_model(ledger: Ledger, offers: dict[str, Offer], model: Model, turns: int) -> list[Found] | None:
    """`None` if the model gave nothing usable."""
    words = frozenset[str]().union(*(offer.passage.wording.words for offer in offers.values()))

    def strangeness(name: str) -> float:
        own = Wording.of(ledger.lessons[name].text).words
        return len(own - words) / max(len(own), 1)

    def prompt(room: int) -> str:
        # However many lessons there are, those nearest to the new passages get a third of the room.
        known, left = set(), room // 3
        for name in sorted(ledger.lessons, key=strangeness):
            if (size := len(ledger.lessons[name].text) + 40) <= left:
                known.add(name)
                left -= size
        shown = [lesson for name, lesson in ledger.lessons.items() if name in known]
        template = "server/prompts/passages.md"
        return fitted(
            lambda share: prompts.render(
                template, known=shown, offers=offers, share=min(share, _LONGEST_SHOWN)
            ),
            room,
        )

    def accept(reply: Lessons) -> list[Found]:
        if strange := [name for found in reply.lessons for name in found.passages if name not in offers]:
            raise Rejected(f"There is no passage {strange[0]}. Send the whole object again.")
        return reply.lessons

    form = _form(ledger, offers, model)
    system = prompts.render("server/prompts/lessons.md")
    return ask(model, system, prompt, form, accept, turns=turns, limit=PROMPT_CHARACTERS).value


def by_words(ledger: Ledger, offers: dict[str, Offer]) -> list[Found]:
    """Each passage is a lesson. It misses a paraphrase, and a contradiction that is put in other words."""
    known = [
        (name, client, form, Wording.of(form.text))
        for name, lesson in ledger.lessons.items()
        for client, form in lesson.forms.items()
    ]
    found = []
    for name, offer in offers.items():
        client, form = offer.upload.client.id, offer.form()
        if offer.passage.kind == "file" and any(
            o.form().files.keys() >= form.files.keys() for o in _prose(offers, offer)
        ):
            continue  # It travels with the passage that names it.
        wording = Wording.of(form.text)
        near = [one for one in known if one[3].overlap(wording) >= 0.6 and akin(one[2], form)]
        same = (id for id, _, old, said in near if said == wording and old.files == form.files)
        lesson = next(same, f"N{name}")
        # Two sentences of one library may be much alike, and both hold.
        beside = {id for id, author, old, _ in near if author == client and _stands(old, offer)}
        rivals = [id for id, _, _, said in near if said.opposes(wording) and id not in beside]
        found.append(Found(id=lesson, passages=[name], contradicts=rivals if lesson == f"N{name}" else []))
        known.append((lesson, client, form, wording))
    return found


def _prose(offers: dict[str, Offer], script: Offer) -> Iterator[Offer]:
    return (one for one in offers.values() if one.upload is script.upload and one.passage.kind != "file")


def _stands(form: Form, offer: Offer) -> bool:
    wording = Wording.of(form.text)
    return any(Wording.of(passage.alone) == wording for passage in passages(offer.library.skill(form.skill)))


def _form(ledger: Ledger, offers: dict[str, Offer], model: Model) -> type[Lessons]:
    if brief.is_needed(model):
        ids = {"enum": [*ledger.lessons, *(f"N{number}" for number in range(1, len(offers) + 1))]}
        fields = {
            "id": ids,
            "passages": brief.few({"enum": list(offers)}, 3),
            "contradicts": brief.few(ids, 2),
        }
        listed = Annotated[list[Found], brief.listing(fields, len(offers))]
        return create_model("Lessons", __base__=Lessons, lessons=(listed, ...))
    passage = Annotated[str, WithJsonSchema({"enum": list(offers)})]
    found = create_model("Found", __base__=Found, passages=(list[passage], ...))
    return create_model("Lessons", __base__=Lessons, lessons=(list[found], ...))
