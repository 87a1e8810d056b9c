"""A container's first process: a root shell that takes orders on its input.

Only this process holds the other end, so even after `kill -9` the container ends with the run. Counting and
killing need no new process, so they work in a container that has used up its share.
"""

import base64
import shlex
import time
from pathlib import PurePosixPath

from fedskill.errors import Outage
from fedskill.trial.sandboxes.docker.stream import Stream

PROGRAM = """(($$ == 1)) || { echo "It needs a process namespace of its own."; exit 1; }
trap '' HUP INT QUIT TERM
while IFS= read -rd '' order; do eval "$order" </dev/null 2>&1; printf '\\0'; done"""
LATEST = "/dev/shm/.command"
"""Where a command notes its process group."""
_PATIENCE = 120
_MARK = "/run/fedskill-started"
_CENSUS = """set -- /proc/[0-9]*; kills=0
for file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [[ -r $file ]] && while read -r key count; do [[ $key == oom_kill ]] && kills=$count; done <$file
done; echo $# $kills"""
_TRIM = f"""find / -xdev -type f -cnewer {_MARK} -printf '%s %p\\0' | sort -zrn |
while ((excess >= 0)) && read -rd '' size path; do rm -f "$path"; ((excess -= size)); done"""


class Keeper:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def prepare(self, workdir: str, *shared: str) -> None:
        """Make the working directory, and folders that every user may write to."""
        folders = shlex.join(shared)
        self._require(f"mkdir -p /run {shlex.quote(workdir)} {folders} && chmod 777 {folders} && : >{_MARK}")

    def empty(self, target: str) -> None:
        """A real, empty folder at `target`, whatever stood there or above it."""
        parents = shlex.join(map(str, reversed(PurePosixPath(target).parents)))
        clear = f'for path in {parents}; do [[ -d $path ]] || rm -f "$path"; done'
        self._require(f"{clear}; rm -rf {shlex.quote(target)} && mkdir -p -m 777 {shlex.quote(target)}")

    def read(self, target: str, limit: int) -> bytes | None:
        test = f'[[ -f $path && ! -L $path ]] && (($(wc -c <"$path") <= {limit}))'
        answer = self._ask(f'path={shlex.quote(target)}; {test} && echo @ && base64 "$path"')
        _, found, encoded = answer.partition("@\n")
        return base64.b64decode(encoded) if found else None

    def end_processes(self) -> None:
        self._ask("kill -KILL -1")

    def end_latest(self) -> None:
        self._ask(f'[[ -f {LATEST} ]] && read -r group <{LATEST} && kill -KILL -- "-$group"')

    def census(self) -> tuple[int, int]:
        """How many processes there are, and how many the kernel has ended for want of memory."""
        processes, kills = self._ask(_CENSUS).split()[-2:]
        return int(processes), int(kills)

    def trim(self, excess: int) -> None:
        """Delete the largest new files, until more than `excess` bytes are gone."""
        self._ask(f"excess={excess}; {_TRIM}")

    def _require(self, order: str) -> None:
        if not (answer := self._ask(f"{order} && echo done")).endswith("done\n"):
            raise Outage(f"the container could not make its folders: {answer.strip()}")

    def _ask(self, order: str) -> str:
        self._stream.send(order)
        answer, deadline = bytearray(), time.monotonic() + _PATIENCE
        while not answer.endswith(b"\0"):
            left = deadline - time.monotonic()
            if left <= 0 or (chunk := self._stream.read(left)) is None:
                raise Outage(f"the container has stopped answering {answer.decode(errors='replace')}".strip())
            answer += chunk
        return answer[:-1].decode(errors="replace")
