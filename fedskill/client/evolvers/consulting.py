"""One structured question of an evolver's to a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from fedskill.client.context import EvolverContext
from fedskill.client.patching import SkillPatch, within
from fedskill.common import prompts
from fedskill.llm import Model, ask

Form = TypeVar("Form", bound=BaseModel)
Value = TypeVar("Value")


@dataclass(frozen=True)
class Question:
    """Its template holds the system prompt, a line `---`, and the user's."""

    evolver: str
    step: str
    turns: int = 2
    temperature: float = 0.2

    def put(
        self,
        context: EvolverContext,
        model: Model,
        form: type[Form],
        accept: Callable[[Form], Value],
        **values: object,
    ) -> Value | None:
        """`None`, and a note in the report, if no reply was usable."""

        def parts(room: int) -> list[str]:
            template = f"client/evolvers/{self.evolver}/prompts/{self.step}.md"
            return prompts.render(template, room=room, notes=context.notes_skill, **values).split(
                "\n---\n", 1
            )

        system = parts(model.room)[0].strip()
        answer = ask(
            model,
            system,
            lambda room: parts(room)[1],
            form,
            accept,
            turns=self.turns,
            temperature=self.temperature,
        )
        if answer.value is None:
            context.notes.add(f"{self.evolver}: the model gave no usable reply to the step `{self.step}`.")
        return answer.value


def skills_in(form: SkillPatch, context: EvolverContext) -> list[str]:
    """Those that it changes, but for the private notes."""
    return [change.skill for change in form.changes if change.skill != context.notes_skill]


def confined(form: SkillPatch, skill: str, context: EvolverContext) -> SkillPatch:
    """The form with its changes in one skill, but for those to the private notes."""
    noted = [change for change in form.changes if change.skill == context.notes_skill]
    rest = within(SkillPatch(changes=[change for change in form.changes if change not in noted]), skill)
    return SkillPatch(summary=form.summary, changes=[*rest.changes, *noted])
