"""A script for the lent Python: it imports, then forks for each request. It never reads a program itself."""

import atexit
import gc
import json
import os
import resource
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

MODULES = "csv decimal email.parser email.policy html pathlib statistics docx openpyxl pptx pypdf"


def serve(requests: socket.socket) -> list[int]:
    """Returns only in a fork, with its request's descriptors. Forks end when `requests` is closed."""
    lines: dict[int, int] = {}

    def reap(*_: object) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                code, line = os.waitstatus_to_exitcode(ended[1]), lines.pop(ended[0])
                with suppress(OSError):
                    os.write(line, (~(code if code >= 0 else 128 - code)).to_bytes(8, signed=True))
                os.close(line)

    signal.signal(signal.SIGCHLD, reap)
    while given := socket.recv_fds(requests, 1, 2)[1]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if not (pid := os.fork()):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            for other in (requests.detach(), *lines.values()):
                os.close(other)
            return given
        lines[pid] = given[0]
        os.close(given[1])
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for pid in list(lines):
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    os._exit(0)


def enter(line: int, output: int, root: str) -> dict[str, Any]:
    """Becomes what a fresh `python3` in the box would be."""
    os.setsid()
    with open(line, "rb") as request:
        program: dict[str, Any] = json.loads(request.readline())
        os.write(line, os.getpid().to_bytes(8))
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The limit is lower already.
        resource.setrlimit(resource.RLIMIT_FSIZE, (program["file_bytes"],) * 2)
    os.umask(0o022)
    os.chdir(program["workdir"])
    os.environ.update(program["env"], PWD=program["workdir"])
    for name in ("executable", "prefix", "exec_prefix"):
        setattr(sys, name, getattr(sys, name).replace(root, program["root"]))
    sys.path = [*[""] * (not program["path"]), *(entry.replace(root, program["root"]) for entry in sys.path)]
    sys.argv = [program["path"] or "-"]
    os.write(1, b"\036")
    return program


def execute(source: str, path: str) -> int:
    """The exit code. An error is shown as Python would show it, without this frame."""
    sys.modules["__main__"] = main = ModuleType("__main__")
    main.__file__ = path
    try:
        try:
            exec(compile(source, path, "exec"), vars(main))
        finally:
            flush()
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return (stop.code or 0) % 256
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001 - the program's own
        frames = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0


def leave(code: int) -> None:
    """Python's own ending would also take the imported packages apart, which is most of a fork's cost."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    del sys.modules["__main__"]
    gc.collect()  # Closes the files that the program left open.
    flush()
    os._exit(code)


def flush() -> None:
    for stream in (sys.stderr, sys.stdout):
        with suppress(AttributeError, ValueError, OSError):
            stream.flush()


if __name__ == "__main__":
    gc.disable()
    for module in MODULES.split():
        import_module(module)
    gc.freeze()
    gc.enable()
    line, output = serve(socket.socket(fileno=int(sys.argv[1])))
    program = enter(line, output, sys.argv[2])
    leave(execute(program["source"], program["path"] or "<stdin>"))
