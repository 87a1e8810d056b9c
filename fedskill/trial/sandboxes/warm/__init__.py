"""Runs a Python program in a fork of an interpreter that has already imported the tasks' packages.

Starting Python and importing them takes several times as long as a built-in task's program or verifier runs.
Every fork starts from the same state, so nothing that one program does in memory reaches the next.
"""

import atexit
import json
import os
import socket
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from select import POLLIN, poll
from threading import Lock
from typing import TypedDict

from fedskill.trial.sandboxes import folder, interpreter
from fedskill.trial.sandboxes.base import STEADY_ENV, Output
from fedskill.trial.sandboxes.capture import Capture
from fedskill.trial.sandboxes.local import OWN
from fedskill.trial.sandboxes.runner import follow

_starting = Lock()
_parents: list["_Parent"] = []


class Program(TypedDict):
    source: str
    path: str | None
    """It runs as `python3 -I PATH` would or, without one, as `python3 -`."""
    root: str
    """The box's folder, whose lent Python the fork stands for."""
    workdir: str
    env: dict[str, str]
    file_bytes: int


def run(program: Program, capture: Capture, timeout: float, overrun: Callable[[int], str | None]) -> Output:
    with _starting:
        if not _parents or _parents[-1].is_lost:
            _parents.append(_Parent())
        parent = _parents[-1]
    capture.hide(str(parent.files.root))
    (line, theirs), (output, printed) = socket.socketpair(), os.pipe()
    with line, open(output, "rb", buffering=0) as pipe:  # noqa: PTH123 - a descriptor
        with theirs, open(printed, "wb"):  # noqa: PTH123
            socket.send_fds(parent.requests, [b"."], [theirs.fileno(), printed])
        line.sendall(json.dumps(program).encode() + b"\n")
        if (pid := _number(line)) <= 0:
            raise OSError("Python did not start")

        def wait(seconds: float) -> int | None:
            line.settimeout(seconds)
            try:
                return ~_number(line)
            except (TimeoutError, BlockingIOError):
                return None

        return follow(pid, pipe, wait, capture, timeout, overrun)


def _number(line: socket.socket) -> int:
    """First the fork's process id, and then its exit code with every bit inverted."""
    if not (data := line.recv(8)):
        raise OSError("the Python that programs are forked from has ended")
    return int.from_bytes(data, signed=True)


class _Parent:
    def __init__(self) -> None:
        with ExitStack() as stack:
            self.files = stack.enter_context(folder.temporary())
            interpreter.write_environment(self.files.make(OWN))
            self.requests, theirs = socket.socketpair()
            python, script = self.files.host(f"{OWN}/bin/python3"), Path(__file__).with_name("parent.py")
            with theirs:
                process = subprocess.Popen(
                    [python, "-P", script, str(theirs.fileno()), str(self.files.root)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=[theirs.fileno()],
                    cwd="/",
                    env=STEADY_ENV,
                    start_new_session=True,
                )
            stack.enter_context(process)
            stack.enter_context(self.requests)
            atexit.register(stack.pop_all().close)

    @property
    def is_lost(self) -> bool:
        """It never writes here, so there is something to read only once it has ended."""
        (events := poll()).register(self.requests, POLLIN)
        return bool(events.poll(0)) or not self.files.root.exists()
