"""Finds the commands of a shell script, and the packages that they install, without running it."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_WORD = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()<>'"`\\])+"""
_TOKEN = re.compile(
    rf"""[ \t]+|\\\n|\#[^\n]*|\d*<<-?[ \t]*(?P<heredoc>{_WORD})|(?:\d*|&)[<>]+&?[ \t]*{_WORD}"""
    rf"""|(?P<word>{_WORD})|(?P<end>.)""",
    re.DOTALL,
)
_LEADING = re.compile(
    r"\w+=.*|if|then|elif|else|fi|while|until|do|done|[!{}]|sudo|(/usr/bin/)?env|exec|time", re.DOTALL
)
_PIP = re.compile(r"(?:pip[\d.]*|python[\d.]* -m pip|uv pip)(?: -\S+)* install |uv add ")
_UV_RUN = re.compile(r"uvx |uv tool run |uv run ")
_VALUED = {"-p", "--python", "--timeout", "--default-timeout", "--retries", "--root-user-action"}
_VALUED |= {"--progress-bar", "--only-binary", "--no-binary", "--upgrade-strategy"}
_ELSEWHERE = {"-i", "--index-url", "--extra-index-url", "--index", "-f", "--find-links"}
_ELSEWHERE |= {"-e", "--editable", "-t", "--target", "--prefix", "-c", "--constraint"}

Reader = Callable[[str], str]
"""Gives the text of a requirements file."""


@dataclass
class Needs:
    installs: list[tuple[str, ...]] = field(default_factory=list)
    """The arguments of each `pip install`, in order."""
    tools: set[str] = field(default_factory=set)
    """What `uvx` would install, apart from the rest."""
    system: set[str] = field(default_factory=set)

    def note(self, command: list[str], read: Reader) -> bool:
        """Whether it installs something. Raises `ValueError` if that is not plainly named."""
        line = " ".join(command) + " "
        if start := _PIP.match(line):
            arguments = _pip(command[len(start[0].split()) :], read)
            self.installs += [arguments] if arguments and arguments not in self.installs else []
        elif start := _UV_RUN.match(line):
            extras, program = _uv(command[len(start[0].split()) :], read)
            if start[0] != "uv run ":
                self.tools |= {*extras, *program}
            elif extras:
                self.installs.append(tuple(sorted(extras)))
        elif command[0] in ("apt", "apt-get"):
            names = [word.partition("=")[0] for word in command[1:] if not word.startswith("-")]
            self.system |= set(names[names.index("install") + 1 :] if "install" in names else ())
        else:
            return False
        return True


def commands(script: str) -> Iterator[list[str]]:
    """Each begins with its program's plain name."""
    position, words, heredocs = 0, list[str](), list[str]()
    script += "\n"
    while token := _TOKEN.match(script, position):
        position = token.end()
        if token["word"]:
            words += shlex.split(token["word"].replace("\\\n", ""))
        elif token["heredoc"]:
            heredocs += shlex.split(token["heredoc"])
        elif token["end"]:
            if command := list(dropwhile(_LEADING.fullmatch, words)):
                yield [PurePosixPath(command[0]).name or command[0], *command[1:]]
            words = []
            while token["end"] == "\n" and heredocs:
                closing = re.compile(rf"(?m)^\t*{re.escape(heredocs.pop(0))}$").search(script, position)
                position = closing.end() if closing else len(script)


def _pip(arguments: list[str], read: Reader) -> tuple[str, ...]:
    found: set[str] = set()
    for option, value in _options(arguments, {"-r", "--requirement"}):
        if option in ("-r", "--requirement"):
            found |= _listed(value, read)
        elif not option:
            found.add(_requirement(value))
    return (*sorted(found), *(["--no-deps"] if found and "--no-deps" in arguments else []))


def _uv(arguments: list[str], read: Reader) -> tuple[set[str], set[str]]:
    """What it is run with, and the package of the program itself."""
    extras, source = set(), None
    for option, value in _options(arguments, {"-w", "--with", "--from", "--with-requirements"}):
        if option in ("-w", "--with"):
            extras |= set(map(_requirement, re.split(r",(?=\s*[A-Za-z])(?![^[]*\])", value)))
        elif option == "--with-requirements":
            extras |= _listed(value, read)
        elif option == "--from":
            source = value
        elif not option:
            own = source or value.replace("@", "==")
            return extras, {_requirement(own)} if re.match(r"(?!python[\d.]*$)[^$/]+$", own) else set()
    return extras, set()


def _options(arguments: list[str], valued: set[str]) -> Iterator[tuple[str, str]]:
    """An argument that is no option comes with an empty one."""
    words = iter(arguments)
    for word in words:
        option, _, value = word.partition("=") if word.startswith("-") else ("", "", word)
        if option in _ELSEWHERE:
            raise ValueError(f"installs with {option}")
        yield option, value or (next(words, "") if option in valued | _VALUED else "")


def _listed(path: str, read: Reader) -> set[str]:
    lines = (re.sub(r"(^|\s)(#|--hash).*", "", line) for line in read(path).replace("\\\n", " ").splitlines())
    return {_requirement(line) for line in lines if line.strip()}


def _requirement(text: str) -> str:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if not requirement or requirement.url or requirement.name.endswith((".whl", ".gz", ".zip")):
        raise ValueError(f"installs {text.strip()!r}, which is no name in a package index")
    requirement.name = canonicalize_name(requirement.name)
    return str(requirement)
