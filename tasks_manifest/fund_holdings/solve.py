from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_table, read_text, write_csv, write_json

Rows = list[dict[str, Any]]


def load_lines() -> Rows:
    if level() == 1:
        return read_table("holdings.tsv", delimiter="\t")
    lines: Rows = []
    if level() not in (2, 4):
        covers = {row["filing"]: row for row in read_table("bulk/cover.tsv", delimiter="\t")}
        lines += [covers[row["filing"]] | row for row in read_table("bulk/lines.tsv", delimiter="\t")]
    if level() not in (3, 6):
        for path in sorted(Path("filings").iterdir()):
            filing = ElementTree.parse(path).getroot()
            lines += [filing.attrib | line.attrib for line in filing]
    return lines


def positions(lines: Rows, manager: str, period: str) -> tuple[Counter[str], Counter[str]]:
    lines = [line for line in lines if (line["manager"], line["period"]) == (manager, period)]
    if follows("amendments") and any(line["form"] == "H-2" for line in lines):
        lines = [line for line in lines if line["form"] != "H-1"]
    if follows("options"):
        lines = [line for line in lines if not line.get("put_call")]
    shares: Counter[str] = Counter()
    values: Counter[str] = Counter()
    for line in lines:
        shares[line["security"]] += int(line["shares"].replace(",", ""))
        values[line["security"]] += int(line["value"].replace(",", ""))
    if follows("thousands") and f"{manager} gives `value` in thousands" in read_text("docs/README.md"):
        values = Counter({code: value * 1000 for code, value in values.items()})
    if follows("residue"):
        for code in [code for code in values if values[code] < 20000]:
            del shares[code], values[code]
    return shares, values


def profile(lines: Rows, manager: str) -> dict[str, Any]:
    before, _ = positions(lines, manager, "2025-03-31")
    now, values = positions(lines, manager, "2025-06-30")
    moves = {}
    for security in read_table("securities.tsv", delimiter="\t"):
        code = security["security"]
        earlier = before[security["former_code"] or code] if level() >= 7 else before[code]
        if follows("splits"):
            earlier *= int(security["ratio"])
        moves[code] = (now[code] - earlier) * int(security["price"]) if level() >= 6 else now[code] - earlier
    ranked = sorted(moves, key=moves.__getitem__)
    found: dict[str, Any] = {
        "total_value": values.total(),
        "positions": len(values),
        "top_buy": ranked[-1],
        "top_sell": ranked[0],
    }
    if level() >= 7:
        found["top_weight"] = round(100 * max(values.values()) / values.total(), 2) if values else 0
    return found


def main() -> None:
    lines = load_lines()
    profiles = {manager: profile(lines, manager) for manager in sorted({line["manager"] for line in lines})}
    if level() in (3, 5, 8):
        header = ["manager", *next(iter(profiles.values()))]
        write_csv(
            "profiles.csv", [header, *([manager, *found.values()] for manager, found in profiles.items())]
        )
    else:
        write_json("profiles.json", profiles)
    print(f"Profiled {len(profiles)} managers.")
