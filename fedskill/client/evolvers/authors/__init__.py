"""The baselines of the frozen protocol: a model reads a task and writes a skill, with no attempt at it."""

from dataclasses import dataclass
from pathlib import Path

from fedskill.client.evolvers.consulting import Question
from fedskill.client.patching import SkillPatch, to_patch
from fedskill.client.workbench import Workbench
from fedskill.common.base import digest
from fedskill.protocol.skills import Library, Patch
from fedskill.protocol.steps import Experience, Lesson


class WrittenSkill(SkillPatch):
    pass


@dataclass(frozen=True)
class Author:
    guided: bool = False
    """It follows an authoring guide, and then revises its draft against it."""

    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        task = bench.scored()
        values = {"task": task, "inputs": bench.inputs(task), "guided": self.guided}

        def write(old: Library, review: bool) -> Patch | None:
            return Question("authors", "write").put(
                bench,
                bench.model,
                WrittenSkill,
                lambda form: to_patch(form, old),
                library=old,
                review=review,
                **values,
            )

        if (patch := write(library, review=False)) is None:
            return Lesson(status="lost")
        draft = library.apply(patch)
        if self.guided and (revision := write(draft, review=True)):
            draft = draft.apply(revision)
        return Lesson(patch=library.diff(draft, patch.summary))


def identity() -> str:
    return digest([path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("prompts/*.md"))])
