"""Takes one client through the user's tasks or trajectories, with one growing library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from fedskill.client import evolvers
from fedskill.client.client import Client
from fedskill.common import prompts
from fedskill.common.base import digest
from fedskill.config.rosters import Roster
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.llm import Models, simulation
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience, Lesson
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore, key
from fedskill.trial import sandboxes
from fedskill.trial.attempt import Trials
from fedskill.trial.tasks import TaskFamily


@dataclass(frozen=True)
class Stage:
    """One family's rounds. Those with a recorded trajectory are not attempted again."""

    family: TaskFamily
    tasks: list[int]
    recorded: Sequence[Experience] = ()


@dataclass(frozen=True)
class Learned:
    """One round. There is no lesson where the verifier failed."""

    label: str
    experience: Experience
    lesson: Lesson | None
    library: Library
    private: list[str]
    public: list[str]


@dataclass(frozen=True)
class Learning:
    roster: Roster
    evolver: str
    options: Mapping[str, str]
    sandbox: str
    stages: Sequence[Stage]
    library: Library

    @property
    def profile(self) -> Profile:
        return Setting(name="evolve", clients=1).profiles(self.roster)[0]

    def identity(self) -> str:
        """Names the folder of its checkpoints, so that a changed command reuses none."""
        return digest(
            self.roster.identity() | simulation.identity(self.roster),
            prompts.identity(),
            [self.evolver, evolvers.identity(self.evolver, self.options)],
            [(s.family.digest(), s.tasks, [e.model_dump() for e in s.recorded]) for s in self.stages],
            self.library.files,
        )

    def rounds(self, run: RunStore, budget: Budget) -> Iterator[Learned]:
        library, memory = self.library, ""
        for stage in self.stages:
            store = CellStore(run.folder / stage.family.name)
            client = Client(
                trials=Trials.resumed(self.profile, sandboxes.sandbox(self.sandbox), store),
                models=Models.of(self.roster, budget, store),
                family=stage.family,
                seed=0,
                tasks=stage.tasks,
                evolver=evolvers.evolver(self.evolver, self.options),
                library=library,
                memory=memory,
                allowance=evolvers.allowance(self.options),
            )
            for round, experience in enumerate(stage.recorded, 1):
                store.put(key("trajectory", self.profile.id, round), experience.trajectory)
                store.put(key("trial", self.profile.id, round), experience.trial)
            for round in range(1, len(stage.tasks) + 1):
                yield _round(client, round, bool(stage.recorded))
            library, memory = client.library, client.memory


def _round(client: Client, round: int, is_recorded: bool) -> Learned:
    experience = client.attempt(round)
    is_usable = is_recorded or experience.trial.verdict.reward is not None
    if lesson := client.learn(experience, round) if is_usable else None:
        client.apply(lesson.patch)
    seen = list(client.seen(round))
    # A built-in task says which of its wording is public. The user's instruction may hold anything.
    public = list(dict.fromkeys(truth.public for _, truth in seen if truth.planted is not None))
    label = f"{client.family.name} {round}/{len(client.tasks)}"
    return Learned(label, experience, lesson, client.library, [text for text, _ in seen], public)


def stages(families: Sequence[TaskFamily], recorded: Sequence[Experience], rounds: int | None) -> list[Stage]:
    """With both, each trajectory stands for the first attempt at the task of its name."""
    if not families:
        return [Stage(_NoTasks(), list(range(len(recorded)))[:rounds], recorded[:rounds])]
    if not recorded:
        return [Stage(family, list(range(len(family.task_names)))[:rounds]) for family in families]
    for name in {experience.trial.task for experience in recorded}:
        if (count := sum(name in family.task_names for family in families)) != 1:
            why = f"{count} of the chosen tasks are named {name!r}" if name else "it has no result.json"
            raise BadInput(f"a trajectory cannot be matched with its task: {why}")
    found = []
    for family in families:
        pairs = [(i, e) for i, name in enumerate(family.task_names) for e in recorded if e.trial.task == name]
        if pairs := pairs[:rounds]:
            found.append(Stage(family, [index for index, _ in pairs], [one for _, one in pairs]))
    return found


class _NoTasks:
    """The family of trajectories that came without their tasks."""

    name = "trajectories"
    task_names = ()
    needs_image = False

    def digest(self) -> str:
        return self.name

    def task(self, index: int, seed: int, seat: int, scratch: Path) -> NoReturn:
        raise BadInput("this evolver runs tasks again: give them with --tasks=DIR, or use --evolver=reflect")

    def twin(self, index: int, seed: int, seat: int, variant: int, scratch: Path) -> NoReturn:
        self.task(index, seed, seat, scratch)
