"""bwrap's command line: no network, and of the host's files only its programs and this Python."""

import platform
import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from fedskill.trial.sandboxes import interpreter
from fedskill.trial.sandboxes.base import Limits

HOSTS = "127.0.0.1 localhost sandbox\n"
_ISOLATION = (
    "--unshare-all",
    "--unshare-user",
    "--new-session",
    "--cap-drop",
    "ALL",
    "--hostname",
    "sandbox",
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")

Step = tuple[str, ...]
"""One of bwrap's mount options. Its last word is the path in the box."""


def program(
    options: Sequence[str], user: int, steps: Iterable[Step], sealed: Sequence[str], argv: Sequence[str]
) -> list[str]:
    """`sealed` folders become read-only once everything is mounted in them."""
    ordered = sorted(steps, key=lambda step: Path(step[-1]).parts)
    masks = [step[-1] for step in ordered if step[0] == "--tmpfs"]
    ordered += [("--remount-ro", path) for path in (*sealed, "/dev", *masks)]
    start = [shutil.which("bwrap") or "bwrap", *_ISOLATION, "--uid", str(user), "--gid", str(user), *options]
    return [*start, "--proc", "/proc", "--dev", "/dev", *(word for step in ordered for word in step), *argv]


def process_limit(limits: Limits) -> str:
    """For `ulimit`, which counts threads. An older kernel would count all of the user's, not the box's."""
    release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    return f" -u {2 * limits.processes}" if release >= (5, 14) else ""


@cache
def host_view(here: Path) -> list[Step]:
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
