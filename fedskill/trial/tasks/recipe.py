"""How to make a task's environment with no container engine, where it is only files and Python packages."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fedskill.protocol.tasks import Environment
from fedskill.trial.tasks import curated, dockerfile, shell
from fedskill.trial.tasks.dockerfile import Instruction
from tasks_manifest import skillflow

CONTEXT = "/run/context"
"""Where the steps find the files that they copy."""
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_BASE = re.compile(r"(docker\.io/)?(library/)?(python|ubuntu|debian)([:@].*)?|.*/t-bench/(python|ubuntu)-.*")
_SYSTEM_FOLDER = re.compile(r"/(usr|s?bin|lib\d*)(/|$)")
_EVERYDAY = re.compile(
    r"python[\d.]*(-(pip|venv|dev|setuptools|wheel|is-python3))?|ca-certificates|curl|wget|git|bash|coreutils"
    r"|findutils|grep|sed|tar|gzip|bzip2|xz-utils|unzip|zip|vim|nano|less|tree|tmux|asciinema|procps|tzdata"
    r"|locales|build-essential|gcc|g\+\+|gfortran|make|pkg-config|libgomp1|lib.*-dev"
)
"""System packages that serve only to install Python's, or that the host is taken to have."""
_ON_FILES = re.compile(
    r"python[\d.]*|bash|sh|mkdir|cp|mv|rm|rmdir|ln|touch|chmod|chown|cat|echo|printf|tee|sed|find|ls|tar|unzip"
    r"|gunzip|gzip|cd|set|export|source|\.|test|\[|:|true|for|exit|dirname"
)
_IDLE = re.compile(r"rm -\w+ /var/lib/apt/\S*|set .*|true|pip3? cache .*")
_VARIABLE = re.compile(r"\\\$|\$(\w+)|\$\{(\w+)(?::([-+])([^}]*))?\}")
_ARCHIVE = re.compile(r".*\.(tar(\.(gz|bz2|xz))?|tgz)")


class NeedsImage(Exception):
    """Its message says why."""


@dataclass(frozen=True)
class Step:
    line: str
    script: str
    env: dict[str, str]


@dataclass
class Recipe:
    steps: list[Step] = field(default_factory=list)
    needs: shell.Needs = field(default_factory=shell.Needs)
    """Those of the Dockerfile, the reference solution and the tests together."""
    workdir: str = "/"
    env: dict[str, str] = field(default_factory=lambda: {"PATH": PATH})
    entrypoint: list[str] = field(default_factory=list)


def recipe_of(environment: Environment) -> Recipe:
    if not (context := environment.context):
        raise NeedsImage(f"it names the image {environment.image}, and has no Dockerfile")
    reader = _Reader(context)
    with _told_of("environment/Dockerfile"):
        for step in curated.steps_without(context):
            reader.read(step)
        reader.require_everyday()
    needs, task = reader.recipe.needs, context.parent
    # No trial runs the solution. Where it lacks a package, checking the task shows that.
    for command in _commands(task / "solution/solve.sh"):
        with suppress(ValueError):
            needs.note(command, partial(_requirements, task))
    needs.system.clear()
    with _told_of("tests/test.sh"):
        for command in _commands(task / "tests/test.sh"):
            needs.note(command, partial(_requirements, task))
        reader.require_everyday()
    return reader.recipe


