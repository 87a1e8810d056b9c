"""Finds a CLI that npm installed on the host, and lends it and Node.js to a sandbox."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fedskill.errors import BadInput
from fedskill.trial.sandboxes.base import Mount

ROOT = "/opt/fedskill"
NODE = f"{ROOT}/node/bin/node"
OLDEST_NODE = (22, 19)


@dataclass(frozen=True)
class Installation:
    version: str
    mounts: tuple[Mount, ...]
    command: tuple[str, ...]
    """Paths in the sandbox."""

    def argv(self, spelled: Callable[[str], str]) -> list[str]:
        return [spelled(path) for path in self.command]


def find(program: str, package: str, pinned: str) -> Installation:
    """Raises `BadInput`, saying what to install."""
    if sys.platform != "linux":
        raise BadInput(f"{program} is lent to a Linux sandbox from this machine, which must run Linux too")
    node = _node(shutil.which("node"))
    for folder in os.get_exec_path():
        file = (Path(folder) / program).resolve()
        # The outermost, since a package's dependencies may lie beside it.
        modules = next((path for path in reversed(file.parents) if path.name == "node_modules"), None)
        if modules and file.is_file() and (version := _version(file, package)):
            inside = f"{ROOT}/node_modules/{file.relative_to(modules)}"
            with file.open("rb") as opened:
                command = (NODE, inside) if opened.read(2) == b"#!" else (inside,)
            return Installation(version, (*node, Mount(modules, f"{ROOT}/node_modules")), command)
    raise BadInput(f"no `{program}` from npm is on PATH: run `npm install -g {package}@{pinned}`")


def _version(file: Path, package: str) -> str | None:
    """`None` for another's program of the same name."""
    for folder in file.parents:
        with suppress(OSError, ValueError):
            manifest = json.loads((folder / "package.json").read_bytes())
            if manifest.get("name") == package:
                return str(manifest.get("version"))
    return None


@cache
def _node(found: str | None) -> tuple[Mount, ...]:
    """The program and its own libraries. The rest of its prefix may be a whole Python with the tasks."""
    version = _output(found, "--version") if found else ""
    if not found or tuple(map(int, re.findall(r"\d+", version))) < OLDEST_NODE:
        wanted = ".".join(map(str, OLDEST_NODE))
        raise BadInput(
            f"the agent CLIs need Node.js {wanted} or newer on PATH, which has {version or 'none'}"
        )
    node = Path(found).resolve()
    libraries = map(Path, re.findall(r"=> (/.*) \(0x", _output("ldd", str(node))))
    own = [library for library in libraries if library.parent.resolve() == node.parent.parent / "lib"]
    return (Mount(node, NODE), *(Mount(file.resolve(), f"{ROOT}/node/lib/{file.name}") for file in own))


def _output(*argv: str) -> str:
    try:
        return subprocess.run(argv, capture_output=True, text=True, check=False).stdout.strip()
    except OSError as error:
        raise BadInput(f"cannot run {argv[0]}: {error}") from error
