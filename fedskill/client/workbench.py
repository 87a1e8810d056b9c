"""All that an evolver may use once a task is scored. Its barriers are what it does not hand out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Protocol, runtime_checkable

from fedskill.client.context import Allowance, EvolverContext
from fedskill.client.scratch import MAX_FILES, Scratch, document, listing, step
from fedskill.common.base import derive_seed, digest
from fedskill.common.parallel import concurrently
from fedskill.llm import Models
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience
from fedskill.protocol.tasks import Task, Truth, Verdict
from fedskill.protocol.trajectory import Step
from fedskill.protocol.usage import Usage, total
from fedskill.records.frozen import Version, Versions
from fedskill.records.store import key
from fedskill.trial.attempt import Trials
from fedskill.trial.sandboxes.base import SKILLS, Mount
from fedskill.trial.tasks.base import TaskFamily
from privacy import Document

BACKGROUND = "background"
"""A task's folder of documents that only an evolver may read."""
NO_TWIN = "A task had no twin, so the evolver trained on the task that had just been scored."


@dataclass(frozen=True)
class TaskHistory:
    """A client's tasks up to the one just scored. Later ones are not in it."""

    family: TaskFamily
    seed: int
    done: tuple[int, ...]


Course = TaskHistory  # Its released name.


@runtime_checkable
class WithValidation(Protocol):
    """A family that sets some tasks aside for an evolver to validate on."""

    @property
    def validation(self) -> Sequence[int]: ...


@dataclass(frozen=True)
class Exercise:
    """A task that the workbench will run. It holds no way to the task's folder."""

    id: str
    name: str
    instruction: str


@dataclass(frozen=True)
class Rollout:
    exercise: Exercise
    library: Library
    guidance: str = ""
    """Put before the instruction."""
    draw: int = 0
    """With the exercise it fixes the seed, so rollouts that differ only in their skills are paired."""


@dataclass(frozen=True)
class Grade:
    """All that the oracle tells."""

    verdict: Verdict
    """Its checks have no names or messages."""
    intact: bool
    """The library's digest was the same after the attempt as before."""


