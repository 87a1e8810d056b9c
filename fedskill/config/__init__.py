"""Reads the user's setting and roster files."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from fedskill.common import yaml12
from fedskill.common.base import slug
from fedskill.config.rosters import POOLED, Roster
from fedskill.config.setting import BASELINE, Setting
from fedskill.errors import BadInput

Config = TypeVar("Config", bound=BaseModel)

MAX_BYTES = 1_000_000
_YIELDING = (("oracle",), ("private_notes", "alone_with_notes"))
"""Settings that give way to a user's whose name `-k` would confuse with theirs, since it may be the older."""


def suites() -> Path:
    return Path(str(files("suites")))


def settings(extra: Sequence[Path] = ()) -> dict[str, Setting]:
    """The settings in `suites/settings/` and in `extra`, each named after its file."""
    own = {path.stem: path for path in extra}
    paths = {path.stem: path for path in (suites() / "settings").glob("*.yaml")}
    for group in _YIELDING:
        if any(name != other and (name in other or other in name) for name in own for other in group):
            paths = {name: path for name, path in paths.items() if name not in group}
    paths |= own
    for name in paths:
        if longer := next((other for other in paths if name in other and name != other), None):
            raise BadInput(f"`-k {name}` would select the setting {longer} too: rename {paths[longer]}")
    found = {name: _setting(path) for name, path in sorted(paths.items())}
    for name, setting in found.items():
        if setting.baseline not in found or setting.baseline == name != BASELINE:
            others = ", ".join(other for other in found if other != name)
            raise BadInput(f"{paths[name]}: baseline: must be another setting, one of {others}")
    return found


def roster(name: str) -> Roster:
    known = {path.stem: path for path in sorted((suites() / "rosters").glob("*.yaml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise BadInput(f"--models={name} is neither a file nor one of {', '.join(known)}")
    return _parse(path, Roster)


def single_model(model: str, api_base: str | None, max_tokens: int | None, max_turns: int | None) -> Roster:
    """One model in every role, on the built-in agent."""
    name = slug(model.rpartition("/")[2])
    name = slug(model) if name == POOLED else name
    spec = _given(model=model, api_base=api_base, max_output_tokens=max_tokens)
    fields = _given(name=name, models={name: spec}, seats=[{"model": name}], server=name, max_turns=max_turns)
    return _validated(fields, Roster, "--model")


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _setting(path: Path) -> Setting:
    setting = _parse(path, Setting).model_copy(update={"folder": path.resolve().parent})
    if setting.server is None:
        return setting
    texts = {name: _text(path.parent / file) for name, file in setting.server.procedures.items()}
    return setting.model_copy(update={"server": setting.server.model_copy(update={"procedures": texts})})


def _parse(path: Path, kind: type[Config]) -> Config:
    text = _text(path)
    try:
        fields = yaml12.load(text, _refuse_unclear)
    except yaml12.Invalid as error:
        raise BadInput(
            f"{path}{f', line {error.line}' if error.line else ''}: not valid YAML: {error}"
        ) from None
    except BadInput as error:
        raise BadInput(f"{path}, {error}") from None
    if not isinstance(fields, dict):
        raise BadInput(f"{path}: expected `field: value` lines")
    return _validated(fields | {"name": path.stem}, kind, str(path))


def _validated(fields: dict[str, object], kind: type[Config], source: str) -> Config:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        # Never the value itself: a key pasted into the wrong field must not be printed.
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}".removeprefix(": ") for e in error.errors())
        raise BadInput(f"{source}: {'; '.join(faults)}") from None


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is larger than {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except ValueError as error:
        raise BadInput(f"{str(path)!r} cannot be a file's name") from error


def _refuse_unclear(node: yaml.Node, names: tuple[str, ...] = ()) -> None:
    """What the writer may have meant in two ways, of which one would silently change a run."""
    where = f"line {node.start_mark.line + 1}: `{'.'.join(names)}`"
    if isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            _refuse_unclear(value, (*names, str(name.value)) if isinstance(name, yaml.ScalarNode) else names)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_unclear(item, names)
    elif names == ("server",) and node.tag == yaml12.NULL and not node.value:
        raise BadInput(f"{where} has no value: give it one (`{{}}` for all its defaults), or remove the line")
    elif "extra_body" in names and not node.style and node.value.lower() in ("yes", "no", "on", "off"):  # type: ignore[attr-defined]
        # Elsewhere the field's type tells a switch from a word.
        raise BadInput(f"{where} may be a switch or a word: write true or false, or put it in quotes")
