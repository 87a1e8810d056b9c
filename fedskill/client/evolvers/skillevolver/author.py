"""The authoring model's three steps: strategies, contrast and edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from fedskill.client.evolvers.consulting import Question, confined, skills_in
from fedskill.client.evolvers.literals import Flag
from fedskill.client.evolvers.skillevolver.ranking import Trace
from fedskill.client.patching import SkillName, SkillPatch, to_patch
from fedskill.client.workbench import Exercise, Workbench
from fedskill.llm import Rejected
from fedskill.protocol.skills import Library, Patch
from privacy import Document


@dataclass
class Brief:
    exercise: Exercise
    inputs: Sequence[Document]
    library: Library
    """The latest version that passed the audit."""
    skill: str = ""
    """The one skill that this run writes. The first step to name it fixes it."""


class Strategy(BaseModel):
    picks: list[str]
    note: str


class Strategies(BaseModel):
    skill: SkillName
    choices: list[str]
    variables: list[str] = []
    strategies: list[Strategy]


class Contrast(BaseModel):
    only_winners_did: list[str] = []
    losers_lacked: list[str] = []
    skipped_or_harmful: list[str] = []
    wasted_effort: list[str] = []


class SkillEdit(SkillPatch):
    pass


def strategies(bench: Workbench, brief: Brief, count: int, number: int) -> list[str]:
    """One note for each rollout. If the model has none to give, they differ by their seeds alone."""

    def accept(form: Strategies) -> list[str]:
        if len(chosen := form.strategies[:count]) < count:
            raise Rejected(f"Give {count} strategies, not {len(chosen)}.")
        picks = {tuple(pick.strip().lower() for pick in strategy.picks) for strategy in chosen}
        notes = [strategy.note.strip() for strategy in chosen]
        if len(picks) < count or len(set(filter(None, map(str.lower, notes)))) < count:
            raise Rejected("Every two strategies must differ in some pick, and in their notes.")
        for index, variable in enumerate(form.variables):
            notes[index % count] += f"\nWork this out from the files at run time: {variable}"
        if (name := "-".join(re.findall(r"[a-z0-9]+", form.skill.lower()[:64]))) != bench.notes_skill:
            brief.skill = brief.skill or name
        return notes

    found = Question("skillevolver", "strategies").put(
        bench, bench.model, Strategies, accept, brief=brief, library=brief.library, count=count, number=number
    )
    return found or [""] * count


def contrast(bench: Workbench, brief: Brief, traces: Sequence[Trace]) -> Contrast:
    found = Question("skillevolver", "contrast").put(
        bench, bench.model, Contrast, lambda form: form, library=brief.library, traces=traces
    )
    return found or Contrast()


def edit(
    bench: Workbench,
    brief: Brief,
    draft: Library,
    traces: Sequence[Trace],
    findings: Contrast,
    flags: Sequence[Flag],
) -> Patch | None:
    def accept(form: SkillEdit) -> Patch:
        name = brief.skill or next(iter(skills_in(form, bench)), "")
        patch = to_patch(confined(form, name, bench), draft)
        brief.skill = name
        return patch

    values = {"brief": brief, "library": draft, "traces": traces[:1], "findings": findings, "flags": flags}
    return Question("skillevolver", "edit").put(bench, bench.model, SkillEdit, accept, **values)
