"""What every sandbox offers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fedskill.protocol.tasks import Environment

SKILLS = "/runtime/skills"
TESTS = "/tests"
SOLUTION = "/solution"
LOGS = "/logs"
VERIFIER_LOGS = "/logs/verifier"
LOG_FOLDERS = ("/logs/agent", "/logs/artifacts", VERIFIER_LOGS)
WORKDIR = "/app"
"""Unless the task or its image names another."""

STEADY_ENV = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
"""What makes a command print the same on every run and machine."""


DISK = "disk space, and the largest files were deleted"
"""How `Output.overran` names that limit."""


@dataclass(frozen=True)
class Limits:
    """What one box may use. A task's own memory limit replaces the one here."""

    processes: int = 512
    memory_mb: int = 4096
    disk_mb: int = 2048
    read_mb: int = 64
    """The largest file that `Box.get` returns."""


@dataclass(frozen=True)
class Mount:
    """A host folder, file or Unix socket that commands may read, or connect to, but not change."""

    source: Path
    target: str


@dataclass(frozen=True)
class Output:
    text: str
    """Standard output and standard error, interleaved."""
    exit_code: int | None
    """`None` if the command was ended from outside."""
    timed_out: bool = False
    flooded: bool = False
    """It was ended for printing more than the limit."""
    overran: str | None = None
    """Which of the `Limits` it passed. The text ends with a line that tells the agent so."""


class Box(Protocol):
    """One trial's machine. Files last from command to command."""

    def run(
        self,
        command: str,
        *,
        timeout: float,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        max_output: int = 1_000_000,
        until: Callable[[str], bool] | None = None,
    ) -> Output:
        """Run a bash command, of any length, in the working directory, with no input.

        One runs at a time. In a task with a workspace, whatever it starts ends with it. In one with an image,
        what it leaves running lasts, as in Harbor.

        `until` sees each line of output as it comes, and ends the command by returning true.
        """

    def path(self, target: str) -> str:
        """How programs spell a path such as `/tests`. Only a sandbox that cannot mount changes it.

        A command's own text, and so a prompt, may use the plain path in every sandbox.
        """

    def put(self, source: Path, target: str) -> None:
        """Replace the folder `target` with a copy of a host folder."""

    def get(self, target: str) -> bytes | None:
        """A regular file's bytes, or `None`. A link is never followed on the host."""


class Sandbox(Protocol):
    def problem(self) -> str | None:
        """Why it cannot be used on this machine and how to mend that, or `None`."""

    def open(self, environment: Environment, mounts: Sequence[Mount] = ()) -> AbstractContextManager[Box]:
        """A fresh box. Raises `Outage` if it cannot be started."""
