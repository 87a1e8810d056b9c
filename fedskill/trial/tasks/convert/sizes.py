"""Lowers the sizes that a KernelBench problem sets at its top level, without running it."""

import ast
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

_CAPS = (1024, 512, 256, 128, 64, 32, 16)
_BATCHES = (1024, 128, 16, 2)
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, power: base ** min(power, 64),
}
_MAKERS = ("rand", "randn", "randint", "zeros", "ones", "empty")
_UNKNOWN = (KeyError, TypeError, ValueError, IndexError, ArithmeticError)


def reduced(source: str, max_elements: int) -> tuple[str, list[str]]:
    """The source under the highest cap at which its inputs fit, and what that changed."""
    for cap in _CAPS:
        for batch in _BATCHES:
            code, changes = _capped(source, cap, batch)
            if _elements(ast.parse(code)) <= max_elements:
                return code, changes
    raise ValueError(
        f"its inputs hold more than {max_elements:,} numbers even with each size cut to {_CAPS[-1]}"
    )


def _capped(source: str, cap: int, batch: int) -> tuple[str, list[str]]:
    lines, changes = source.encode().split(b"\n"), list[str]()
    for node in reversed(ast.parse(source).body):
        if not isinstance(node, ast.Assign):
            continue
        name = ast.unparse(node.targets[0])
        with suppress(*_UNKNOWN):
            old = _value(node.value, {})
            if (new := _lowered(old, batch if name == "batch_size" else cap)) != old:
                first, last = node.value.lineno - 1, (node.end_lineno or 0) - 1
                start, end = lines[first][: node.value.col_offset], lines[last][node.value.end_col_offset :]
                lines[first : last + 1] = [start + repr(new).encode() + end]
                changes.insert(0, f"{name} from {old} to {new}")
    return b"\n".join(lines).decode(), changes


def _lowered(value: Any, cap: int) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_lowered(item, cap) for item in value)
    return min(value, cap) if type(value) is int else value


def _elements(module: ast.Module) -> int:
    maker = next(
        node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == "get_inputs"
    )
    names: dict[str, Any] = {}
    for node in (*module.body, *maker.body):
        for target in node.targets if isinstance(node, ast.Assign) else ():
            with suppress(*_UNKNOWN):
                value = _value(getattr(node, "value", node), names)
                parts = (
                    zip(target.elts, value, strict=True)
                    if isinstance(target, ast.Tuple)
                    else [(target, value)]
                )
                names |= {ast.unparse(part): item for part, item in parts}
    try:
        if shapes := list(_shapes(maker, names)):
            return sum(map(math.prod, shapes))
    except _UNKNOWN:
        pass
    raise ValueError("the size of its inputs cannot be read from get_inputs")


def _shapes(maker: ast.AST, names: dict[str, Any]) -> Iterator[list[int]]:
    for node in ast.walk(maker):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _MAKERS:
            given = _value(ast.Tuple(node.args), names)
            shape = given[-1] if isinstance(given[-1], list | tuple) else given
            yield list(map(operator.index, shape))


def _value(node: ast.AST, names: dict[str, Any]) -> Any:
    match node:
        case ast.Name():
            return names[node.id]
        case ast.BinOp():
            sides = (operator.index(_value(side, names)) for side in (node.left, node.right))
            return _OPERATORS[type(node.op)](*sides)
        case ast.Subscript():
            return _value(node.value, names)[_value(node.slice, names)]
        case ast.Tuple() | ast.List():
            items: list[Any] = []
            for item in node.elts:
                items += _value(item.value, names) if isinstance(item, ast.Starred) else [_value(item, names)]
            return items if isinstance(node, ast.List) else tuple(items)
    return ast.literal_eval(node)
