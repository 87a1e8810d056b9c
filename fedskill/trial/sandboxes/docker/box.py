"""Commands and files in one running container."""

import shlex
import tarfile
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import docker
from docker.errors import APIError

from fedskill.trial.sandboxes.base import DISK, Limits, Output
from fedskill.trial.sandboxes.capture import ANNOUNCE, Capture
from fedskill.trial.sandboxes.docker.engine import as_outage
from fedskill.trial.sandboxes.docker.keeper import LATEST, Keeper
from fedskill.trial.sandboxes.docker.stream import Stream
from fedskill.trial.sandboxes.services import RELAYED

# From its input, because arguments have a size limit and other users can read them.
_LAUNCH = """IFS= read -rd '' __setup; IFS= read -rd '' __command; exec </dev/null 2>&1
eval "$__setup" || exit; unset __setup; eval "$__command\""""
_TICK = 0.5
_MEASUREMENTS = 4


@dataclass
class Container:
    api: docker.APIClient
    id: str
    keeper: Keeper
    workdir: str
    user: str
    """The image's, for a command that names none."""
    limits: Limits
    lasting: bool = False
    """Whether processes outlive the command that started them."""
    _memory_kills: int = 0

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
        capture = Capture(max_output, until)
        with as_outage("run a command"):
            argv, output = [*(RELAYED if self.lasting else ()), "bash", "-c", _LAUNCH, "bash"], None
            job = self.api.exec_create(self.id, argv, stdin=True, user=user or self.user, workdir="/")["Id"]
            with closing(Stream(self.api.exec_start(job, socket=True))) as stream:
                try:
                    stream.send(self._setup(env or {}))
                    stream.send(command)
                    output = self._follow(job, stream, capture, time.monotonic() + timeout)
                finally:
                    if not (self.lasting and output) or output.overran:
                        self.keeper.end_processes()
                    elif output.exit_code is None:
                        self.keeper.end_latest()
            overran = self._overrun(ended=True)
        if overran and not output.overran:
            return capture.output(None, timed_out=output.timed_out, overran=overran)
        return output

    def path(self, target: str) -> str:
        return target

    def put(self, source: Path, target: str) -> None:
        with as_outage(f"fill {target}"):
            self.keeper.empty(target)
        self.add(source, target)

    def add(self, source: Path, target: str) -> None:
        """Copy a host folder's contents into a folder that exists."""
        with as_outage(f"fill {target}"), tempfile.TemporaryFile() as file:
            if children := sorted(source.iterdir()):
                with tarfile.open(fileobj=file, mode="w") as archive:
                    for child in children:
                        archive.add(child, child.name, filter=_for_every_user)
                file.seek(0)
                self.api.put_archive(self.id, target, file)

    def get(self, target: str) -> bytes | None:
        with as_outage(f"read {target}"):
            return self.keeper.read(target, self.limits.read_mb << 20)

    def _setup(self, env: Mapping[str, str]) -> str:
        exports = "".join(f"export {shlex.quote(f'{name}={value}')}; " for name, value in env.items())
        workdir = shlex.quote(self.workdir)
        # When memory runs out, the kernel is to end the command and not the keeper.
        limits = f"echo 1000 >/proc/self/oom_score_adj; ulimit -c 0 -f {self.limits.disk_mb * 1024}"
        limits += f"; echo $PPID >{LATEST}; chmod 666 {LATEST}" * self.lasting
        enter = f"cd {workdir} || {{ rm -f {workdir}; mkdir -p {workdir} && cd {workdir}; }} || cd /"
        return f"{{ {limits}; {enter}; }} 2>/dev/null; {exports}{ANNOUNCE}"

    def _follow(self, job: str, stream: Stream, capture: Capture, deadline: float) -> Output:
        code, next_check = None, time.monotonic() + _TICK
        while not capture.enough:
            if (chunk := stream.read(min(next_check, deadline) - time.monotonic())) is not None:
                capture.feed(chunk)
            elif not (state := self.api.exec_inspect(job))["Running"]:
                return capture.output(state["ExitCode"])
            else:
                time.sleep(0.02)
            if time.monotonic() >= deadline:
                return capture.output(None, timed_out=True)
            if (began := time.monotonic()) >= next_check:
                if limit := self._overrun(ended=False):
                    return capture.output(None, overran=limit)
                if code is not None:
                    return capture.output(code)
                if not (state := self.api.exec_inspect(job))["Running"]:
                    # A child in the background keeps the stream open.
                    if self.lasting:
                        code = state["ExitCode"]
                    else:
                        self.keeper.end_processes()
                # Measuring a large container is slow, and must not take much of the machine.
                next_check = time.monotonic() + max(_TICK, 5 * (time.monotonic() - began))
        return capture.output(None)

    def _overrun(self, *, ended: bool) -> str | None:
        processes, kills = self.keeper.census()
        known, self._memory_kills = self._memory_kills, kills
        if processes >= self.limits.processes and not ended:
            return "processes"
        if (excess := self._written(ended=ended) - (self.limits.disk_mb << 20)) >= 0:
            if ended:
                self.keeper.trim(excess)
            return DISK
        return "memory" if kills > known else None

    def _written(self, *, ended: bool) -> int:
        """The engine answers 500 if a file vanishes while it measures, as a running command's files do.

        So a measurement may be missed, but never the one after the command has ended.
        """
        for attempt in range(1, _MEASUREMENTS + 1):
            try:
                listed = self.api.containers(all=True, size=True, filters={"id": self.id})
            except APIError as error:
                if not error.is_server_error() or (ended and attempt == _MEASUREMENTS):
                    raise
                time.sleep(0.05 * attempt * ended)
            else:
                return sum(container.get("SizeRw") or 0 for container in listed)
        return 0


def _for_every_user(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """The task chooses which user runs its commands."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
    member.mode = 0o777 if member.isdir() or member.mode & 0o100 else 0o666
    return member
