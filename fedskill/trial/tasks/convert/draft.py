"""A converted task, before it is written."""

import codecs
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Protocol

from tasks_manifest.kit.spec import IMAGE

WORKSPACE = "environment/workspace"
MAX_TEXT = 2_000_000


@dataclass(frozen=True)
class Draft:
    instruction: str
    category: str
    agent_timeout: float
    grader: str
    """A program in `graders/`."""
    inputs: Mapping[str, bytes]
    files: Mapping[str, str]
    """More of the task's folder, by path."""
    marks: Mapping[str, object] = field(default_factory=dict)
    image: str | None = None
    """The start of its Dockerfile, where it needs more than the built-in tasks do."""

    def write(self, folder: Path) -> None:
        marks = {**({} if self.image else {"workspace": WORKSPACE}), **self.marks}
        tables: dict[str, Mapping[str, object]] = {
            "metadata": {"category": self.category},
            "metadata.fedskill": marks,
            "agent": {"timeout_sec": self.agent_timeout},
        }
        config = 'version = "1.0"\n' + "".join(
            f"\n[{name}]\n"
            + "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in table.items())
            for name, table in tables.items()
        )
        texts = {
            "instruction.md": self.instruction.strip() + "\n",
            "task.toml": config,
            "environment/Dockerfile": f"{self.image or IMAGE}WORKDIR /app\nCOPY workspace/ /app/\n",
            "tests/test.sh": '#!/bin/bash\nexec python3 -I "$(dirname "$0")/grader.py"\n',
            "tests/grader.py": (Path(__file__).with_name("graders") / self.grader).read_text("utf-8"),
            **self.files,
        }
        contents = {path: text.encode() for path, text in texts.items()}
        contents |= {f"{WORKSPACE}/{relative(path)}": data for path, data in self.inputs.items()}
        # Git and archives keep no empty folder.
        contents |= {} if self.inputs else {f"{WORKSPACE}/.keep": b""}
        for path, data in contents.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)


@dataclass(frozen=True)
class Source:
    family: str
    name: str
    make: Callable[[], Draft]
    """Raises `ValueError` with the reason why the task cannot be converted."""


class Format(Protocol):
    EXPECTED: str
    NOTE: str

    @property
    def find(self) -> Callable[..., Iterator[Source]]: ...


def relative(path: str) -> str:
    if not (parts := PurePosixPath(path).parts) or parts[0].startswith("/") or ".." in parts:
        raise ValueError(f"{path!r} is not a path inside the task")
    return "/".join(parts)


def read_bytes(folder: Path, path: str) -> bytes:
    """A link in a checkout must not hand an agent the user's own files."""
    file = folder / relative(path)
    if not file.is_file():
        raise ValueError(f"it needs {file}, which is missing")
    if not file.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{file} is a link to outside {folder}")
    return file.read_bytes()


def read_text(file: Path) -> str:
    if file.stat().st_size > MAX_TEXT:
        raise ValueError(f"it is larger than {MAX_TEXT:,} bytes")
    data = read_bytes(file.parent, file.name)
    try:
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError("it is not UTF-8 text: save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
