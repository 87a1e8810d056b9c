"""Parts, lots and readings, as each task's plant records them."""

from dataclasses import dataclass
from datetime import date
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast

PLAN = """\
# Control plan for turned parts, {company}

| Step | Characteristic | Sample | Method | Reaction |
|---|---|---|---|---|
| 10 Sawing | Length | First piece | Rule | Reset the stop |
| 20 Turning | Diameter | 5 pieces a lot [1] | Gauge [2], chart of individuals [3] | On a signal [4], stop |
| 30 Release | Cpk | Monthly | Against the required value [5] | Call {manager}, {phone} |

[1] Lots of the status `trial` are left out of every figure and signal, as if they had never been made.
Reworked lots count.
[2] The hand gauge reads 0.04 mm too high. Subtract that from its readings first. The cmm needs no correction.
[3] Sigma, for limits and Cpk alike, is the mean moving range (the absolute difference between consecutive
readings, across lots too) divided by 1.128. We do not use the standard deviation.
[4] A reading signals if it is beyond a control limit, or if it is the sixth or a later one in a row on the
same side of the mean. No other test is used.
[5] {strict} builds brakes from our parts, and requires a Cpk of 1.67 of them.
"""


@dataclass(frozen=True)
class Lot:
    number: str
    day: date
    operator: str
    gauge: str
    status: str
    read: tuple[int, ...]
    """What the gauge showed, in micrometres from nominal."""


@dataclass(frozen=True)
class Part:
    number: str
    customer: str
    nominal: int
    """In micrometres. The limits are counted from it."""
    lower: int | None
    upper: int
    lots: tuple[Lot, ...]

    def mm(self, deviation: int | None) -> str:
        return "" if deviation is None else f"{(self.nominal + deviation) / 1000:.3f}"


def registers(parts: list[Part]) -> dict[str, str]:
    specified = [(p.number, p.customer, p.mm(0), p.mm(p.lower), p.mm(p.upper)) for p in parts]
    made = [
        (lot.number, p.number, lot.day, lot.operator, lot.gauge, lot.status)
        for p in parts
        for lot in reversed(p.lots)
    ]
    return {
        "parts.csv": files.csv_file([("part", "customer", "nominal", "lsl", "usl"), *specified]),
        "lots.csv": files.csv_file([("lot", "part", "date", "operator", "gauge", "status"), *made]),
    }


def readings(level: int, parts: list[Part], rng: Random, cast: Cast) -> dict[str, bytes | str]:
    lots = [(part, lot) for part in parts for lot in part.lots]
    if level == 2:
        wide = [(lot.number, *map(part.mm, lot.read)) for part, lot in lots]
        return {"sheet.csv": files.csv_file([("lot", *(f"piece_{n}" for n in range(1, 6))), *wide])}
    if level == 3:
        logged = [{"lot": lot.number, "deviation_um": dict(enumerate(lot.read, 1))} for _, lot in lots]
        return {"machine.json": files.json_file(logged)}
    if level == 4:
        return {f"reports/{cast.file_name('cmm_{}.txt', lot.number)}": _report(p, lot) for p, lot in lots}
    if level == 6:
        return {"readings.xlsx": files.xlsx_file({part.number: _sheet(part) for part in parts})}
    pieces = [(part, lot.number, n, size) for part, lot in lots for n, size in enumerate(lot.read, 1)]
    if level == 5:
        rows = [(lot, n, part.mm(size).replace(".", ",")) for part, lot, n, size in pieces]
        return {
            "export.csv": files.csv_file([("Batch", "No", "Diameter"), *rng.sample(rows, len(rows))], ";")
        }
    if level == 1:
        plain = [(lot, n, part.mm(size)) for part, lot, n, size in pieces]
        return {"readings.csv": files.csv_file([("lot", "piece", "value"), *plain])}
    repeated = rng.sample(range(len(pieces)), 4)
    attempts: list[files.Row] = []
    for i, (part, lot, n, size) in enumerate(pieces):
        tried = [size + 300, size] if i in repeated else [size]
        own = [(lot, n, attempt, part.mm(value)) for attempt, value in enumerate(tried, 1)]
        attempts += reversed(own) if i in repeated[:2] else own
    return {"readings.csv": files.csv_file([("lot", "piece", "attempt", "value"), *attempts])}


def _report(part: Part, lot: Lot) -> str:
    lines = [f"PC {n:02d}  NOM {part.mm(0)}  ACT {part.mm(size)}" for n, size in enumerate(lot.read, 1)]
    return "\n".join([f"INSPECTION OF {lot.number} BY {lot.operator}", *lines, "END\n"])


def _sheet(part: Part) -> list[files.Row]:
    across = enumerate(zip(*(lot.read for lot in part.lots), strict=True), 1)
    rows = [(n, *(float(part.mm(size)) for size in sizes)) for n, sizes in across]
    return [("piece", *(lot.number for lot in part.lots)), *rows]
