"""A task that is one Markdown file, with optional front matter."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat, ValidationError

from fedskill.protocol import skillfile
from fedskill.trial.tasks.convert.draft import read_bytes, read_text

_MARK = re.compile(
    r"(?ms)^ {0,3}(?P<fence>`{3,}|~{3,}).*?^ {0,3}(?P=fence)|^(?P<level>#+)[^\S\n]+(?P<title>[^\n]*)"
)


class _File(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    path: str = ""
    content: str | None = None
    source: str = ""
    dest: str = ""


class Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    category: str = ""
    grading_type: str = "automated"
    timeout_seconds: PositiveFloat | None = None
    workspace_files: list[_File] | None = None
    multi_session: bool = False


@dataclass(frozen=True)
class Page:
    fields: Fields
    body: str

    @classmethod
    def read(cls, file: Path) -> "Page":
        text = read_text(file).lstrip("\n")
        given, body = skillfile.split(text) if text.startswith("---") else ({}, text)
        try:
            fields = Fields.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        if fields.multi_session:
            raise ValueError("it takes several sessions")
        return cls(fields, body)

    def parted(self, chosen: Callable[[str], object]) -> tuple[str, str]:
        """The sections whose titles, in lower case, are `chosen`, with their subsections; and the rest."""
        parts, start, depth = ["", ""], 0, 0
        for mark in (mark for mark in _MARK.finditer(self.body) if mark["level"]):
            parts[not depth] += self.body[start : mark.start()]
            start, level = mark.start(), len(mark["level"])
            if not depth or level <= depth:
                depth = level if chosen(" ".join(mark["title"].split()).strip(" #*:").lower()) else 0
        parts[not depth] += self.body[start:]
        return parts[0].strip(), parts[1].strip()

    def section(self, title: str) -> str:
        """Without its heading."""
        return self.parted(title.__eq__)[0].partition("\n")[2].strip()

    def inputs(self, assets: Path) -> dict[str, bytes]:
        return {
            file.path or file.dest: (
                read_bytes(assets, file.source) if file.content is None else file.content.encode()
            )
            for file in self.fields.workspace_files or ()
        }
