"""Reads a Dockerfile, and writes it again for a builder that knows no heredocs."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

SHELL = ("/bin/sh", "-c")
COPYING = ("COPY", "ADD")
_LINE = re.compile(r"\s*(\S+)\s*((?:--\S+\s+)*)(.*)", re.DOTALL)
_HEREDOC = re.compile(
    r"""(?<!\S)\d*<<(?P<tabs>-?) ?(?P<quote>["']?)(?P<name>[A-Za-z_/][^\s"'<>|;&]*)(?P=quote)"""
    r"""|"(?:[^"\\]|\\.)*"|'[^']*'|\$\(\([^()]*\)\)"""
)
_BUILDKIT = ("mount", "network", "security", "chmod", "link", "parents", "exclude", "checksum")


@dataclass(frozen=True)
class Instruction:
    keyword: str
    text: str
    """Only a RUN that came from a heredoc has several lines."""
    flags: tuple[str, ...] = ()

    @property
    def array(self) -> list[str] | None:
        """Its words, if it is written as a JSON list."""
        with suppress(ValueError):
            if isinstance(words := json.loads(self.text), list):
                return list(map(str, words))
        return None

    @property
    def words(self) -> list[str]:
        return shlex.split(self.text) if self.array is None else self.array

    def flag(self, name: str) -> str | None:
        given = dict(flag[2:].partition("=")[::2] for flag in self.flags)
        return given.get(name)

    def argv(self, shell: Iterable[str]) -> list[str]:
        return [*shell, self.text] if self.array is None else self.array


@dataclass(frozen=True)
class _Heredoc:
    opening: re.Match[str]
    body: str


def read(dockerfile: Path) -> list[Instruction]:
    """Every heredoc becomes part of a RUN."""
    text = dockerfile.read_text("utf-8-sig", "replace")
    if re.match(r"(?i)(#.*=.*\n)*#\s*escape\s*=\s*`", text):
        raise ValueError("fedskill does not support the escape directive in environment/Dockerfile")
    lines, found = iter(text.split("\n")), list[Instruction]()
    code = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    for line in code:
        while line.rstrip().endswith("\\"):
            line = line.rstrip()[:-1] + next(code, "")
        if parts := _LINE.fullmatch(line):
            step = Instruction(parts[1].upper(), parts[3].strip(), tuple(parts[2].split()))
            marks = _HEREDOC.finditer(step.text) if step.keyword in ("RUN", *COPYING) else ()
            heredocs = [_Heredoc(mark, _body(mark, lines)) for mark in marks if mark["name"]]
            found += (_run if step.keyword == "RUN" else _copy)(step, heredocs) if heredocs else [step]
    return found


def classic(steps: Iterable[Instruction]) -> str:
    lines, shell = [], list(SHELL)
    for step in steps:
        if step.keyword in ("FROM", "SHELL"):
            shell = step.array or list(SHELL)
        # Some builders look for heredocs even inside a JSON string.
        text = json.dumps(step.argv(shell), ensure_ascii=False).replace("<", r"\u003c")
        lines.append(" ".join([step.keyword, *step.flags, text if "\n" in step.text else step.text]))
    return "\n".join(lines) + "\n"


def unbuildable(dockerfile: Path) -> str | None:
    """Why the SDK's classic builder cannot have it."""
    for step in read(dockerfile):
        for name in _BUILDKIT:
            if step.keyword in ("RUN", *COPYING) and step.flag(name) is not None:
                return (
                    f"the BuildKit flag --{name} in environment/Dockerfile (build it with"
                    " `docker build -t NAME`, and give NAME as environment.docker_image)"
                )
    return None


def _body(opening: re.Match[str], lines: Iterator[str]) -> str:
    body = ""
    for line in lines:
        line = line.lstrip("\t") if opening["tabs"] else line
        if line == opening["name"]:
            return body
        body += line + "\n"
    raise ValueError(f"the heredoc {opening[0]} in environment/Dockerfile never ends")


def _run(step: Instruction, heredocs: list[_Heredoc]) -> list[Instruction]:
    first = heredocs[0]
    if step.text != first.opening[0]:
        script = step.text + "\n" + "".join(f"{one.body}{one.opening['name']}\n" for one in heredocs)
    elif first.body.startswith("#!"):
        interpreter = first.body[2:].partition("\n")[0]
        name = first.opening["name"]
        script = f"{interpreter} /dev/fd/3 3<<'{name}'\n{first.body}{name}\n"
    else:
        script = first.body + "\n"
    return [replace(step, text=script)]


def _copy(step: Instruction, heredocs: list[_Heredoc]) -> list[Instruction]:
    *files, target = shlex.split(_HEREDOC.sub(lambda mark: "" if mark["name"] else mark[0], step.text)) or [
        ""
    ]
    found = [replace(step, text=json.dumps([*files, target]))] if files else []
    for one in heredocs:
        name, quote = one.opening["name"], one.opening["quote"]
        # Docker fills in variables here, but runs no command.
        body = one.body if quote else re.sub(r"`|\$(?=[^A-Za-z_{])|\\(?!\$)", r"\\\g<0>", one.body)
        script = [
            f'set -e; f="{target}"; mkdir -p "$(dirname "$f-")"',
            f'[ ! -d "$f" ] || f="$f"/{shlex.quote(name)}',
            f'cat >"$f" <<{quote}{name}{quote}\n{body}{name}',
            *(f'{tool} {value} "$f"' for tool in ("chmod", "chown") if (value := step.flag(tool))),
        ]
        found.append(Instruction("RUN", "\n".join(script) + "\n"))
    return found
