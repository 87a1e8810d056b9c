"""FederatedSkill's evolver: the client's own model reads the attempt once, and writes a patch."""

from fedskill.client.patching import write_patch
from fedskill.client.workbench import Workbench
from fedskill.common import prompts
from fedskill.llm import Model
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience, Lesson

TRAJECTORY_CHARACTERS = 60_000
"""As much as the paper's 20 steps of 3,000 characters, but shared out by need."""


class Reflect:
    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        return distil(bench.model, experience, library, bench.notes_skill)


def distil(model: Model, experience: Experience, library: Library, notes_skill: str = "") -> Lesson:
    trial = experience.trial

    def prompt(room: int) -> str:
        def shown(trajectory: str) -> str:
            return prompts.render(
                "client/prompts/attempt.md", trajectory=trajectory, trial=trial, library=library, room=room
            )

        # The feedback and the library come first: the trajectory gets the room that they leave.
        left = min(room - len(shown("")), TRAJECTORY_CHARACTERS)
        return shown(experience.trajectory.within(left, about=trial.verdict.feedback))

    return write_patch(model, prompts.render("client/prompts/reflect.md", notes=notes_skill), prompt, library)
