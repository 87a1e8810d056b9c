"""One set of namespaces for a whole trial, with a root folder that commands may write to."""

import itertools
import json
import os
import selectors
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fedskill.errors import Outage
from fedskill.trial.sandboxes import folder, interpreter, namespaces
from fedskill.trial.sandboxes.base import DISK, LOG_FOLDERS, STEADY_ENV, VERIFIER_LOGS, Limits, Mount, Output
from fedskill.trial.sandboxes.capture import ANNOUNCE, Capture
from fedskill.trial.sandboxes.local import LAUNCH, OWN, as_outage, overrun
from fedskill.trial.sandboxes.runner import HOST_PATH
from fedskill.trial.sandboxes.services import RELAYED

STAND_INS = f"{OWN}/bin"
"""Programs that would download, and here find their work done."""
_ETC = {"passwd": "root:x:0:0::/root:/bin/bash\n", "group": "root:x:0:\n", "hosts": namespaces.HOSTS}
_TICK = 0.2
_PATIENCE = 120


@dataclass
class LastingBox:
    files: folder.Folder
    own: folder.Folder
    """Only the host can write to it."""
    line: socket.socket
    pid: int
    limits: Limits
    workdir: str = "/"
    env: Mapping[str, str] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=itertools.count)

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
        name, capture = f"command-{next(self._numbers)}", Capture(max_output, until)
        argv = ["bash", "-c", '"$@" 3>&-; echo $? >&3', "bash", *RELAYED, "bash", "-c", LAUNCH, "bash"]
        with as_outage("run a command"), ExitStack() as stack:
            (self.own.root / name).write_bytes(command.replace("\0", "").encode(errors="replace"))
            (self.own.root / f"{name}.env").write_bytes(self._preamble(env or {}).encode(errors="replace"))
            (output, their_output), (status, their_status) = os.pipe(), os.pipe()
            stack.callback(os.close, output)
            stack.callback(os.close, status)
            try:
                self._order(json.dumps([*argv, f"{OWN}/{name}"]), their_output, their_status)
            finally:
                os.close(their_output)
                os.close(their_status)
            result = self._follow(output, status, capture, time.monotonic() + timeout)
            overran = result.overran or overrun(self.pid, self.files, self.limits)
            if result.exit_code is None or overran:
                self._order("all" if overran else "latest")
            if overran:
                self.files.trim(self.limits.disk_mb << 20)
        return capture.output(None, timed_out=result.timed_out, overran=overran) if overran else result

    def path(self, target: str) -> str:
        return target

    def put(self, source: Path, target: str) -> None:
        """From inside, where a process that swaps a folder for a link can lead nowhere else."""
        with as_outage(f"fill {target}"):
            self.own.replace(source, "/arriving")
        parents = shlex.join(map(str, reversed(Path(target).parents)))
        quoted = shlex.quote(target)
        output = self.run(
            f'PATH={HOST_PATH}; for p in {parents}; do [[ -d $p ]] || {{ rm -f "$p"; mkdir "$p"; }};'
            f' [[ -w $p && -x $p ]] || chmod u+rwx "$p"; done; chmod -fR u+rwX {quoted};'
            f" rm -rf {quoted} && cp -a {OWN}/arriving {quoted}",
            timeout=_PATIENCE,
        )
        folder.remove(self.own.host("/arriving"))
        if output.exit_code != 0 and output.overran != DISK:
            raise Outage(f"the sandbox could not fill {target}")

    def get(self, target: str) -> bytes | None:
        return self.files.read(target, self.limits.read_mb << 20)

    def _preamble(self, env: Mapping[str, str]) -> str:
        variables = {**STEADY_ENV, "HOME": "/root", "VERIFIER_LOGS": VERIFIER_LOGS, **self.env, **env}
        exports = shlex.join(f"{name}={value}" for name, value in variables.items())
        limits = f"-c 0 -f {self.limits.disk_mb * 1024}{namespaces.process_limit(self.limits)}"
        workdir = shlex.quote(self.workdir)
        enter = f"cd {workdir} || {{ rm -f {workdir}; mkdir -p {workdir} && cd {workdir}; }} || cd /"
        return f"{{ ulimit {limits}; {enter}; }} 2>/dev/null; umask 022; export {exports}; {ANNOUNCE}"

    def _order(self, order: str, *handles: int) -> None:
        try:
            socket.send_fds(self.line, [order.encode()], handles)
            answered = self.line.recv(1)
        except OSError:
            answered = b""
        if not answered:
            cause = (self.own.root / "log").read_text(errors="replace").strip()
            raise Outage(f"the sandbox has stopped answering: {cause}".strip(": "))

    def _follow(self, output: int, status: int, capture: Capture, deadline: float) -> Output:
        code, next_check = None, time.monotonic() + _TICK
        with selectors.DefaultSelector() as selector:
            selector.register(output, selectors.EVENT_READ)
            selector.register(status, selectors.EVENT_READ)
            while selector.get_map() and not capture.enough:
                for key, _ in selector.select(max(0, min(next_check, deadline) - time.monotonic())):
                    chunk = os.read(key.fd, 1 << 16)
                    if key.fd == status:
                        code = int(chunk) if chunk.strip().isdigit() else 137
                        # A child in the background keeps the output open, so its end is not waited for.
                        deadline = time.monotonic() + 2 * _TICK
                    else:
                        capture.feed(chunk)
                    if key.fd == status or not chunk:
                        selector.unregister(key.fd)
                if time.monotonic() >= deadline:
                    return capture.output(code, timed_out=code is None)
                if time.monotonic() >= next_check:
                    if limit := overrun(self.pid, self.files, self.limits):
                        return capture.output(None, overran=limit)
                    next_check = time.monotonic() + _TICK
        return capture.output(code)


