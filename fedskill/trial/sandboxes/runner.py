"""Runs one program on this machine, under limits, and leaves nothing of it running."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO

from fedskill.trial.sandboxes.base import Output
from fedskill.trial.sandboxes.capture import Capture

HOST_PATH = "/usr/local/bin:/usr/bin:/bin"
_TICK = 0.2
# Only this process holds the other end of standard input, so even after `kill -9` the group ends with it.
_LIFELINE = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


def run_program(
    argv: Sequence[str], capture: Capture, timeout: float, overrun: Callable[[int], str | None]
) -> Output:
    """`overrun` takes the program's process id and names a limit that has been passed."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _LIFELINE, "sh", *argv],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd="/",
        env={"PATH": HOST_PATH},
        start_new_session=True,
    ) as process:

        def wait(seconds: float) -> int | None:
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(seconds)
                return code if code >= 0 else 128 - code
            return None

        assert process.stdout
        return follow(process.pid, process.stdout, wait, capture, timeout, overrun)


def follow(
    pid: int,
    pipe: IO[bytes],
    wait: Callable[[float], int | None],
    capture: Capture,
    timeout: float,
    overrun: Callable[[int], str | None],
) -> Output:
    """Reads a started program's output, then kills its group. `wait` gives its exit code once it has one."""
    deadline, next_check, code = time.monotonic() + timeout, time.monotonic() + _TICK, None
    with selectors.DefaultSelector() as selector, ExitStack() as stack:
        stack.callback(_kill, pid)
        selector.register(pipe, selectors.EVENT_READ)
        while not capture.enough:
            # A child left in the background keeps the pipe open, so its end is not waited for.
            code = wait(0) if code is None else code
            patience = max(0, min(next_check, deadline) - time.monotonic()) if code is None else 0
            ready = selector.select(patience)
            if ready and (chunk := os.read(pipe.fileno(), 1 << 16)):
                capture.feed(chunk)
            elif code is not None:
                return capture.output(code)
            elif ready:
                code = wait(patience)
            if time.monotonic() >= deadline:
                return capture.output(None, timed_out=True)
            if time.monotonic() >= next_check:
                if limit := overrun(pid):
                    return capture.output(None, overran=limit)
                next_check = time.monotonic() + _TICK
    return capture.output(None)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
