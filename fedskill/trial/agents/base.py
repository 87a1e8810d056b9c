"""What an agent is given, and what it must do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fedskill.llm import Model
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Ending
from fedskill.protocol.trajectory import Step
from fedskill.trial.sandboxes.base import Box, Mount


@dataclass(frozen=True)
class Job:
    """One attempt. It holds no way to the task's tests or solution."""

    instruction: str
    library: Library
    skills: Path
    """The library as a folder on the host, to be mounted."""
    model: Model
    timeout: float
    user: str | None
    start: Callable[[Sequence[Mount]], Box]
    """Starts the task's sandbox. Call it once; the verifier runs there after the agent has ended."""
    log: Callable[[Step], None]
    """Adds a step to the trajectory, on disk at once."""

    @property
    def scratch(self) -> Path:
        """A private host folder that lasts as long as the sandbox, for whatever else is to be mounted."""
        return self.skills.parent


class Agent(Protocol):
    def attempt(self, job: Job) -> Ending:
        """Running out of time, turns or context is an ending. A fault of the provider is an `Outage`."""
