"""The files under the paths that the user gave, and their bytes."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from privacy.readers import databases, limits
from privacy.values import Unreadable

NEVER_READ = (".git", "__pycache__", ".DS_Store")


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    """The part of the path that travels with the file: a skill's folder does, the user's home does not."""

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    def contents(self) -> bytes:
        try:
            if self.path.stat().st_size > limits.FILE_BYTES:
                raise Unreadable(f"larger than {limits.FILE_BYTES:,} bytes")
            if not self.path.is_file():
                raise Unreadable("not a regular file")
            data = self.path.read_bytes()
            if data.startswith(databases.SQLITE) and File(Path(f"{self.path.resolve()}-wal"), "").size:
                raise Unreadable(
                    "the database's newest rows are in its -wal file; close the program that has it open, "
                    "or audit a copy made with sqlite3's .backup"
                )
        except OSError as error:
            raise Unreadable(error.strerror or "cannot be read") from None
        return data


class Walker:
    def __init__(self, exclude: Iterable[str], skip: Iterable[Path] = ()) -> None:
        self._exclude = (*NEVER_READ, *exclude)
        self._skip = {path.resolve() for path in skip}
        self.unlisted: list[tuple[str, str]] = []

    def _walk(self, path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        if any(fnmatch(path.name, pattern) or fnmatch(path.as_posix(), pattern) for pattern in self._exclude):
            return
        if self._skip and Path(os.path.realpath(path)) in self._skip:
            return
        try:
            if not path.is_dir():
                yield path
            elif path.resolve() not in above:
                for child in sorted(path.iterdir()):
                    yield from self._walk(child, (*above, path.resolve()))
        except OSError as error:
            self.unlisted.append((str(path), error.strerror or "cannot be listed"))

    def files(self, roots: Iterable[Path]) -> list[File]:
        found: dict[str, File] = {}
        for root in map(Path, roots):
            paths = list(self._walk(root))
            if not paths and root.is_dir():
                self.unlisted.append((str(root), "the folder holds no file to read"))
            for path in paths:
                found.setdefault(os.path.normpath(path.absolute()), File(path, _seen_as(root, path)))
        return list(found.values())


def _seen_as(root: Path, path: Path) -> str:
    if path != root:
        return (Path(root.name.removeprefix("..")) / path.relative_to(root)).as_posix()
    if not path.is_absolute() and ".." not in path.parts:
        return path.as_posix()
    return f"{path.parent.name}/{path.name}" if path.name.lower() == "skill.md" else path.name
