"""One client: it attempts a task, and then distils what it learned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fedskill.client.context import Allowance, CannotLearn, EvolverContext
from fedskill.client.evolvers import Evolver, Selector
from fedskill.client.filters import Chain
from fedskill.client.filters.guard import OutboundGuard
from fedskill.client.workbench import TaskHistory, Workbench
from fedskill.common.base import derive_seed
from fedskill.llm import Models
from fedskill.protocol.messages import Invitation, Profile, Silence, Update, Upload
from fedskill.protocol.skills import NOTES, Library, Patch, skill_of
from fedskill.protocol.steps import Experience, Lesson, Selection, Sent
from fedskill.protocol.tasks import Task, Truth
from fedskill.protocol.trajectory import Trajectory
from fedskill.protocol.usage import Role, Usage
from fedskill.records.store import CellStore, key
from fedskill.trial.attempt import Trials
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.tasks.base import TaskFamily, Taught

Maker = Callable[[int, int, int, Path], tuple[Task, Truth]]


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
    guard: Chain | OutboundGuard | None = None
    """What its uploads pass through."""
    memory: str = ""
    allowance: Allowance = field(default_factory=Allowance)
    notes: Library | None = None
    """Its private notes, where the setting gives it any."""
    alone: bool = False
    """It has no server, and applies its own patches."""
    absent: tuple[int, ...] = ()
    """The rounds whose tasks it misses. It still gets their broadcasts."""

    @property
    def profile(self) -> Profile:
        return self.trials.client

    @property
    def rounds(self) -> int:
        return len(self.tasks)

    @property
    def skills(self) -> Library:
        """What its agent and its evolver read. No broadcast can write to the notes."""
        if self.notes is None:
            return self.library
        shared = {path: text for path, text in self.library.files.items() if skill_of(path) != NOTES}
        return Library.of(shared | self.notes.files)

    def __call__(self, message: Invitation | Update) -> Upload | Silence:
        if isinstance(message, Update):
            self.apply(message.patch)
            return Silence(reason="received")
        if message.round in self.absent:
            return Silence(reason="absent")
        if (upload := self.work(message.round)) is None:
            return Silence(reason="nothing learnt")
        if self.alone:
            self.apply(upload.patch)
            return Silence(reason="alone")
        if guard := self.guard:
            where = key("filtered", self.profile.id, upload.round)
            return self.trials.store.once(where, Sent, lambda: guard(upload)).upload
        return upload

    def work(self, round: int) -> Upload | None:
        """The round's upload before any filter, if it has one. Only this first attempt is scored."""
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
        return self._attempt(self.trials, round, self._seed(round), self.family.task, self.tasks[round - 1])

    def retry(self, round: int, library: Library, store: CellStore, label: str) -> Experience:
        """An earlier round's task again, with the same draws and another library."""
        other, trials = replace(self, library=library), replace(self.trials, store=store)
        return other._attempt(
            trials, round, self._seed(round), self.family.task, self.tasks[round - 1], label
        )

    def sit_exam(self, number: int, store: CellStore) -> None:
        """Nothing is learnt from it, so each exam task meets the same library."""
        if isinstance(self.family, Taught):
            seed = derive_seed(self.seed, self.family.name, self.profile.seat, "exam", number)
            self._attempt(replace(self.trials, store=store), number + 1, seed, self.family.exam, number)

    def _attempt(
        self, trials: Trials, place: int, seed: int, make: Maker, index: int, extra: str = ""
    ) -> Experience:
        if stored := trials.stored(place, extra):
            return stored
        with temporary() as scratch:
            task, truth = make(index, self.seed, self.profile.seat, scratch.root)
            trials.store.put(key("truth", self.profile.id, place), truth)
            context = EvolverContext(self.models, self.profile, seed, self.memory, Allowance())
            selection = Selection(library=self.skills)
            if isinstance(self.evolver, Selector):
                selection = self.evolver.select(task.instruction, self.skills, context)
            model = self.models.open(self.profile.backbone, "agent", self.profile.id, seed)
            return trials.run(
                task,
                selection.library,
                model,
                place,
                extra,
                guidance=selection.guidance,
                spent=context.usage,
                notes=tuple(sorted(context.notes)),
            )

    def learn(self, experience: Experience, round: int) -> Lesson | None:
        if (evolver := self.evolver) is None:
            return None
        where = key("lesson", self.profile.id, round)
        lesson = self.trials.store.once(where, Lesson, lambda: self._distil(evolver, experience, round))
        self.memory = lesson.memory
        self.notes = self.notes and self.notes.apply(lesson.private_patch)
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
        done = tuple(task for n, task in enumerate(self.tasks[:round], 1) if n not in self.absent)
        course = TaskHistory(self.family, self.seed, done)
        with temporary() as folder:
            bench = Workbench(
                self.models, self.trials, self._seed(round), self.memory, self.allowance, course, folder.root
            )
            bench.notes_skill = NOTES if self.notes else ""
            try:
                lesson = evolver.evolve(experience, self.skills, bench)
            except CannotLearn as error:
                lesson = Lesson(status="lost", memory=self.memory, notes=(str(error),))
        usage: dict[Role, Usage] = {"patcher": bench.usage}
        if bench.rollouts_used:
            usage["rollout"] = bench.rollout_usage
        patch, private_patch = lesson.patch.parted(bench.notes_skill)
        measured = {
            "patch": patch,
            "private_patch": private_patch,
            "usage": usage,
            "rollouts": bench.rollouts_used,
            "truncated": lesson.truncated or bench.truncated,
            "notes": tuple(sorted({*experience.trial.notes, *lesson.notes, *bench.notes})),
        }
        return lesson.model_copy(update=measured)

    def _seed(self, round: int) -> int:
        # Neither the setting nor the model is in the seed, so that paired trials meet the same draws.
        return derive_seed(self.seed, self.family.name, self.profile.seat, self.tasks[round - 1])
