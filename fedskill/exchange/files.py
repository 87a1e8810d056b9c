"""Skill files as teams keep them: bytes and an executable bit, under names that suit every file system."""

import re
import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, PlainSerializer, PlainValidator

from fedskill.client.folders import is_litter
from fedskill.common.base import Frozen
from fedskill.protocol.skills import MANIFEST, NOTES, safe_path, skill_of

_NOT_ON_WINDOWS = re.compile(r'[<>"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @cached_property
    def text(self) -> str | None:
        """`None` for a binary asset."""
        try:
            return None if b"\0" in self.data else self.data.decode()
        except UnicodeDecodeError:
            return None

    def holding(self, lines: Iterable[str]) -> "File":
        return File("".join(lines).encode(), self.executable)


Tree = dict[str, File]


def lines_of(file: File | None) -> list[str]:
    """With their ends. Only a line feed ends one, as in git."""
    return re.findall(r"[^\n]*\n|[^\n]+", file.text or "") if file else []


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def folded(name: str) -> str:
    """Two names that fold alike are one file on macOS or Windows."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_manifest(path: str) -> bool:
    return folded(path.partition("/")[2]) == folded(MANIFEST)


def is_prose(path: str) -> bool:
    """Whether a part of the file is of use without the rest."""
    return path.lower().endswith((".md", ".markdown"))


def shareable(path: str) -> str:
    parts = safe_path(path).split("/")
    if folded(parts[0]) == NOTES:
        raise ValueError(f"{NOTES} never leaves its team")
    if any(map(is_litter, parts)):
        raise ValueError(f"{path!r} is hidden, or a tool's own file")
    if any(map(_NOT_ON_WINDOWS.search, parts)):
        raise ValueError(f"{path!r} cannot be a file's name on Windows")
    return path


def clash(paths: Iterable[str]) -> str | None:
    """Why these files cannot lie side by side on every file system, if they cannot."""
    taken: dict[str, str] = {}
    for path in sorted(paths):
        parts = path.split("/")
        for name in [*("/".join(parts[:depth]) + "/" for depth in range(1, len(parts))), path]:
            if (other := taken.setdefault(folded(name).rstrip("/"), name)) != name:
                return f"{other!a} and {name!a} would be one name on some file systems"
    return None


def by_skill(files: Mapping[str, _Value]) -> dict[str, dict[str, _Value]]:
    skills: dict[str, dict[str, _Value]] = {}
    for path in sorted(files):
        skills.setdefault(skill_of(path), {})[path] = files[path]
    return skills


class _Stored(Frozen):
    """Inside JSON, line ends and modes survive git's settings, and lines can still be reviewed."""

    executable: bool = False
    lines: tuple[str, ...] = ()
    base64: str = ""


def _loaded(value: Any) -> File:
    if isinstance(value, File):
        return value
    stored = _Stored.model_validate(value)
    return File(b64decode(stored.base64, validate=True) + "".join(stored.lines).encode(), stored.executable)


def _dumped(file: File) -> dict[str, Any]:
    content = {"base64": b64encode(file.data).decode()} if file.text is None else {"lines": lines_of(file)}
    return {"executable": file.executable, **content}


StoredFile = Annotated[File, PlainValidator(_loaded), PlainSerializer(_dumped)]
SharedPath = Annotated[str, AfterValidator(shareable)]
StoredTree = dict[SharedPath, StoredFile]


class Edit(Frozen):
    """One file before and after. `None` is no file."""

    before: StoredFile | None
    after: StoredFile | None

    @property
    def inherited(self) -> set[str]:
        return set(map(bare, lines_of(self.before)))

    @property
    def written(self) -> set[str]:
        return set(map(bare, lines_of(self.after))) - self.inherited


Edits = dict[SharedPath, Edit]


def changes(old: Mapping[str, File], new: Mapping[str, File | None]) -> dict[str, Edit]:
    pairs = {path: (old.get(path), new.get(path)) for path in sorted({*old, *new})}
    return {path: Edit(before=one, after=other) for path, (one, other) in pairs.items() if one != other}


def updated(tree: Mapping[str, File], files: Mapping[str, File | None]) -> Tree:
    return {path: file for path, file in sorted({**tree, **files}.items()) if file}
