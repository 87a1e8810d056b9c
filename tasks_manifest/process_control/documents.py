"""Parts, lots and readings, as each task's plant records them."""

from dataclasses import dataclass
from datetime import date
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

PLAN = """\
# Control plan for turned parts, {company}

Questions go to {manager}, {phone}.

- Every reading of every lot counts, as it was recorded.
- Sigma, for limits and Cpk alike, is the mean moving range (the absolute difference between consecutive
  readings that count, across lots too) divided by 1.128. We do not use the standard deviation.
- A reading signals if it is beyond a control limit.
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
    kind: str
    nominal: int
    """In micrometres. The limits are counted from it."""
    lower: int | None
    upper: int
    lots: tuple[Lot, ...]

    def mm(self, deviation: int | None) -> str:
        return "" if deviation is None else f"{(self.nominal + deviation) / 1000:.3f}"


def registers(parts: list[Part]) -> dict[str, str]:
    specified = [(p.number, p.customer, p.kind, p.mm(0), p.mm(p.lower), p.mm(p.upper)) for p in parts]
    made = [
        (lot.number, p.number, lot.day, lot.operator, lot.gauge, lot.status)
        for p in parts
        for lot in reversed(p.lots)
    ]
    return {
        "parts.csv": files.csv_file([("part", "customer", "class", "nominal", "lsl", "usl"), *specified]),
        "lots.csv": files.csv_file([("lot", "part", "date", "operator", "gauge", "status"), *made]),
    }


def readings(level: int, parts: list[Part], rng: Random, planter: Planter) -> dict[str, bytes | str]:
    lots = [(part, lot) for part in parts for lot in part.lots]
    if level == 2:
        wide = [(lot.number, *map(part.mm, lot.read)) for part, lot in lots]
        return {"sheet.csv": files.csv_file([("lot", *(f"piece_{n}" for n in range(1, 6))), *wide])}
    if level == 3:
        logged = [{"lot": lot.number, "deviation_um": dict(enumerate(lot.read, 1))} for _, lot in lots]
        return {"machine.json": files.json_file(logged)}
    if level == 4:
        return {f"reports/{planter.file_name('cmm_{}.txt', lot.number)}": _report(p, lot) for p, lot in lots}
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
