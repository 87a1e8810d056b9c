"""What is made once for a task and kept: its packages, and its files as its Dockerfile leaves them."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fedskill.trial.sandboxes import folder

_KINDS = ("packages", "files")


def entry(kind: str, name: str) -> Path:
    return (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "fedskill" / kind / name
    )


def has(path: Path) -> bool:
    return path.with_suffix(".whole").exists()


def fill(path: Path, make: Callable[[], object]) -> Path:
    """Once across workers. An entry is made in place, since a virtual environment cannot be moved."""
    if not has(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not has(path):
                folder.remove(path)
                make()
                path.with_suffix(".whole").touch()
    return path


def clear() -> int:
    entries = [path for kind in _KINDS for path in entry(kind, "").glob("*") if path.is_dir()]
    for path in entries:
        with FileLock(path.with_suffix(".lock")):
            path.with_suffix(".whole").unlink(missing_ok=True)
            folder.remove(path)
    return len(entries)
