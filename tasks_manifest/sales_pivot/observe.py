from typing import Any

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_grid


def cells_of(grid: list[list[Any]], labels: int = 1, turned: bool = False) -> dict[str, Any]:
    header, *rows = list(zip(*grid, strict=True)) if turned else grid
    return keyed(
        (" ".join(str(label).strip() for label in [*row[:labels], column]), value)
        for row in rows
        for column, value in zip(header[labels:], row[labels:], strict=True)
    )


def observe() -> Sections:
    second = {}
    if level() == 8:
        cells = cells_of(read_grid("pivot.xlsx", "Products"), labels=2)
        second = cells_of(read_grid("pivot.xlsx", "Quarters"), turned=True)
    elif level() == 4:
        cells = cells_of(read_grid("pivot.xlsx", "Regions"))
    else:
        cells = cells_of(read_grid("pivot.csv"), 2 if level() == 6 else 1, level() in (3, 7))
    return {"cells": cells, "second": second}
