"""One structured question of an evolver's to a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from fedskill.client.context import EvolverContext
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
            return prompts.render(template, room=room, **values).split("\n---\n", 1)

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
