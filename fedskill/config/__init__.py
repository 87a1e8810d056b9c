"""Reads the user's setting and roster files."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from fedskill.common import yaml12
from fedskill.common.base import slug
from fedskill.config import grids
from fedskill.config.baselines import with_baselines
from fedskill.config.rosters import POOLED, Roster
from fedskill.config.setting import BASELINE, PLACED, Setting
from fedskill.errors import BadInput

Config = TypeVar("Config", bound=BaseModel)

MAX_BYTES = 1_000_000


def suites() -> Path:
    return Path(str(files("suites")))


def settings(extra: Sequence[Path] = ()) -> dict[str, Setting]:
    """The settings in `suites/settings/` and in `extra`, named after their files, and their baselines."""
    own: dict[str, Path] = {}
    for path in extra:
        if own.setdefault(path.stem, path) != path:
            raise BadInput(f"{own[path.stem]} and {path} would give their settings one name: rename one")
    paths = {path.stem: path for path in sorted((suites() / "settings").glob("*.yaml"))} | own
    found: dict[str, Setting] = {}
    for path in paths.values():
        for setting in _settings(path):
            if found.setdefault(setting.name, setting) is not setting:
                raise BadInput(f"{path}: two settings would be named {setting.name}")
    for name, setting in found.items():
        # A grid may be measured against another with the same lists, point by point.
        if (point := setting.baseline + grids.suffix(setting.varied)) != setting.baseline and point in found:
            found[name] = setting = setting.model_copy(update={"baseline": point})
        if setting.baseline not in found or setting.baseline == name != BASELINE:
            others = ", ".join(other for other in found if other != name)
            path = paths[setting.grid or name]
            raise BadInput(f"{path}: baseline: must be another setting, one of {others}")
    return with_baselines(found)


def roster(name: str) -> Roster:
    known = {path.stem: path for path in sorted((suites() / "rosters").glob("*.yaml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise BadInput(f"--models={name} is neither a file nor one of {', '.join(known)}")
    return parse(path, Roster)


def parse(path: Path, kind: type[Config]) -> Config:
    """A user's YAML or JSON file. `kind` has a field `name`, which is given the file's."""
    return _validated(_fields(path), kind, str(path))


def single_model(model: str, api_base: str | None, max_tokens: int | None, max_turns: int | None) -> Roster:
    """One model in every role, on the built-in agent."""
    name = slug(model.rpartition("/")[2])
    name = slug(model) if name == POOLED else name
    spec = _given(model=model, api_base=api_base, max_output_tokens=max_tokens)
    fields = _given(name=name, models={name: spec}, seats=[{"model": name}], server=name, max_turns=max_turns)
    return _validated(fields, Roster, "--model")


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _settings(path: Path) -> Iterator[Setting]:
    whole = _fields(path)
    if placed := sorted(PLACED & whole.keys()):
        raise BadInput(f"{path}: {placed[0]}: a setting has no such field")
    for fields, varied in grids.expand(whole, path):
        name = path.stem + grids.suffix(varied)
        where = {"name": name, "grid": path.stem if varied else "", "varied": varied}
        setting = _validated(fields | where | {"folder": path.resolve().parent}, Setting, str(path))
        if setting.server:
            texts = {name: _text(path.parent / file) for name, file in setting.server.procedures.items()}
            server = setting.server.model_copy(update={"procedures": texts})
            setting = setting.model_copy(update={"server": server})
        yield setting


def _fields(path: Path) -> dict[str, Any]:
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
    return fields | {"name": path.stem}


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
