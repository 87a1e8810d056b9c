"""What `-k` selects. It is pytest's, but that the whole name of a setting means that setting alone."""

import re
from collections.abc import Mapping, Sequence

from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.records.cells import Cell

_WORD = re.compile(r"[\w:+.\[\]\\/-]+")
_OPERATORS = ("and", "or", "not")


def exact(expression: str, settings: Mapping[str, Setting]) -> str:
    """`peers_1` does not select `peers_10`, and a grid's name selects all its settings."""
    grids = {setting.grid for setting in settings.values()}

    def spelled(found: re.Match[str]) -> str:
        word = found[0].lower()
        starts = [f"[{word}-"] * (word in settings) + [f"[{word}__"] * (word in grids)
        return f"({' or '.join(starts)})" if starts and found[0] not in _OPERATORS else found[0]

    return _WORD.sub(spelled, expression)


def chosen(expression: str, cells: Sequence[Cell], settings: Mapping[str, Setting]) -> list[Cell]:
    words = re.findall(rf"{_WORD.pattern}|\S", exact(expression, settings))
    names = [word for word in words if _WORD.fullmatch(word) and word not in _OPERATORS]
    # Only operators, brackets and numbered names are compiled, and none of the user's own text.
    source = [
        f"_[{names.index(w)}]" if w in names else w if w in (*_OPERATORS, *"()") else "?" for w in words
    ]
    shape = "".join("n" if word.startswith("_") else word for word in source)
    try:
        if re.search(r"[n)]\(|\(\)", shape):
            raise SyntaxError
        test = compile(" ".join(source) or "True", "-k", "eval")
    except (SyntaxError, RecursionError, MemoryError):
        raise BadInput(f"-k {expression!r} is not names joined by and, or, not and brackets") from None
    ids = {cell: f"test_sweep.py test_cell[{cell.id}]".lower() for cell in cells}
    return [cell for cell, text in ids.items() if eval(test, {"_": [name.lower() in text for name in names]})]


def required(expression: str, cells: Sequence[Cell], settings: Mapping[str, Setting]) -> list[Cell]:
    if not (found := chosen(expression, cells, settings)):
        raise BadInput(f"-k {expression!r} selects no cell. The settings: {', '.join(settings)}")
    return found


def without_idle_baselines(settings: Mapping[str, Setting], wanted: set[str]) -> dict[str, Setting]:
    """Of a baseline's variations, those that serve the `wanted` settings, if any does."""
    needed = {settings[name].baseline for name in wanted & {*settings} if settings[name].clients != "every"}
    if not needed:
        return dict(settings)
    roots = {settings[name].grid for name in needed if name in settings}
    return {
        name: setting
        for name, setting in settings.items()
        if setting.clients != "every"
        or setting.varied
        or name in needed
        or not (setting.grid or name in roots)
    }
