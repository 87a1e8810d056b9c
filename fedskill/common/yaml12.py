"""YAML as its version 1.2 and the agent CLIs read it.

PyYAML follows 1.1, where `010` is 8, `1:30` is 90, `no` is false, `1e3` is text and `2026-13-45` is a crash.
"""

import re
from collections.abc import Callable
from typing import Any, ClassVar

import yaml

from fedskill.common.base import safe_text

NULL = "tag:yaml.org,2002:null"

_TAG = "tag:yaml.org,2002:"
_MAX_VALUES = 200_000
_DIGITS = r"[0-9](?:_?[0-9]){0,99}"
_SCALARS: dict[str, tuple[str, Callable[[str], object]]] = {
    "null": ("~|null|Null|NULL|", lambda _: None),
    "bool": ("true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    "int": (
        rf"[-+]?{_DIGITS}|0o[0-7]{{1,99}}|0x[0-9a-fA-F]{{1,99}}",
        lambda text: int(text, 0 if text.startswith(("0o", "0x")) else 10),
    ),
    "float": (
        rf"[-+]?(?:\.{_DIGITS}|{_DIGITS}(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)",
        lambda text: float(text.replace(".", "") if text[-1].isalpha() else text),
    ),
}


class Invalid(ValueError):
    """Says where and why, and never quotes a value, which may be a key or a private one."""

    def __init__(self, why: str, mark: Any = None) -> None:
        super().__init__(why)
        self.line: int | None = mark.line + 1 if mark else None


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}
    yaml_constructors: ClassVar[dict[Any, Any]] = {
        tag: yaml.SafeLoader.yaml_constructors[tag] for tag in (None, f"{_TAG}seq", f"{_TAG}map")
    }


class _Dumper(yaml.SafeDumper):
    """Quotes a text that either version would take for something else."""


def _scalar(loader: _Loader, node: Any) -> object:
    text, kind = loader.construct_scalar(node), node.tag.removeprefix(_TAG)
    if kind not in _SCALARS:
        return safe_text(text)
    pattern, convert = _SCALARS[kind]
    if not re.fullmatch(pattern, text):
        raise Invalid(f"a value tagged !!{kind} is not one", node.start_mark)
    return convert(text)


for _kind in (*_SCALARS, "str", "merge"):
    _Loader.add_constructor(_TAG + _kind, _scalar)
for _kind, (_pattern, _) in _SCALARS.items():
    for _reader in (_Loader, _Dumper):
        _reader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_implicit_resolver(f"{_TAG}merge", re.compile(r"<<\Z"), ["<"])


def load(text: str, check: Callable[[yaml.Node], None] = lambda _: None) -> Any:
    """Only what JSON could hold. `check` sees the document as it is written. Raises `Invalid`."""
    try:
        loader = _Loader(text)
        if (document := loader.get_single_node()) is None:
            return None
        _size(document, {})
        check(document)
        return loader.construct_document(document)
    except Invalid:
        raise
    except yaml.MarkedYAMLError as error:
        raise Invalid(str(error.problem), error.problem_mark) from None
    except yaml.YAMLError as error:
        raise Invalid(str(error).splitlines()[0]) from None
    except RecursionError:
        raise Invalid("it is nested too deeply, or holds itself") from None
    except (ValueError, OverflowError):
        raise Invalid("an escape names no character") from None


def dump(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2000)


def _size(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    """With its aliases written out. PyYAML would also let the second of two equal keys win silently."""
    if node not in known:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            children, seen = [child for pair in node.value for child in pair], set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    raise Invalid(f"`{safe_text(key.value)}` is given twice", key.start_mark)
                seen.add(key.value)
        known[node] = 1 + sum(_size(child, known) for child in children)
        if known[node] > _MAX_VALUES:
            raise Invalid(f"it holds over {_MAX_VALUES:,} values", node.start_mark)
    return known[node]
