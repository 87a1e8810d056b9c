"""Plug-ins, chosen by name or import path and imported only when asked for."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from fedskill.errors import BadInput


def load(kind: str, name: str, built_in: Mapping[str, str]) -> Any:
    """The object behind a built-in name, or behind `package.module:object`."""
    path = built_in.get(name, name)
    if ":" not in path:
        raise BadInput(f"unknown {kind} {name!r}: choose {', '.join(built_in)}, or give package.module:Class")
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(f"cannot import the {kind} {name!r}: {error}") from error
