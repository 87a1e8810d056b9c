"""What `process` and `bubblewrap` share: a folder on this machine, and a program for each command."""

import itertools
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes import folder, interpreter
from fedskill.trial.sandboxes.base import (
    DISK,
    LOG_FOLDERS,
    LOGS,
    STEADY_ENV,
    VERIFIER_LOGS,
    WORKDIR,
    Box,
    Limits,
    Mount,
    Output,
)
from fedskill.trial.sandboxes.capture import ANNOUNCE, Capture
from fedskill.trial.sandboxes.census import census
from fedskill.trial.sandboxes.runner import HOST_PATH, run_program

HOME = "/home/agent"
OWN = "/run/fedskill"
"""The lent Python and each command's text."""

# From files, because arguments have a size limit and other users can read them.
LAUNCH = '. "$1.env" || exit; IFS= read -rd "" __command <"$1"; set --; eval "$__command"'

_tidy_once = cache(folder.remove_abandoned)


class LocalBox(ABC):
    def __init__(
        self, files: folder.Folder, environment: Environment, mounts: Sequence[Mount], limits: Limits
    ) -> None:
        self.files, self.environment, self.mounts, self.limits = files, environment, mounts, limits
        self.workdir = environment.workdir or WORKDIR
        self.writable = [self.workdir, "/tmp", HOME, LOGS]
        self._numbers = itertools.count()
        if environment.workspace:
            files.replace(environment.workspace, self.workdir)
        for target in LOG_FOLDERS:
            files.make(target)
        interpreter.write_environment(files.make(OWN))

    @abstractmethod
    def path(self, target: str) -> str: ...

    @abstractmethod
    def program(self, argv: list[str]) -> list[str]:
        """The host's command line that runs `argv` in the box."""

    def ulimits(self) -> str:
        return f"-c 0 -f {self.limits.disk_mb * 1024}"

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
        """There is only one user."""
        capture = Capture(max_output, until, hidden=str(self.files.root))
        with as_outage("run a command"):
            for target in (OWN, *self.writable):
                self.files.make(target)
            output = self._execute(command, env or {}, capture, timeout)
        if self.files.trim(self.limits.disk_mb << 20) and not output.overran:
            return capture.output(None, timed_out=output.timed_out, overran=DISK)
        return output

    def put(self, source: Path, target: str) -> None:
        with as_outage(f"fill {target}"):
            self.files.replace(source, target)
        if not any(Path(target).is_relative_to(known) for known in self.writable):
            self.writable.append(target)

    def get(self, target: str) -> bytes | None:
        return self.files.read(target, self.limits.read_mb << 20)

    def _execute(self, command: str, env: Mapping[str, str], capture: Capture, timeout: float) -> Output:
        script = f"{OWN}/command-{next(self._numbers)}"
        self.files.host(script).write_bytes(command.replace("\0", "").encode(errors="replace"))
        self.files.host(f"{script}.env").write_bytes(self._preamble(env).encode(errors="replace"))
        argv = self.program(["bash", "-c", LAUNCH, "bash", self.path(script)])
        return run_program(argv, capture, timeout, self._overrun)

    def _variables(self, env: Mapping[str, str]) -> dict[str, str]:
        return {
            **STEADY_ENV,
            "PATH": f"{self.path(OWN)}/bin:{HOST_PATH}",
            "HOME": self.path(HOME),
            "TMPDIR": self.path("/tmp"),
            "VERIFIER_LOGS": self.path(VERIFIER_LOGS),
            **self.environment.env,
            **env,
        }

    def _preamble(self, env: Mapping[str, str]) -> str:
        exports = shlex.join(f"{name}={value}" for name, value in self._variables(env).items())
        workdir = shlex.quote(self.path(self.workdir))
        return f"ulimit {self.ulimits()} 2>/dev/null; umask 022; export {exports}; cd {workdir} && {ANNOUNCE}"

    def _overrun(self, pid: int) -> str | None:
        memory_mb = self.environment.memory_mb or self.limits.memory_mb
        return overrun(pid, self.files, replace(self.limits, memory_mb=memory_mb))


def overrun(pid: int, files: folder.Folder, limits: Limits) -> str | None:
    processes, memory_mb = census(pid)
    if processes >= limits.processes:
        return "processes"
    if memory_mb > limits.memory_mb:
        return "memory"
    return DISK if sum(files.sizes().values()) >= limits.disk_mb << 20 else None


class LocalSandbox:
    box: type[LocalBox]

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        _tidy_once()

    @contextmanager
    def open(self, environment: Environment, mounts: Sequence[Mount] = ()) -> Iterator[Box]:
        with ExitStack() as stack:
            with as_outage("start"):
                mounts = [Mount(mount.source.resolve(strict=True), mount.target) for mount in mounts]
                box = self.box(stack.enter_context(folder.temporary()), environment, mounts, self.limits)
            yield box


@contextmanager
def as_outage(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Outage(f"the sandbox could not {action}: {error}") from error
