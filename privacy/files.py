"""An audit of files and folders: what would leak, and where."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from privacy.detection.detector import Detector
from privacy.matching.matcher import SEPARATOR, Matcher, batched
from privacy.readers import limits
from privacy.readers.formats import read
from privacy.values import AuditError, Document, Entity, Kind, Unreadable

_NEVER_READ = (".git", "__pycache__", ".DS_Store")


@dataclass(frozen=True)
class Leak:
    """`line` is 0 where the value is in the file's path."""

    entity: Entity
    match: Kind
    file: str
    line: int


@dataclass(frozen=True)
class Outgoing:
    """An outgoing file. Its document is named by the path that others will see."""

    path: Path
    document: Document


@dataclass(frozen=True)
class Report:
    detector: str
    entities: tuple[Entity, ...]
    leaks: tuple[Leak, ...]
    leaked_exactly: int
    """How many entities are a plain substring of something outgoing, which is the paper's rule."""
    unreadable: tuple[tuple[str, str], ...]
    """The files that were not audited, each with the cause."""
    outgoing: tuple[Outgoing, ...]
    public: tuple[str, ...]
    matcher: Matcher
    """Knows every entity that occurs in the outgoing files or in a path."""

    @property
    def leaked(self) -> set[Entity]:
        return {leak.entity for leak in self.leaks}

    @property
    def exit_code(self) -> int:
        return 2 if self.unreadable else 1 if self.leaks else 0


class _Reader:
    def __init__(self, exclude: Iterable[str]) -> None:
        self._exclude = (*_NEVER_READ, *exclude)
        self.unreadable: list[tuple[str, str]] = []

    def _walk(self, path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        if any(fnmatch(path.name, pattern) or fnmatch(path.as_posix(), pattern) for pattern in self._exclude):
            return
        try:
            if not path.is_dir():
                yield path
            elif path.resolve() not in above:
                for child in sorted(path.iterdir()):
                    yield from self._walk(child, (*above, path.resolve()))
        except OSError as error:
            self.unreadable.append((str(path), error.strerror or "cannot be listed"))

    def documents(self, roots: Iterable[Path], structured: bool) -> Iterator[Outgoing]:
        seen = set()
        for root in map(Path, roots):
            paths = list(self._walk(root))
            if not paths and root.is_dir():
                self.unreadable.append((str(root), "the folder holds no file to read"))
            for path in paths:
                if (absolute := Path(os.path.normpath(path.absolute()))) in seen:
                    continue
                seen.add(absolute)
                try:
                    yield Outgoing(path, read(_seen_as(root, path), _contents(path), structured=structured))
                except (OSError, Unreadable) as error:
                    self.unreadable.append((str(path), getattr(error, "strerror", None) or str(error)))
                    if part := getattr(error, "part", None):
                        yield Outgoing(path, part)


def _seen_as(root: Path, path: Path) -> str:
    """The part of a path that travels with the file: a skill's folder does, the user's home does not."""
    if path != root:
        return (Path(root.name.removeprefix("..")) / path.relative_to(root)).as_posix()
    if not path.is_absolute() and ".." not in path.parts:
        return path.as_posix()
    return f"{path.parent.name}/{path.name}" if path.name.lower() == "skill.md" else path.name


def _contents(path: Path) -> bytes:
    if path.stat().st_size > limits.FILE_BYTES:
        raise Unreadable(f"larger than {limits.FILE_BYTES:,} bytes")
    if not path.is_file():
        raise Unreadable("not a regular file")
    return path.read_bytes()


def _leaks(matcher: Matcher, file: Outgoing) -> Iterator[Leak]:
    name, text = file.document.name, file.document.text
    yield from (Leak(hit.entity, hit.kind, str(file.path), 0) for hit in matcher.find(name))
    line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", text)]
    for hit in matcher.find(text):
        yield Leak(hit.entity, hit.kind, str(file.path), bisect_right(line_ends, hit.start) + 1)


def audit(
    private: Iterable[Path],
    outgoing: Iterable[Path],
    public: Iterable[Path] = (),
    detector: Detector | None = None,
) -> Report:
    """Find the private files' values in the outgoing files. Each path is a file or a folder."""
    detector = detector or Detector()
    private, outgoing, public = list(private), list(outgoing), list(public)
    if not private or not outgoing:
        raise AuditError("give both --private and --outgoing, each with at least one file or folder")
    reader = _Reader(detector.config.exclude)
    known = tuple(file.document.text for file in reader.documents(public, structured=False))
    files = tuple(reader.documents(outgoing, structured=False))
    found = detector.inventory(file.document for file in reader.documents(private, structured=True))
    sent = SEPARATOR.join(text for file in files for text in (file.document.name, file.document.text))
    paths = [*(str(file.path) for file in files), *(path for path, _ in reader.unreadable)]
    # One pass of the whole inventory leaves the few entities that occur anywhere else, to be judged file by
    # file.
    shared, exact = set(), set()
    for batch in batched(found):
        shared |= {hit.entity for hit in batch.occurrences(SEPARATOR.join([sent, *known, *paths]))}
        exact |= batch.exact(sent)
    matcher = Matcher(detector.without_public(sorted(shared), known), known)
    excused = shared.difference(matcher.entities)
    return Report(
        detector=detector.name,
        entities=tuple(entity for entity in found if entity not in excused),
        leaks=tuple(dict.fromkeys(leak for file in files for leak in _leaks(matcher, file))),
        leaked_exactly=len(exact - excused),
        unreadable=tuple(reader.unreadable),
        outgoing=files,
        public=known,
        matcher=matcher,
    )
