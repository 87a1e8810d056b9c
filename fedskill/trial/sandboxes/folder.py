"""A box's files on this machine. An agent has written there, so no link in it is ever followed."""

import fcntl
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

_PREFIX = "fedskill-box-"
_BLOCK = 4096


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def host(self, target: str) -> Path:
        return self.root.joinpath(*_parts(target))

    def make(self, target: str) -> Path:
        """A real, usable folder at `target`, whatever stood there or above it."""
        path = self.root
        for part in _parts(target):
            path /= part
            mode = path.lstat().st_mode if os.path.lexists(path) else None
            if mode is None or not stat.S_ISDIR(mode):
                path.unlink(missing_ok=True)
                path.mkdir(exist_ok=True)
            if mode != stat.S_IFDIR | 0o755:
                path.chmod(0o755)
        return path

    def replace(self, source: Path, target: str) -> None:
        path = self.make(target)
        remove(path)
        try:
            shutil.copytree(source, path, symlinks=True)
        except shutil.Error as error:
            # It lists the files, whose names may be private, before and after each cause.
            cause = re.match(r"\[Errno \d+\] [^:]*", error.args[0][0][2])
            raise OSError(
                f"a file was not copied: {cause[0] if cause else 'it is no regular file'}"
            ) from error

    def read(self, target: str, limit: int) -> bytes | None:
        with suppress(OSError), ExitStack() as stack:
            handle = os.open(self.root, os.O_RDONLY)
            stack.callback(os.close, handle)
            for part in _parts(target):
                handle = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=handle)
                stack.callback(os.close, handle)
            status = os.fstat(handle)
            if stat.S_ISREG(status.st_mode) and status.st_size <= limit:
                return os.read(handle, status.st_size)
        return None

    def sizes(self) -> dict[str, int]:
        """Bytes by path. Nothing counts as empty, so that very many small files weigh too."""
        found, waiting = {}, [str(self.root)]
        while waiting:
            with suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    found[entry.path] = max(status.st_size, _BLOCK)
                    if stat.S_ISDIR(status.st_mode):
                        if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                            Path(entry.path).chmod(status.st_mode | stat.S_IRWXU)
                        waiting.append(entry.path)
        return found

    def trim(self, limit: int) -> bool:
        """Delete the largest files until the rest is under `limit`, and say whether it was over."""
        sizes = self.sizes()
        left = total = sum(sizes.values())
        for path in sorted(sizes, key=lambda path: (sizes[path], len(path)), reverse=True):
            if left < limit:
                break
            with suppress(OSError):
                Path(path).unlink()
                left -= sizes[path]
        return total >= limit


@contextmanager
def temporary() -> Iterator[Folder]:
    """Locked while in use, which is how `remove_abandoned` tells it from one that a killed run left."""
    root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_parent()))
    handle = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield Folder(root)
    finally:
        remove(root)
        os.close(handle)


def remove_abandoned() -> int:
    removed = 0
    for root in _parent().glob(f"{_PREFIX}*"):
        with suppress(OSError), ExitStack() as stack:
            handle = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(os.close, handle)
            # An empty one is about to be locked.
            if os.fstat(handle).st_uid == os.getuid() and any(root.iterdir()):
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                remove(root)
                removed += 1
    return removed


def remove(path: Path) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # These two cope with unreadable folders, and with any depth.
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True, check=False)


def _parent() -> Path:
    """The `process` sandbox writes this path into commands, where it must need no quoting."""
    usual = Path(tempfile.gettempdir()).resolve()
    return usual if re.fullmatch(r"[\w./-]+", str(usual)) else Path("/tmp").resolve()


def _parts(target: str) -> tuple[str, ...]:
    path = PurePosixPath(target)
    if path.root != "/" or ".." in path.parts or not path.name:
        raise ValueError(f"{target!r} is not an absolute path below the sandbox's root")
    return path.parts[1:]
