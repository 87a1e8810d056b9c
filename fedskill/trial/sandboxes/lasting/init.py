"""A lasting box's first process. It starts and ends commands, and the box ends when its line closes."""

import json
import os
import signal
import socket
from contextlib import suppress


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    line, latest = socket.socket(fileno=0), 0
    while True:
        order, handles, _, _ = socket.recv_fds(line, 1 << 16, 2)
        if not order:
            return
        for handle in handles:
            os.set_inheritable(handle, False)
        with suppress(OSError):
            if handles:
                latest = _start(json.loads(order), *handles)
            else:
                os.kill(-1 if order == b"all" else -latest, signal.SIGKILL)
        for handle in handles:
            os.close(handle)
        line.send(b".")


def _start(argv: list[str], output: int, status: int) -> int:
    actions: list[tuple[object, ...]] = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
    actions += [(os.POSIX_SPAWN_DUP2, *pair) for pair in ((output, 1), (output, 2), (status, 3))]
    usual = (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ)
    env = {"PATH": os.environ["PATH"]}
    return os.posix_spawnp(argv[0], argv, env, file_actions=actions, setsid=True, setsigdef=usual)


if __name__ == "__main__":
    main()
