"""The SKILL.md format: its front matter, and what makes a skill valid."""

import json
import re
import warnings
from pathlib import PurePosixPath
from typing import Any

from fedskill.common import yaml12
from fedskill.protocol.skills import MANIFEST, Library

_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
_KEYS = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
_STRAY = re.compile(r"(^|/)(\.|__pycache__/)|(\.(pyc|log|tmp|bak|orig)|~)$")


def split(text: str) -> tuple[dict[str, Any], str]:
    """Front matter and body. Raises ValueError, saying what is wrong."""
    if not (found := _FRONT_MATTER.match(text)):
        raise ValueError("it does not start with front matter between two `---` lines")
    try:
        fields = yaml12.load(found[1])
    except yaml12.Invalid as error:
        advice = "quote a value that holds a colon, use no `!` tag, and give each key once"
        raise ValueError(f"its front matter is not valid YAML ({advice})") from error
    if not isinstance(fields, dict):
        raise ValueError("its front matter is not a list of `key: value` lines")
    return fields, text[found.end() :]


def join(fields: dict[str, Any], body: str) -> str:
    return f"---\n{yaml12.dump(fields)}---\n{body}"


def descriptions(library: Library) -> dict[str, str]:
    """What an agent is told of each skill. Like the agent CLIs, this skips one that has no description."""
    listed = {}
    for name in library.skills:
        try:
            description = split(library.files.get(f"{name}/{MANIFEST}", ""))[0].get("description")
        except ValueError:
            continue
        if isinstance(description, str) and description.strip():
            listed[name] = " ".join(description.split())
    return listed


def problems(library: Library, name: str) -> list[str]:
    """Why one skill is not fit to send, in words that a model can act on."""
    files = library.skill(name)
    found = [f"{path}: {why}" for path, text in files.items() if (why := _file_problem(path, text))]
    if (path := f"{name}/{MANIFEST}") not in files:
        return [*found, f"{name}: the folder has no {MANIFEST}"]
    return found + [f"{path}: {why}" for why in _manifest_problems(name, files[path])]


def _manifest_problems(name: str, text: str) -> list[str]:
    try:
        fields, body = split(text)
    except ValueError as error:
        return [f"{error}; an agent CLI would silently drop this skill"]
    description, metadata = fields.get("description"), fields.get("metadata")
    compatibility = fields.get("compatibility", "any")
    checks = {
        "the folder's name must be up to 64 lower-case letters, digits and single hyphens": (
            len(name) <= 64 and name == name.lower() and _NAME.fullmatch(name)
        ),
        f"`name` must be the folder's name, {name}": fields.get("name") == name,
        "`description` must be 1 to 1024 characters; without one an agent CLI silently drops the skill": (
            isinstance(description, str) and 0 < len(description.strip()) <= 1024
        ),
        "`compatibility`, if it is given, must be a text of 1 to 500 characters": (
            isinstance(compatibility, str) and 0 < len(compatibility) <= 500
        ),
        f"front matter may hold only {', '.join(sorted(_KEYS))}": fields.keys() <= _KEYS,
        "Qwen Code silently drops a skill with spaces after a `---` line": not any(
            line.startswith("---") and line != "---" for line in text.removesuffix(body).splitlines()
        ),
        "`metadata` must hold `key: text` lines, or Codex drops the skill": metadata is None
        or (isinstance(metadata, dict) and isinstance(metadata.get("short-description", ""), str)),
        "it has no instructions after the front matter": body.strip(),
    }
    return [why for why, holds in checks.items() if not holds]


def _file_problem(path: str, text: str) -> str | None:
    if _STRAY.search(path):
        return "a stray file"
    if PurePosixPath(path).name == MANIFEST and path.count("/") > 1:
        return f"a nested {MANIFEST}, which most agent CLIs do not find"
    try:
        if path.endswith(".py"):
            with warnings.catch_warnings(action="ignore"):
                compile(text, path, "exec", dont_inherit=True)
        elif path.endswith(".json"):
            json.loads(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"it does not parse: {error}"
    return None
