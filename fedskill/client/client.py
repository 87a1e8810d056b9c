"""One client: it attempts a task, and then distils what it learned."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fedskill.client.desk import Allowance, CannotLearn, Desk
from fedskill.client.evolvers import Evolver, Selector
from fedskill.client.guard import OutboundGuard
from fedskill.client.workbench import Course, Workbench
from fedskill.llm import Models
from fedskill.sandboxes.folder import temporary
from fedskill.store import key
from fedskill.tasks.base import TaskFamily
from fedskill.trial import Trials
from fedskill.values.base import derive_seed
from fedskill.values.messages import Profile, Upload
from fedskill.values.skills import Library, Patch
from fedskill.values.steps import Briefing, Experience, Lesson
from fedskill.values.tasks import Truth
from fedskill.values.trajectory import Trajectory
from fedskill.values.usage import Role, Usage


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
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def profile(self) -> Profile:
        return self.trials.client

    def work(self, round: int) -> Upload | None:
        """The round's upload, if it has one. Only this first attempt is scored."""
        if round > len(self.tasks):
            return None
        experience = self.attempt(round)
        verdict = experience.trial.verdict
        lesson = None if verdict.reward is None else self.learn(experience, round)
        if self.guard:
            for text, truth in self.seen(round):
                self.guard.observe(text, truth.public)
        if lesson is None or verdict.reward is None:
            return None
        return Upload(
            client=self.profile,
            round=round,
            reward=verdict.reward,
            checks_passed=verdict.checks_passed,
            patch=lesson.patch,
            transcript=experience.text() if self.shares_trajectories else "",
        )

    def attempt(self, round: int) -> Experience:
        if stored := self.trials.stored(round):
            return stored
        seed = self._seed(round)
        with temporary() as scratch:
            task, truth = self.family.task(self.tasks[round - 1], self.seed, self.profile.seat, scratch.root)
            self.trials.store.put(key("truth", self.profile.id, round), truth)
            desk = Desk(self.models, self.profile, seed, self.memory, Allowance())
            briefing = Briefing(library=self.library)
            if isinstance(self.evolver, Selector):
                briefing = self.evolver.select(task.instruction, self.library, desk)
            model = self.models.open(self.profile.backbone, "agent", self.profile.id, seed)
            return self.trials.run(
                task,
                briefing.library,
                model,
                round,
                guidance=briefing.guidance,
                spent=desk.usage,
                notes=tuple(sorted(desk.notes)),
            )

    def learn(self, experience: Experience, round: int) -> Lesson | None:
        if (evolver := self.evolver) is None:
            return None
        where = key("lesson", self.profile.id, round)
        lesson = self.trials.store.once(where, Lesson, lambda: self._distil(evolver, experience, round))
        self.memory = lesson.memory
        return lesson

    def seen(self, round: int) -> Iterator[tuple[str, Truth]]:
        """Each private text of the round: its attempt, its rollouts and what its evolver read."""
        store, scored = self.trials.store, key("trajectory", self.profile.id, round)
        for where in [scored, *store.keys(f"{scored}-*")]:
            extra = where[len(scored) + 1 :]
            truth = store.get(key("truth", self.profile.id, round, extra), Truth) or Truth(public="")
            if found := self.trials.stored(round, extra) or store.get(where, Trajectory):
                yield found.text(), truth

    def apply(self, patch: Patch) -> None:
        self.library = self.library.apply(patch)

    def _distil(self, evolver: Evolver, experience: Experience, round: int) -> Lesson:
        course = Course(self.family, self.seed, tuple(self.tasks[:round]))
        with temporary() as folder:
            bench = Workbench(
                self.models, self.trials, self._seed(round), self.memory, self.allowance, course, folder.root
            )
            try:
                lesson = evolver.evolve(experience, self.library, bench)
            except CannotLearn as error:
                lesson = Lesson(status="lost", memory=self.memory, notes=(str(error),))
        usage: dict[Role, Usage] = {"patcher": bench.usage}
        if bench.rollouts_used:
            usage["rollout"] = bench.rollout_usage
        measured = {
            "usage": usage,
            "rollouts": bench.rollouts_used,
            "truncated": lesson.truncated or bench.truncated,
            "notes": tuple(sorted({*experience.trial.notes, *lesson.notes, *bench.notes})),
        }
        return lesson.model_copy(update=measured)

    def _seed(self, round: int) -> int:
        # Neither the setting nor the model is in the seed, so that paired trials meet the same draws.
        return derive_seed(self.seed, self.family.name, self.profile.seat, self.tasks[round - 1])