class _Reader:
    def __init__(self, context: Path) -> None:
        self.context, self.recipe, self.shell = context, Recipe(), list(dockerfile.SHELL)
        self.arguments: dict[str, str] = {}
        self.started = False

    def read(self, step: Instruction) -> None:
        recipe = self.recipe
        match step.keyword:
            case "FROM":
                self._start(self._filled(step.text).partition(" ")[0])
            case "ARG":
                self.arguments |= self._pairs(step.words)
            case "ENV":
                first, *rest = step.words or [""]
                recipe.env |= self._pairs(step.words if "=" in first else [f"{first}={' '.join(rest)}"])
            case "WORKDIR":
                recipe.workdir = self._absolute(self._filled(step.text.strip("\"'")))
                self._add(step, "true")
            case "USER" if not re.fullmatch(r"(root|0)(:.*)?", step.text):
                raise ValueError(f"runs as the user {step.text}")
            case "SHELL":
                self.shell = step.words
            case "ENTRYPOINT":
                recipe.entrypoint = step.argv(self.shell)
            case "COPY" | "ADD" if "astral-sh/uv" not in (step.flag("from") or ""):
                self._add(step, self._copying(step))
            case "RUN":
                self._run(step)

    def require_everyday(self) -> None:
        if special := sorted(name for name in self.recipe.needs.system if not _EVERYDAY.fullmatch(name)):
            raise ValueError(f"installs the system's {', '.join(special[:4])}")

    def _start(self, base: str) -> None:
        if self.started:
            raise ValueError("has several stages")
        if base in skillflow.BASE_IMAGES:
            self.read(Instruction("WORKDIR", "/workspace"))
        elif not _BASE.fullmatch(base):
            raise ValueError(f"starts from {base}")
        self.started = True

    def _run(self, step: Instruction) -> None:
        if step.flag("mount") and "type=cache" not in (step.flag("mount") or ""):
            raise ValueError("has a RUN with --mount")
        script = step.text if step.array is None else shlex.join(step.array)
        installs_uv, changes_files = "astral.sh/uv" in script, False
        for command in shell.commands(script):
            command = [command[0], *(self._filled(word) for word in command[1:])]
            line = " ".join(command)
            if self.recipe.needs.note(command, partial(_requirements, self.context)):
                changes_files |= command[0].startswith("uv") and " run " in line
            elif _IDLE.fullmatch(line) or (installs_uv and re.search(r"^sh$|/uvx?\b", line)):
                continue
            elif _ON_FILES.fullmatch(command[0]):
                changes_files = True
            else:
                raise ValueError(f"runs {command[0]}")
        if changes_files:
            self._add(step, shlex.join(step.argv(self.shell)))

    def _copying(self, step: Instruction) -> str:
        *patterns, given = [self._filled(word) for word in step.words] or [""]
        if step.flag("from") or any("://" in pattern for pattern in patterns):
            raise ValueError(f"copies from {step.flag('from') or 'the network'}")
        if _SYSTEM_FOLDER.match(target := self._absolute(given)):
            raise ValueError(f"copies to {target}")
        into = shlex.quote(target)
        to_folder = len(patterns) > 1 or given.rpartition("/")[2] in ("", ".")
        parent = shlex.quote(target if to_folder else posixpath.dirname(target))
        # As in Docker, a pattern may match nothing, and a plain name may not.
        lines = [f"set -e; shopt -s dotglob nullglob; mkdir -p {parent}"]
        for pattern in patterns:
            path = posixpath.normpath(f"/{pattern.lstrip('/')}")
            glob = re.sub(r"[^*?[\]]+", lambda text: shlex.quote(text[0]), CONTEXT + path)
            unpacks = step.keyword == "ADD" and _ARCHIVE.fullmatch(path)
            file = f'mkdir -p {into}; tar -xf "$p" -C {into}' if unpacks else f'cp -p "$p" {into}'
            folder = f'mkdir -p {into}; cp -a "$p"/. {into}'
            lines.append(f"for p in {glob}; do if [[ -d $p ]]; then {folder}; else {file}; fi; done")
        return "\n".join(lines)

    def _add(self, step: Instruction, script: str) -> None:
        workdir, line = shlex.quote(self.recipe.workdir), f"{step.keyword} {step.text}"[:200]
        script = f"mkdir -p {workdir} && cd {workdir} || exit\n{script}"
        self.recipe.steps.append(Step(line, script, self.arguments | self.recipe.env))

    def _absolute(self, path: str) -> str:
        return "/" + posixpath.normpath(posixpath.join(self.recipe.workdir, path)).lstrip("/")

    def _pairs(self, words: list[str]) -> dict[str, str]:
        pairs = (word.partition("=") for word in words)
        return {name: self._filled(value) for name, given, value in pairs if given and name.isidentifier()}

    def _filled(self, text: str) -> str:
        def value(mark: re.Match[str]) -> str:
            known = (self.arguments | self.recipe.env).get(mark[1] or mark[2], "")
            if mark[3]:
                return mark[4] if bool(known) == (mark[3] == "+") else known
            return "$" if mark[0] == r"\$" else known

        return _VARIABLE.sub(value, text)


@contextmanager
def _told_of(file: str) -> Iterator[None]:
    try:
        yield
    except ValueError as cause:
        raise NeedsImage(f"{file} {cause}") from None


def _commands(script: Path) -> Iterator[list[str]]:
    return shell.commands(script.read_text("utf-8-sig", "replace") if script.is_file() else "")


def _requirements(folder: Path, path: str) -> str:
    """A script names the file where it is in the box. The likeliest is the one whose path ends most alike."""

    def likeness(file: Path) -> int:
        return len(posixpath.commonprefix([file.as_posix()[::-1], path[::-1]]))

    files = [file for file in folder.rglob("*") if file.name == posixpath.basename(path) and file.is_file()]
    best = [file for file in files if likeness(file) == max(map(likeness, files))]
    if len(best) != 1:
        raise ValueError(f"installs from {path}, which is not one file of the task")
    return best[0].read_text("utf-8-sig", "replace")
