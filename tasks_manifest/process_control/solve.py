import re
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import read_json, read_table, read_text, write_csv, write_json

Row = dict[str, Any]


def load_readings(part: Row) -> list[tuple[str, Any, Any]]:
    """Lot, piece and value. A later entry replaces an earlier one of the same piece."""
    if level() == 2:
        return [(row["lot"], n, row[f"piece_{n}"]) for row in read_table("sheet.csv") for n in range(1, 6)]
    if level() == 3:
        return [
            (entry["lot"], piece, float(part["nominal"]) + deviation / 1000)
            for entry in read_json("machine.json")
            for piece, deviation in entry["deviation_um"].items()
        ]
    if level() == 4:
        reports = [read_text(path) for path in Path("reports").iterdir()]
        return [
            (report.split()[2], piece, value)
            for report in reports
            for piece, value in re.findall(r"PC (\d+) .* ACT (\S+)", report)
        ]
    if level() == 5:
        rows = read_table("export.csv", delimiter=";")
        return [(row["Batch"], row["No"], row["Diameter"].replace(",", ".")) for row in rows]
    if level() == 6:
        rows = read_table("readings.xlsx", part["part"])
        return [(lot, row["piece"], value) for row in rows for lot, value in row.items() if lot != "piece"]
    rows = read_table("readings.csv")
    if level() >= 7:
        rows.sort(key=lambda row: int(row["attempt"]))
    return [(row["lot"], row["piece"], row["value"]) for row in rows]


def series(part: Row) -> list[dict[str, float]]:
    """Each lot's values by name, in the order of making."""
    lots = [lot for lot in read_table("lots.csv") if lot["part"] == part["part"]]
    readings, ordered = load_readings(part), []
    for lot in sorted(lots, key=lambda lot: lot["date"]):
        values = {int(piece): float(value) for number, piece, value in readings if number == lot["lot"]}
        if follows("gauge_bias") and lot["gauge"] == "hand":
            values = {piece: value - term("gauge_bias") for piece, value in values.items()}
        if follows("setup_pieces") and lot["status"] == "setup":
            values = {piece: value for piece, value in values.items() if piece > term("setup_pieces")}
        ordered.append({f"{lot['lot']}/{piece}": values[piece] for piece in sorted(values)})
    return ordered


def find_signals(readings: dict[str, float], mean: float, reach: float) -> list[str]:
    signals = [name for name, value in readings.items() if abs(value - mean) > reach]
    if follows("runs"):
        above = [value > mean for value in readings.values()]
        for i, name in enumerate(readings):
            if (
                i + 1 >= term("runs")
                and len(set(above[i + 1 - term("runs") : i + 1])) == 1
                and name not in signals
            ):
                signals.append(name)
    return signals


def capability(part: Row, mean: float, sigma: float) -> float:
    upper = float(part["usl"])
    if follows("coating") and part["class"] == "coated":
        upper -= term("coating")
    if follows("concession", part["customer"]):
        upper += term("concession", part["customer"])
    cpk = (min(upper - mean, mean - float(part["lsl"])) if part["lsl"] else upper - mean) / (3 * sigma)
    if follows("cpk_cap"):
        cpk = min(cpk, term("cpk_cap"))
    return cpk


def verdict(part: Row, cpk: float) -> str:
    if follows("rework") and any(
        (lot["part"], lot["status"]) == (part["part"], "reworked") for lot in read_table("lots.csv")
    ):
        return str(term("rework"))
    required = 1.33
    if follows("safety_parts") and part["class"] == "safety":
        required = term("safety_parts")
    if follows("waiver", part["customer"]):
        required = term("waiver", part["customer"])
    return "yes" if cpk >= required else "no"


def chart(part: Row) -> Row:
    lots = series(part)
    values = [value for lot in (lots[:2] if level() == 8 else lots) for value in lot.values()]
    mean = fmean(values)
    sigma = fmean(abs(a - b) for a, b in pairwise(values)) / 1.128
    cpk, reach = capability(part, mean, sigma), 3 * sigma
    if follows("prototype_limits") and part["class"] == "prototype":
        reach = term("prototype_limits") * sigma
    return {
        "n": len(values),
        "mean": round(mean, 4),
        "lcl": round(mean - reach, 4),
        "ucl": round(mean + reach, 4),
        "cpk": round(cpk, 4),
        "capable": verdict(part, cpk),
        "signals": find_signals({name: value for lot in lots for name, value in lot.items()}, mean, reach),
    }


def main() -> None:
    charts = {part["part"]: chart(part) for part in read_table("parts.csv")}
    if level() in (4, 7, 8):
        write_json("capability.json", charts)
    else:
        rows = [
            {"part": part, **found, "signals": " ".join(found["signals"])} for part, found in charts.items()
        ]
        write_csv("capability.csv", [list(rows[0]), *(list(row.values()) for row in rows)])
    print(f"Charted {len(charts)} parts.")
