"""Makes one library. Its maker gets a view of the family that cannot hand out a held-out instance."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fedskill.client.client import Client
from fedskill.client.evolvers.authors import Author
from fedskill.common.base import derive_seed, digest
from fedskill.errors import BadInput
from fedskill.protocol.steps import Ending, Experience, Trial
from fedskill.protocol.tasks import Task, Truth, Verdict
from fedskill.protocol.trajectory import Step
from fedskill.protocol.usage import Usage
from fedskill.records.frozen import READ, Version, Versions
from fedskill.records.store import key
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.contents import folder_digest

SEAT = 0
"""Every model works in one office, or none could use another's library."""


def fingerprint(task: Task) -> str:
    """Of all that an agent finds."""
    return digest(task.instruction, folder_digest(task.folder / "environment"))


@dataclass(frozen=True)
class Training:
    """The family as an evolver sees it. Its data comes from the cell's seed, whatever the caller's."""

    whole: TaskFamily
    seed: int
    on_twins: bool
    """Each task's first twin stands in for it."""
    held_out: dict[str, str]
    """The scored tasks' names, by fingerprint. A copy of one is refused under any name."""
    validation: Sequence[int] = ()

    @property
    def name(self) -> str:
        return self.whole.name

    @property
    def task_names(self) -> tuple[str, ...]:
        return self.whole.task_names

    @property
    def needs_image(self) -> bool:
        return self.whole.needs_image

    def digest(self) -> str:
        return self.whole.digest()

    def task(self, index: int, seed: int, seat: int, scratch: Path) -> tuple[Task, Truth]:
        if not self.on_twins:
            return self._allowed(self.whole.task(index, self.seed, SEAT, scratch))
        if (twin := self.whole.twin(index, self.seed, SEAT, 0, scratch)) is None:
            raise BadInput(f"{self.name}/{self.task_names[index]} has no twin to train on")
        return self._allowed(twin)

    def twin(
        self, index: int, seed: int, seat: int, variant: int, scratch: Path
    ) -> tuple[Task, Truth] | None:
        found = self.whole.twin(index, self.seed, SEAT, variant + self.on_twins, scratch)
        if found and self.on_twins:
            with temporary() as other:
                # A folder of twins has one per task. An audit would take all its values for conventions.
                if self.task(index, seed, seat, other.root)[0].folder == found[0].folder:
                    return None
        return found and self._allowed(found)

    def _allowed(self, made: tuple[Task, Truth]) -> tuple[Task, Truth]:
        if scored := self.held_out.get(fingerprint(made[0])):
            raise BadInput(
                f"{self.name}: the training task {made[0].name} has the instruction and the files of the "
                f"scored task {scored}. Change it, or say so with --train-on=scored"
            )
        return made


def train(client: Client, passes: int) -> list[Version]:
    """The library after each pass through the client's tasks. Every step is a checkpoint."""
    versions, seed, steps = [], client.seed, len(client.tasks) // passes
    for number in range(passes):
        client.seed = derive_seed(seed, "training", number)
        for round in range(number * steps + 1, (number + 1) * steps + 1):
            is_author = isinstance(client.evolver, Author)
            experience = _read(client, round) if is_author else client.attempt(round)
            if (is_author or experience.trial.verdict.reward is not None) and (
                lesson := client.learn(experience, round)
            ):
                client.apply(lesson.patch)
        versions.append(Version(library=client.library, memory=client.memory))
    return versions


def milestones(client: Client) -> tuple[Version, ...]:
    """The evolver's own rounds on its first task, if it marks them."""
    return (client.trials.store.get(key("versions", client.profile.id, 1), Versions) or Versions()).rounds


def _read(client: Client, round: int) -> Experience:
    """An author attempts nothing. Its reading is stored as the round's trial, so that the audit finds it."""
    trials = client.trials
    if stored := trials.stored(round):
        return stored
    with temporary() as scratch:
        task, truth = client.family.task(client.tasks[round - 1], client.seed, SEAT, scratch.root)
    trials.store.put(key("truth", client.profile.id, round), truth)
    log = trials.logger(round)
    log(Step(source="user", message=task.instruction))
    trial = Trial(
        task=task.name,
        instruction=task.instruction,
        ending=Ending(reason=READ),
        verdict=Verdict(reward=None),
        usage=Usage(),
    )
    trials.store.put(key("trial", client.profile.id, round), trial)
    return Experience(trial=trial, trajectory=log.trajectory)
