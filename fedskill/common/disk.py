"""The three ways in which a run folder changes. A watcher is told of each, so that it can keep a copy."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Watcher = Callable[[str, Path, bytes], None]

_watchers: list[Watcher] = []


def write(path: Path, data: bytes) -> None:
    """A reader, or a resumed run, sees the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _tell("write", path, data)


def append(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)
    _tell("append", path, data)


def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _tell("remove", path, b"")


CHANGES: dict[str, Callable[[Path, bytes], None]] = {
    "write": write,
    "append": append,
    "remove": lambda path, _: remove(path),
}
"""Repeats a change that a watcher was told of."""


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def _tell(change: str, path: Path, data: bytes) -> None:
    for watcher in _watchers:
        watcher(change, path, data)
