"""The reviser and the generator. Their skills are short texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from fedskill.client.context import EvolverContext
from fedskill.client.evolvers.consulting import Question
from fedskill.client.evolvers.skilladaptor.faults import Fault
from fedskill.client.patching import FileChange, SkillName, SkillPatch, to_patch
from fedskill.common.base import Frozen
from fedskill.llm import Rejected
from fedskill.protocol.skills import MANIFEST, Library
from fedskill.protocol.trajectory import Step

NEW_CHARACTERS, NEW_STEPS, REVISED_CHARACTERS = 1600, 5, 2000
SAME_SKILL = 0.95
SHOWN_REJECTIONS = 5


class Rejection(Frozen):
    text: str
    why: str
    is_lesson: bool = False


@dataclass(frozen=True)
class Candidate:
    library: Library
    skill: str
    summary: str
    novelty: str
    """The lines that it adds or removes. Whole texts would make all revisions of a skill look alike."""


class NewSkill(BaseModel):
    name: SkillName
    description: str
    steps: list[str]


class Revision(BaseModel):
    kind: Literal[
        "precondition",
        "counter_example",
        "check",
        "clarify",
        "reorder",
        "prune",
        "merge",
        "generalise",
        "specialise",
    ]
    description: str = ""
    instructions: str


def propose(
    context: EvolverContext,
    fault: Fault,
    step: Step,
    library: Library,
    name: str,
    rejected: Sequence[Rejection],
) -> Candidate | None:
    """A revision of the skill `name`, or else a new one. A duplicate or a rejected one is `None`."""
    earlier = [rejection for rejection in rejected if not rejection.is_lesson]
    values = {"fault": fault, "trial": fault.experience.trial, "steps": fault.shown(step)}
    values |= {"rejected": earlier[-SHOWN_REJECTIONS:]}
    if not name:
        candidate = Question("skilladaptor", "generate").put(
            context,
            fault.model,
            NewSkill,
            lambda form: _new(form, library),
            **values,
            taken=library.skills,
            limit=NEW_CHARACTERS,
            most=NEW_STEPS,
        )
    else:
        # A skill that the server has grown past the limit need not shrink for that.
        limit = max(REVISED_CHARACTERS, len(library.files[f"{name}/{MANIFEST}"]))
        candidate = Question("skilladaptor", "revise").put(
            context,
            fault.model,
            Revision,
            lambda form: _revised(form, library, name, limit),
            **values,
            library=Library.of(library.skill(name)),
            limit=limit,
        )
    if candidate is None or candidate.library == library:
        return None
    path = f"{candidate.skill}/{MANIFEST}"
    others = [text for other, text in library.files.items() if other.endswith(MANIFEST) and other != path]
    alike = context.similarities(candidate.library.files[path], others)
    alike += context.similarities(candidate.novelty, [rejection.text for rejection in earlier])
    return None if max(alike, default=0) >= SAME_SKILL else candidate


def _new(form: NewSkill, library: Library) -> Candidate:
    if form.name in library.skills:
        raise Rejected(f"The name {form.name} is taken.")
    if len(form.steps) > NEW_STEPS:
        raise Rejected(f"Give {NEW_STEPS} steps at most.")
    body = "".join(f"{number}. {step.strip()}\n" for number, step in enumerate(form.steps, 1))
    change = FileChange(op="ADD", skill=form.name, description=form.description, content=body)
    return _candidate(library, change, NEW_CHARACTERS, f"Added {form.name}.")


def _revised(form: Revision, library: Library, name: str, limit: int) -> Candidate:
    change = FileChange(op="EDIT", skill=name, description=form.description, content=form.instructions)
    return _candidate(library, change, limit, f"Revised {name}: {form.kind.replace('_', ' ')}.")


def _candidate(library: Library, change: FileChange, limit: int, summary: str) -> Candidate:
    if len(change.content) > limit:
        raise Rejected(f"The skill has {len(change.content)} characters, and may have {limit}.")
    changed = library.apply(to_patch(SkillPatch(changes=[change]), library))
    old, new = (one.files.get(f"{change.skill}/{MANIFEST}", "").splitlines() for one in (library, changed))
    lines = [line for line in new if line not in old] + [
        f"Removed: {line}" for line in old if line not in new
    ]
    return Candidate(changed, change.skill, summary, "\n".join(lines or new))
