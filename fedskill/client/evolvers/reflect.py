"""FederatedSkill's evolver: the client's own model reads the attempt once, and writes a patch."""

from fedskill.client.patching import write_patch
from fedskill.client.workbench import Workbench
from fedskill.common import prompts
from fedskill.llm import Model
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience, Lesson


class Reflect:
    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        return distil(bench.model, experience, library, bench.notes_skill)


def distil(model: Model, experience: Experience, library: Library, notes_skill: str = "") -> Lesson:
    def prompt(room: int) -> str:
        return prompts.render("client/prompts/attempt.md", experience=experience, library=library, room=room)

    return write_patch(model, prompts.render("client/prompts/reflect.md", notes=notes_skill), prompt, library)
