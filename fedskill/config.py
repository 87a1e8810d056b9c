"""Reads the user's setting and roster files."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from fedskill.errors import BadInput
from fedskill.values.base import slug
from fedskill.values.roster import Roster
from fedskill.values.settings import Setting

Config = TypeVar("Config", bound=BaseModel)

MAX_BYTES = 1_000_000


def suites() -> Path:
    return Path(str(files("suites")))


def settings(extra: Sequence[Path] = ()) -> dict[str, Setting]:
    """The settings in `suites/settings/` and in `extra`, each named after its file."""
    paths = {path.stem: path for path in [*(suites() / "settings").glob("*.yaml"), *extra]}
    for name in paths:
        if longer := next((other for other in paths if name in other and name != other), None):
            raise BadInput(f"`-k {name}` would select the setting {longer} too: rename {paths[longer]}")
    return {name: _setting(path) for name, path in sorted(paths.items())}


def roster(name: str) -> Roster:
    known = {path.stem: path for path in sorted((suites() / "rosters").glob("*.yaml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise BadInput(f"--models={name} is neither a file nor one of {', '.join(known)}")
    return _parse(path, Roster)


def single_model(model: str, api_base: str | None, max_tokens: int | None, max_turns: int | None) -> Roster:
    """One model in every role, on the built-in agent."""
    name = slug(model.rpartition("/")[2])
    spec = _given(model=model, api_base=api_base, max_output_tokens=max_tokens)
    fields = _given(name=name, models={name: spec}, seats=[{"model": name}], server=name, max_turns=max_turns)
    return _validated(fields, Roster, "--model")


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _setting(path: Path) -> Setting:
    setting = _parse(path, Setting)
    if setting.server is None:
        return setting
    texts = {name: _text(path.parent / file) for name, file in setting.server.procedures.items()}
    return setting.model_copy(update={"server": setting.server.model_copy(update={"procedures": texts})})


def _parse(path: Path, kind: type[Config]) -> Config:
    try:
        fields = yaml.load(_text(path), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise BadInput(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise BadInput(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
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


class _Loader(yaml.SafeLoader):
    """PyYAML would let the second of two equal keys win silently."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [name.value for name, _ in node.value]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise yaml.YAMLError(f"`{twice}` is given twice, from line {node.start_mark.line + 1} on")
        return super().construct_mapping(node, deep)
