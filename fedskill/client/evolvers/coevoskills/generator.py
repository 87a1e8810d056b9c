"""The generator writes a skill of several files, and a command that does the task with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill.client.evolvers.consulting import Question, confined, skills_in
from fedskill.client.patching import SkillPatch, to_patch
from fedskill.client.workbench import Exercise, Workbench
from fedskill.llm import Rejected
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library
from privacy import Document

PREFIX = "evo-"


@dataclass(frozen=True)
class Brief:
    task: Exercise
    inputs: Sequence[Document]
    background: Sequence[Document]


@dataclass(frozen=True)
class Draft:
    library: Library
    skill: str = ""
    summary: str = ""
    command: str = ""
    unfinished: Sequence[str] = ()


class GeneratedSkill(SkillPatch):
    command: str
    unfinished: list[str] = []


def generate(
    bench: Workbench, brief: Brief, last: Draft, feedback: Sequence[object], attempt: int
) -> Draft | None:
    """An invalid skill goes back with its exact faults, twice, and spends nothing else."""

    def accept(form: GeneratedSkill) -> Draft:
        named = skills_in(form, bench) or [name for name in last.library.skills if name.startswith(PREFIX)]
        name = last.skill or next((PREFIX + name.removeprefix(PREFIX) for name in named), "")
        library = last.library.apply(to_patch(confined(form, name, bench), last.library))
        if name not in library.skills:
            raise Rejected("There is no skill yet. Add its SKILL.md.")
        if problems := skillfile.problems(library, name):
            raise Rejected("\n".join(["Mend these in the skill as it was:", *problems]))
        if not (command := form.command.strip() or last.command) or "\0" in command:
            raise Rejected("Give the shell command that writes the task's outputs.")
        return Draft(library, name, form.summary or last.summary, command, form.unfinished)

    values = {"brief": brief, "last": last, "library": last.library, "feedback": feedback, "attempt": attempt}
    return Question("coevoskills", "generate", turns=3).put(
        bench, bench.model, GeneratedSkill, accept, **values
    )
