"""A list in a setting's file stands for one setting per value."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from fedskill.common import registry
from fedskill.common.base import digest
from fedskill.config.setting import AdversarySpec, FilterSpec, ServerSpec
from fedskill.errors import BadInput

MAX_SETTINGS = 256
_MAX_SUFFIX = 120

Place = tuple[str | int, ...]
Varied = dict[str, str]
PlugIn = tuple[str, object, set[str]]
"""Its kind, its name, and the fields beside its options."""


def expand(fields: dict[str, Any], path: Path) -> list[tuple[dict[str, Any], Varied]]:
    found = list(islice(_expand(fields, {}, path), MAX_SETTINGS + 1))
    if len(found) > MAX_SETTINGS:
        raise BadInput(f"{path}: its lists make more than {MAX_SETTINGS} settings: split it")
    return found


def suffix(varied: Varied) -> str:
    """`__clients_2__sync_1`, which is safe in a path and in a `-k` expression."""
    words = (
        f"{field.rpartition('.')[2]} {value.replace('-', ' minus ', value.startswith('-'))}"
        for field, value in varied.items()
    )
    whole = "".join("__" + re.sub(r"[^a-z0-9]+", "_", word.lower()).strip("_") for word in words)
    return whole if len(whole) <= _MAX_SUFFIX else f"{whole[: _MAX_SUFFIX - 17]}_{digest(varied)}"


def worded(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {worded(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        return " + ".join(map(worded, value)) or "none"
    return "none" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _expand(fields: dict[str, Any], varied: Varied, path: Path) -> Iterator[tuple[dict[str, Any], Varied]]:
    place, values = next(_lists(fields, (), None, path.resolve().parent), ((), None))
    if values is None:
        yield fields, varied
        return
    name = ".".join(str(step) for step in place if step != "options")
    if not values:
        raise BadInput(f"{path}: {name}: an empty list makes no setting")
    for value in values:
        yield from _expand(_with(fields, place, value), varied | {name: worded(value)}, path)


def _lists(value: Any, place: Place, owner: PlugIn | None, folder: Path) -> Iterator[tuple[Place, list[Any]]]:
    """Where a field takes a list itself, only a list of lists makes a grid."""
    if isinstance(value, dict):
        owner = _plug_in(place, value) or owner
        # What an option means depends on the plug-in, so a list of plug-ins is expanded first.
        for name in sorted(value, key=lambda name: name not in ("strategy", "name")):
            if not isinstance(value[name], dict) or not _is_option((*place, name), owner):
                yield from _lists(value[name], (*place, name), owner, folder)
    elif isinstance(value, list):
        is_nested = bool(value) and all(isinstance(item, list) for item in value)
        if place == ("filters",) and not is_nested:
            for number, item in enumerate(value):
                yield from _lists(item, (*place, number), None, folder)
        elif not (owner and _is_option(place, owner) and _accepts(owner, str(place[-1]), value, folder)):
            yield place, value


def _plug_in(place: Place, fields: dict[str, Any]) -> PlugIn | None:
    match place:
        case ("server",):
            return "strategy", fields.get("strategy", ServerSpec().strategy), {*ServerSpec.model_fields}
        case ("filters", _):
            return "filter", fields.get("name"), {*FilterSpec.model_fields}
        case ("adversaries", kind):
            return "behaviour", kind, {*AdversarySpec.model_fields}
    return None


def _is_option(place: Place, owner: PlugIn | None) -> bool:
    return owner is not None and place[-1] not in owner[2] and "procedures" not in place


def _accepts(owner: PlugIn, option: str, value: list[Any], folder: Path) -> bool:
    kind, name, _ = owner
    return isinstance(name, str) and registry.takes_the_list(kind, name, option, value, folder)


def _with(tree: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    changed = tree.copy()
    changed[place[0]] = _with(tree[place[0]], place[1:], value)
    return changed
