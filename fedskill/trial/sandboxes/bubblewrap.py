"""Linux namespaces: no network, and of the host's files only its programs and this Python."""

import platform
import re
import shutil
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes import interpreter
from fedskill.trial.sandboxes.base import Limits, Mount
from fedskill.trial.sandboxes.folder import Folder
from fedskill.trial.sandboxes.local import HOME, OWN, LocalBox, LocalSandbox

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"),
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_ETC = {
    "passwd": f"agent:x:1000:1000::{HOME}:/bin/bash\n",
    "group": "agent:x:1000:\n",
    "hosts": "127.0.0.1 localhost sandbox\n",
}

Step = tuple[str, ...]
"""One of bwrap's mount options. Its last word is the path in the box."""


class _Box(LocalBox):
    def __init__(
        self, files: Folder, environment: Environment, mounts: Sequence[Mount], limits: Limits
    ) -> None:
        super().__init__(files, environment, mounts, limits)
        self.writable.append("/dev/shm")
        self._read_only = [*_host_view(Path.cwd()), ("--ro-bind", str(files.host(OWN)), OWN)]
        for name, text in _ETC.items():
            (files.host(OWN) / name).write_text(text)
            self._read_only.append(("--ro-bind", str(files.host(OWN) / name), f"/etc/{name}"))
        self._read_only += [("--ro-bind", str(mount.source), mount.target) for mount in mounts]

    def path(self, target: str) -> str:
        return target

    def ulimits(self) -> str:
        # An older kernel would count all of the user's processes, not the box's. The limit counts threads.
        release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        return super().ulimits() + (f" -u {2 * self.limits.processes}" if release >= (5, 14) else "")

    def program(self, argv: list[str]) -> list[str]:
        steps = [("--bind", str(self.files.make(path)), path) for path in {*self.writable, *self._pinned()}]
        ordered = sorted([*steps, *self._read_only], key=lambda step: Path(step[-1]).parts)
        sealed = ["/", "/dev", *(step[-1] for step in ordered if step[0] == "--tmpfs")]
        ordered += [("--remount-ro", path) for path in sealed]
        return [shutil.which("bwrap") or "bwrap", *_ISOLATION, *(w for step in ordered for w in step), *argv]

    def _pinned(self) -> set[str]:
        """Folders between a writable one and a mount in it.

        As mount points themselves, they cannot be swapped for links that the next command would follow.
        """
        sealed = tuple(f"{Path(step[-1])}/" for step in self._read_only)
        writable = tuple(f"{Path(path)}/" for path in self.writable)
        inside = [target for target in (*sealed, *writable) if target.startswith(writable)]
        parents = {f"{parent}/" for target in inside for parent in Path(target).parents}
        return {path[:-1] for path in parents if path.startswith(writable) and not path.startswith(sealed)}


@cache
def _host_view(here: Path) -> list[Step]:
    """The system and this Python, less whatever of the project or the user's work lies inside them."""
    links = [path for path in map(Path, _SYSTEM) if path.is_symlink()]
    wanted = {path for path in (*map(Path, _SYSTEM), *interpreter.installation()) if path.exists()}
    wanted -= {Path("/"), *links}
    steps: list[Step] = [("--symlink", str(link.readlink()), str(link)) for link in links]
    shown = dict.fromkeys(wanted, True) | dict.fromkeys(_private(here) - wanted, False)
    for path, visible in shown.items():
        inherited = next((shown[parent] for parent in path.parents if parent in shown), False)
        if visible and not inherited:
            steps.append(("--ro-bind", str(path), str(path)))
        elif inherited and not visible:
            steps.append(("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", "/dev/null", str(path)))
    return steps


def _private(here: Path) -> set[Path]:
    project = Path(__file__).resolve().parents[3]
    found = {project}
    for folder in (project, here, *interpreter.package_folders()):
        found |= {folder / name for name in ("tasks_manifest", "fedskill", "reports", ".env")}
    return {path for path in found if path.exists()}


class Bubblewrap(LocalSandbox):
    box = _Box

    def problem(self) -> str | None:
        if sys.platform != "linux" or not shutil.which("bwrap"):
            return "it needs Linux and the bwrap program (apt install bubblewrap)"
        try:
            with self.open(Environment()) as box:
                output = box.run("python3 -c pass", timeout=60)
        except Outage as error:
            return f"{error} (it needs unprivileged user namespaces)"
        return None if output.exit_code == 0 else f"Python does not start in it: {output.text.strip()}"
