from typing import Any

from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table

FIELDS = ("opening", "additions", "expense", "closing")


def workbook_cells() -> list[tuple[str, str, str, Any]]:
    """Each number with its contract, sheet and column heading."""
    from openpyxl import load_workbook

    cells = []
    for sheet in load_workbook("schedule.xlsx", data_only=True):
        header, *rows = list(sheet.values) or [()]
        for row in (dict(zip(header, values, strict=True)) for values in rows):
            if contract := row.pop("contract", None):
                cells += [(contract, sheet.title, heading, row[heading]) for heading in row if heading]
    return cells


def observe() -> Sections:
    if level() == 4:
        cells = [(contract, month, name, value) for contract, name, month, value in workbook_cells()]
    elif level() == 8:
        cells = workbook_cells()
    elif level() == 6:
        schedule = read_json("schedule.json")
        cells = [
            (c, m, name, row[name]) for c in schedule for m, row in schedule[c].items() for name in FIELDS
        ]
    else:
        cells = [
            (r["contract"], r["month"], name, r[name]) for r in read_table("schedule.csv") for name in FIELDS
        ]
    return {
        "cells": keyed((f"{contract} {month} {name}", value) for contract, month, name, value in cells),
        "listed": {f"{contract} {month}": True for contract, month, _, _ in cells},
    }
