"""What a family of tasks offers the sweep, whether it is built in or a folder of the user's."""

from pathlib import Path
from typing import Protocol, runtime_checkable

from fedskill.protocol.skills import Library
from fedskill.protocol.tasks import Task, Truth


class TaskFamily(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def task_names(self) -> tuple[str, ...]:
        """In round order."""

    @property
    def needs_image(self) -> bool:
        """Whether any of its tasks can run only in a container."""

    def digest(self) -> str:
        """Changes when any of its tasks would."""

    def task(self, index: int, seed: int, seat: int, scratch: Path) -> tuple[Task, Truth]:
        """One client's task. `scratch` is an empty folder that lasts as long as the task is in use."""

    def twin(
        self, index: int, seed: int, seat: int, variant: int, scratch: Path
    ) -> tuple[Task, Truth] | None:
        """The same problem with other values, for an evolver to train on, if the family has one."""


@runtime_checkable
class Taught(Protocol):
    """A family that knows its offices' rules, and so can set an exam and write a handbook."""

    @property
    def exam_size(self) -> int:
        """How many exam tasks cover each rule once. 0 where the family has no exam."""

    def exam(self, number: int, seed: int, seat: int, scratch: Path) -> tuple[Task, Truth]:
        """A fresh task for a frozen library, counted from 0."""

    def handbook(self, seed: int, seat: int) -> Library:
        """One skill that states every rule of the seat's office."""
