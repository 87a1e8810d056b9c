"""Runs one program on this machine, under limits, and leaves nothing of it running."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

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
        try:
            return _follow(process, capture, time.monotonic() + timeout, overrun)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _follow(
    process: "subprocess.Popen[bytes]",
    capture: Capture,
    deadline: float,
    overrun: Callable[[int], str | None],
) -> Output:
    assert process.stdout
    next_check = time.monotonic() + _TICK
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while not capture.enough:
            # A child left in the background keeps the pipe open, so its end is not waited for.
            ended = process.poll() is not None
            wait = 0 if ended else max(0, min(next_check, deadline) - time.monotonic())
            ready = selector.select(wait)
            if ready and (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                capture.feed(chunk)
            elif ended:
                return capture.output(
                    process.returncode if process.returncode >= 0 else 128 - process.returncode
                )
            elif ready:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(wait)
            if time.monotonic() >= deadline:
                return capture.output(None, timed_out=True)
            if time.monotonic() >= next_check:
                if limit := overrun(process.pid):
                    return capture.output(None, overran=limit)
                next_check = time.monotonic() + _TICK
    return capture.output(None)