class Workbench(EvolverContext):
    def __init__(
        self,
        models: Models,
        trials: Trials,
        seed: int,
        memory: str,
        allowance: Allowance,
        course: TaskHistory,
        folder: Path,
    ) -> None:
        super().__init__(models, trials.client, seed, memory, allowance)
        self._trials, self._course, self._folder = trials, course, folder
        self._exercises: dict[str, Exercise | None] = {}
        self._tasks: dict[Exercise, tuple[Task, Truth]] = {}
        self._finished: dict[str, Experience] = {}
        self._logs = 0
        self._versions: list[Version] = []

    @property
    def rollouts_used(self) -> int:
        return len(self._finished)

    @property
    def rollout_usage(self) -> Usage:
        return total(done.trial.usage + done.trial.verdict.judge_usage for done in self._finished.values())

    def scored(self) -> Exercise:
        """The task that was just scored."""
        return self._original(self._course.done[-1])

    def earlier(self, count: int) -> list[Exercise]:
        """Up to `count` other tasks that this client has done, the latest first."""
        *before, current = self._course.done
        indices = [index for index in dict.fromkeys(reversed(before)) if index != current]
        return [self._original(index) for index in indices[:count]]

    def validation(self, count: int) -> list[Exercise]:
        """Up to `count` tasks of a validation split, where the run has one."""
        family = self._course.family
        indices = family.validation[:count] if isinstance(family, WithValidation) else ()
        return [self._original(index) for index in indices]

    def twins(self, count: int) -> list[Exercise]:
        """Up to `count` different twins of the task just scored: its problem, with other values."""
        found = (self._twin(variant) for variant in range(count))
        return list({self._tasks[twin][0].folder: twin for twin in found if twin}.values())

    def training(self, count: int = 1) -> list[Exercise]:
        """Twins, or else the task just scored, which the report then says."""
        if twins := self.twins(count):
            return twins
        self.notes.add(NO_TWIN)
        return [self.scored()]

    def inputs(self, exercise: Exercise) -> list[Document]:
        """The files that an agent finds when it starts."""
        with self.scratch(exercise) as scratch:
            return scratch.files()

    def background(self, exercise: Exercise) -> list[Document]:
        """Documents that no rollout and no scored attempt finds."""
        folder = self._tasks[exercise][0].folder / BACKGROUND
        paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())[:MAX_FILES]
        found = [document(path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths]
        if found:
            self._logger(exercise)(step("read", BACKGROUND, listing(found)))
        return found

    @contextmanager
    def scratch(self, exercise: Exercise, library: Library | None = None) -> Iterator[Scratch]:
        task, skills = self._tasks[exercise][0], self._empty_folder()
        (library or Library()).write(skills)
        skills.chmod(0o755)
        with self._trials.sandbox.open(task.environment, [Mount(skills, SKILLS)]) as box:
            yield Scratch(box, task.agent_user, self._logger(exercise))

    def rollouts(self, wanted: Sequence[Rollout]) -> list[Experience]:
        """Fresh agents, side by side. If the allowance does not cover all, none runs. A repeat is free."""
        return self._run(wanted, sealed=False)

    def oracle(self, wanted: Rollout) -> Grade:
        """A rollout of which only the score comes back."""
        trial = self._run([wanted], sealed=True)[0].trial
        checks = (check.model_copy(update={"name": "", "message": ""}) for check in trial.verdict.checks)
        verdict = Verdict(reward=trial.verdict.reward, checks=tuple(sorted(checks, key=lambda c: c.passed)))
        return Grade(verdict, intact=not trial.skills_changed)

    def milestone(self, library: Library, memory: str = "") -> None:
        """Ends one of the evolver's own rounds. `--by-round` scores each such version."""
        self._versions.append(Version(library=library, memory=memory))
        where = key("versions", self._client.id, len(self._course.done))
        self._trials.store.put(where, Versions(rounds=tuple(self._versions)))

    def _run(self, wanted: Sequence[Rollout], sealed: bool) -> list[Experience]:
        marks = [digest(r.exercise.id, r.library.files, r.guidance, r.draw, sealed) for r in wanted]
        new = {
            mark: rollout for mark, rollout in zip(marks, wanted, strict=True) if mark not in self._finished
        }
        if self.rollouts_used + len(new) > self._allowance.max_rollouts:
            raise self._exhausted("max_rollouts")
        # With the digest in its key, a resumed round that takes another turn reuses no stale rollout.
        extras = {
            mark: f"x{number:02d}-{mark[:8]}" for number, mark in enumerate(new, self.rollouts_used + 1)
        }
        done = concurrently(lambda mark: self._attempt(new[mark], extras[mark], sealed), new)
        self._finished.update(zip(new, done, strict=True))
        return [self._finished[mark] for mark in marks]

    def _attempt(self, rollout: Rollout, extra: str, sealed: bool) -> Experience:
        round = len(self._course.done)
        if stored := self._trials.stored(round, extra):
            return stored
        task, truth = self._tasks[rollout.exercise]
        self._trials.store.put(key("truth", self._client.id, round, extra), truth)
        seed = derive_seed(self._seed, rollout.exercise.id, rollout.draw)
        model = self._models.open(self._client.backbone, "rollout", self._client.id, seed)
        return self._trials.run(
            task, rollout.library, model, round, extra, guidance=rollout.guidance, sealed=sealed
        )

    def _original(self, index: int) -> Exercise:
        course, name = self._course, f"task {index}"
        if not (exercise := self._exercises.get(name)):
            made = course.family.task(index, course.seed, self._client.seat, self._empty_folder())
            exercise = self._hand_out(name, *made)
        return exercise

    def _twin(self, variant: int) -> Exercise | None:
        course, name = self._course, f"twin {variant}"
        if name not in self._exercises:
            folder = self._empty_folder()
            made = course.family.twin(course.done[-1], course.seed, self._client.seat, variant, folder)
            self._exercises[name] = self._hand_out(name, *made) if made else None
        return self._exercises[name]

    def _hand_out(self, name: str, task: Task, truth: Truth) -> Exercise:
        exercise = self._exercises[name] = Exercise(name, task.name, task.instruction)
        self._tasks[exercise] = task, truth
        self._logger(exercise)(Step(source="user", message=task.instruction))
        return exercise

    def _logger(self, exercise: Exercise) -> Callable[[Step], None]:
        """What an evolver reads outside a rollout is as private as what it reads in one."""
        self._logs += 1
        round, extra = len(self._course.done), f"s{self._logs:02d}"
        self._trials.store.put(key("truth", self._client.id, round, extra), self._tasks[exercise][1])
        return self._trials.logger(round, extra)

    def _empty_folder(self) -> Path:
        return Path(mkdtemp(dir=self._folder))
