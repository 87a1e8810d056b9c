"""Libraries of skills, and the patches that change them."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from fedskill.common.base import Frozen, SafeText

MANIFEST = "SKILL.md"
NOTES = "private-notes"
"""In a setting with notes, the skill that stays with its client."""


def safe_path(path: str) -> str:
    """Accept only `skill/file`, spelled so that it stays inside a library on any file system."""
    parts = path.split("/")
    if len(parts) < 2:
        raise ValueError(f"{path!r} is not inside a skill's folder")
    if len(path.encode(errors="replace")) > 240:
        raise ValueError("a path is longer than 240 bytes")
    if not path.isprintable() or re.search(r"[\\:]", path) or any(not p.strip(". ") for p in parts):
        raise ValueError(f"{path!r} is not a plain relative path")
    return path


SafePath = Annotated[str, AfterValidator(safe_path)]


def skill_of(path: str) -> str:
    return path.partition("/")[0]


class Change(Frozen):
    op: Literal["ADD", "EDIT", "DELETE"]
    path: SafePath
    content: SafeText = ""
    """The file's whole new text."""


class Patch(Frozen):
    changes: tuple[Change, ...] = ()
    summary: SafeText = ""

    @property
    def written(self) -> dict[str, str]:
        return {change.path: change.content for change in self.changes if change.op != "DELETE"}

    @property
    def deleted(self) -> list[str]:
        return [change.path for change in self.changes if change.op == "DELETE"]

    def parted(self, skill: str) -> tuple["Patch", "Patch"]:
        """The patch without its changes to one skill, and those, with any summary that may tell of them."""
        own = tuple(change for change in self.changes if skill_of(change.path) == skill)
        rest = tuple(change for change in self.changes if change not in own)
        return (Patch(changes=rest), Patch(changes=own, summary=self.summary)) if own else (self, Patch())


class Library(Frozen):
    """Text files by path, one folder per skill."""

    files: dict[SafePath, SafeText] = {}

    @model_validator(mode="after")
    def _fits_a_file_system(self) -> Self:
        for path in self.files:
            if clash := next((p for p in map(str, PurePosixPath(path).parents) if p in self.files), None):
                raise ValueError(f"{clash!r} is both a file and a folder")
        return self

    @property
    def skills(self) -> list[str]:
        return sorted({skill_of(path) for path in self.files})

    @property
    def size(self) -> int:
        return sum(len(text.encode()) for text in self.files.values())

    def skill(self, name: str) -> dict[str, str]:
        return {path: text for path, text in self.files.items() if skill_of(path) == name}

    def apply(self, patch: Patch) -> "Library":
        """Changes take effect in order. A file displaces whatever stands where it must go."""
        files = dict(self.files)
        for change in patch.changes:
            if change.op == "DELETE":
                files.pop(change.path, None)
            else:
                files = {path: text for path, text in files.items() if not _nested(path, change.path)}
                files[change.path] = change.content
        return Library.of(files)

    def diff(self, new: "Library", summary: str = "") -> Patch:
        """The patch that turns this library into `new`."""
        gone = [Change(op="DELETE", path=path) for path in sorted(self.files) if path not in new.files]
        written = [
            Change(op="EDIT" if path in self.files else "ADD", path=path, content=text)
            for path, text in sorted(new.files.items())
            if self.files.get(path) != text
        ]
        return Patch(changes=(*gone, *written), summary=summary)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
            (folder / path).chmod(0o755 if text.startswith("#!") else 0o644)

    @classmethod
    def of(cls, files: Mapping[str, str]) -> "Library":
        return cls(files=dict(sorted(files.items())))


def _nested(one: str, other: str) -> bool:
    return one.startswith(other + "/") or other.startswith(one + "/")
