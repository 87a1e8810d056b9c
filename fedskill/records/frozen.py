"""What a cell of the frozen protocol adds to its record: its libraries, and how agents did with them."""

from typing import Literal

from fedskill.common.base import Frozen
from fedskill.protocol.skills import Library
from fedskill.protocol.usage import Usage

Condition = Literal["no_skill", "one_shot", "guided", "curated", "evolved"]
TrainedOn = Literal["nothing", "twins", "split", "scored"]

READ = "read, and not attempted"
"""The ending of a training task that an author wrote a skill from."""


class Version(Frozen):
    """A library with its evolver's memory. It is private."""

    library: Library = Library()
    memory: str = ""


class Versions(Frozen):
    """What an evolver had after each of its own rounds on one task."""

    rounds: tuple[Version, ...] = ()


class Extent(Frozen):
    """What a later command may add to."""

    tasks: int
    """How many of the family's tasks, counted from its first."""
    repeats: int
    users: tuple[str, ...]
    """The models that are scored with the libraries."""
    by_round: bool = False

    def joined(self, other: "Extent") -> "Extent":
        return Extent(
            tasks=max(self.tasks, other.tasks),
            repeats=max(self.repeats, other.repeats),
            users=tuple(dict.fromkeys([*self.users, *other.users])),
            by_round=self.by_round or other.by_round,
        )


class Score(Frozen):
    """One fresh agent on one scored task."""

    task: str
    domain: str
    user: str
    repeat: int
    round: int | None = None
    """The evolution round whose version it had. `None`: the frozen library."""
    reward: float | None
    checks_passed: float | None = None
    ending: str = ""
    judge: str | None = None
    """The model that gave the reward, where tests did not."""
    judge_usage: Usage = Usage()
    usage: Usage = Usage()
    turns: int = 0
    seconds: float | None = None
    """Unknown for a trial that was interrupted or replayed."""
    skills_opened: int = 0


class FrozenLibrary(Frozen):
    client: str
    """Its owner's name in the cell's trials and audit."""
    skills: int = 0
    scores: tuple[Score, ...] = ()
    leaked_by_round: tuple[int, ...] = ()
    """How many of its owner's private values each evolution round's version held."""


class Evaluation(Frozen):
    condition: Condition
    author: str
    """The model that wrote the libraries or, where none did, that uses them."""
    trained_on: TrainedOn
    options: dict[str, str] = {}
    """The evolver's, where they are not its defaults."""
    extent: Extent
    libraries: tuple[FrozenLibrary, ...] = ()
    detector: str = ""
    """The audit that `leaked_by_round` was counted with."""

    @property
    def scores(self) -> list[Score]:
        return [score for library in self.libraries for score in library.scores]
