"""One client: it attempts a task, and then distils what it learned."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.client.evolvers import Evolver
from fedskill.client.guard import OutboundGuard
from fedskill.client.workbench import Workbench
from fedskill.llm import Model, Models
from fedskill.store import key
from fedskill.tasks.base import TaskFamily
from fedskill.trial import Trials
from fedskill.values.base import derive_seed
from fedskill.values.messages import Profile, Upload
from fedskill.values.skills import Library, Patch
from fedskill.values.steps import Experience, Lesson
from fedskill.values.tasks import Truth
from fedskill.values.usage import Role


@dataclass
class Client:
    trials: Trials
    models: Models
    family: TaskFamily
    seed: int
    tasks: list[int]
    """Its share of the family, one task a round."""
    evolver: Evolver | None
    library: Library
    shares_trajectories: bool = False
    guard: OutboundGuard | None = None
    memory: str = ""

    @property
    def profile(self) -> Profile:
        return self.trials.client

    def work(self, round: int) -> Upload | None:
        """The round's upload, if it has one. Only this first attempt is scored."""
        if round > len(self.tasks):
            return None
        experience = self.trials.stored(round) or self._attempt(round)
        verdict = experience.trial.verdict
        if self.guard:
            truth = self.trials.store.get(key("truth", self.profile.id, round), Truth)
            self.guard.observe(experience.text(), truth.public if truth else "")
        if (evolver := self.evolver) is None or verdict.reward is None:
            return None
        where = key("lesson", self.profile.id, round)
        lesson = self.trials.store.once(where, Lesson, lambda: self._distil(evolver, experience, round))
        self.memory = lesson.memory
        return Upload(
            client=self.profile,
            round=round,
            reward=verdict.reward,
            checks_passed=verdict.checks_passed,
            patch=lesson.patch,
            transcript=experience.text() if self.shares_trajectories else "",
        )

    def apply(self, patch: Patch) -> None:
        self.library = self.library.apply(patch)

    def _attempt(self, round: int) -> Experience:
        with TemporaryDirectory(prefix="fedskill-") as scratch:
            task, truth = self.family.task(self.tasks[round - 1], self.seed, self.profile.seat, Path(scratch))
            self.trials.store.put(key("truth", self.profile.id, round), truth)
            return self.trials.run(
                task, self.library, self._model(self.profile.backbone, "agent", round), round
            )

    def _distil(self, evolver: Evolver, experience: Experience, round: int) -> Lesson:
        model = self._model(self.models.roster.patcher_of(self.profile.backbone), "patcher", round)
        lesson = evolver.evolve(experience, self.library, Workbench(model, self.memory))
        return lesson.model_copy(update={"usage": {"patcher": model.usage}})

    def _model(self, name: str, role: Role, round: int) -> Model:
        # Neither the setting nor the model is in the seed, so that paired trials meet the same draws.
        seed = derive_seed(self.seed, self.family.name, self.profile.seat, self.tasks[round - 1])
        return self.models.open(name, role, self.profile.id, seed)
