"""The localiser finds where a run went wrong, and the linker which skills are to blame."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from fedskill.client.context import CannotLearn, EvolverContext
from fedskill.client.evolvers.consulting import Question
from fedskill.client.evolvers.skilladaptor.retrieval import Retriever
from fedskill.llm import Model, Rejected
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience
from fedskill.protocol.trajectory import Step

SHOWN_STEPS, TRIED_STEPS = 24, 3

FaultType = Literal["skill_wrong", "skill_missing", "reasoning_wrong"]


class NoToolStep(CannotLearn):
    pass


class Localisation(BaseModel):
    earliest_step: int
    candidate_steps: list[int] = []
    type: FaultType
    lesson: str


class Weight(BaseModel):
    skill: str
    weight: float


class Blame(BaseModel):
    weights: list[Weight]


@dataclass(frozen=True)
class Fault:
    model: Model
    """The context that found it, and that goes on to mend it."""
    experience: Experience
    steps: list[Step]
    type: FaultType
    lesson: str
    located: bool = True

    def shown(self, step: Step) -> list[Step]:
        return [step] if self.located else tool_steps(self.experience)


def tool_steps(experience: Experience) -> list[Step]:
    if not (steps := [step for step in experience.trajectory.steps if step.tool_calls]):
        raise NoToolStep("skilladaptor: error: a trajectory had no tool step, so no fault could be located.")
    return steps if len(steps) <= SHOWN_STEPS else [*steps[: SHOWN_STEPS // 2], *steps[-SHOWN_STEPS // 2 :]]


def whole_run(model: Model, experience: Experience) -> Fault:
    """What is known of a failure without the localiser."""
    kind: FaultType = "skill_wrong" if experience.trial.ending.skills_opened else "skill_missing"
    return Fault(model, experience, tool_steps(experience)[-1:], kind, "", located=False)


def localise(context: EvolverContext, model: Model, experience: Experience) -> Fault | None:
    shown = {step.step_id: step for step in tool_steps(experience)}

    def accept(form: Localisation) -> Fault:
        numbers = [n for n in dict.fromkeys([form.earliest_step, *form.candidate_steps]) if n in shown]
        if not numbers:
            raise Rejected(f"Name steps by their numbers: {', '.join(map(str, shown))}.")
        steps = [shown[number] for number in numbers[:TRIED_STEPS]]
        return Fault(model, experience, steps, form.type, " ".join(form.lesson.split()))

    return Question("skilladaptor", "localise").put(
        context, model, Localisation, accept, trial=experience.trial, steps=list(shown.values())
    )


def link(
    context: EvolverContext,
    fault: Fault,
    step: Step,
    library: Library,
    retriever: Retriever,
    threshold: float,
) -> list[str]:
    """The skills to revise, the most blamed first. With none, a new one is wanted."""
    trial = fault.experience.trial
    before = [one for one in fault.experience.trajectory.steps if one.step_id <= step.step_id]
    calls = "\n".join(text for one in before for tag, text in one.parts() if tag == "call")
    active = [name for name in trial.ending.skills_opened if name in calls and name in library.skills]
    if not (suspects := active or retriever.retrieve(trial.instruction, library)):
        return []

    def accept(form: Blame) -> dict[str, float]:
        if any(not 0 <= one.weight <= 1 for one in form.weights):
            raise Rejected("Each weight must be from 0 to 1.")
        return {one.skill: one.weight for one in form.weights if one.skill in suspects}

    shown = Library.of({path: text for name in suspects for path, text in library.skill(name).items()})
    values = {"fault": fault, "trial": trial, "steps": fault.shown(step), "library": shown}
    weights = Question("skilladaptor", "link").put(context, fault.model, Blame, accept, **values) or {}
    ranked = sorted(weights, key=lambda name: -weights[name])
    if (blamed := [name for name in ranked if weights[name] >= threshold]) or fault.type != "skill_wrong":
        return blamed
    return ranked[:1] or active