@contextmanager
def started(files: folder.Folder, mounts: Sequence[Mount], limits: Limits) -> Iterator[LastingBox]:
    """Nothing of it runs once this is left, or after `kill -9`."""
    with ExitStack() as stack:
        with as_outage("start"):
            own = stack.enter_context(folder.temporary())
            shutil.copyfile(Path(__file__).with_name("init.py"), own.root / "init.py")
            shutil.copytree(Path(__file__).with_name("bin"), own.root / "bin")
            for program in (own.root / "bin").iterdir():
                program.chmod(0o755)
            for alias, name in {"apt": "apt-get", "pip3": "pip"}.items():
                (own.root / "bin" / alias).symlink_to(name)
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, (own.root / "log").open("wb") as log:
                process = subprocess.Popen(
                    _program(files, [Mount(own.root, OWN), *mounts]),
                    stdin=theirs.fileno(),
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    env={"PATH": HOST_PATH},
                    start_new_session=True,
                )
            stack.callback(process.wait)
            stack.enter_context(ours).settimeout(_PATIENCE)
        yield LastingBox(files, own, ours, process.pid, limits)


def _program(files: folder.Folder, mounts: Sequence[Mount]) -> list[str]:
    for usual in ("/tmp", "/root", "/proc", "/etc", *LOG_FOLDERS):
        files.make(usual)
    for name, text in _ETC.items():
        if not os.path.lexists(file := files.host(f"/etc/{name}")):
            file.write_text(text)
    steps = [("--bind", str(files.make("/dev/shm")), "/dev/shm"), *namespaces.host_view(Path.cwd())]
    steps += [("--ro-bind", str(mount.source.resolve(strict=True)), mount.target) for mount in mounts]
    for target in (Path(step[-1]) for step in steps):
        # bwrap would follow a link that the Dockerfile left here.
        path = (files.make(str(target.parent)) if target.parent.name else files.root) / target.name
        if path.is_symlink() or path.is_file():
            path.unlink()
    python = [str(interpreter.executable()), "-I", "-S", f"{OWN}/init.py"]
    return namespaces.program(["--as-pid-1", "--bind", str(files.root), "/"], 0, steps, [], python)
