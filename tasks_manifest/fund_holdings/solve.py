from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import percent, read_table, write_csv, write_json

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


def number(text: str) -> int:
    return int(text.replace(",", ""))


def restatement(filings: list[Rows]) -> Rows:
    if term("restatements") == "with the lowest total value":
        return min(filings, key=lambda lines: sum(number(line["value"]) for line in lines))
    if term("restatements") == "with the highest total value":
        return max(filings, key=lambda lines: sum(number(line["value"]) for line in lines))
    return filings[0 if follows("restatements") else -1]


def positions(lines: Rows, period: str) -> tuple[Counter[str], Counter[str]]:
    lines = [line for line in lines if line["period"] == period]
    if follows("deadline"):
        lines = [line for line in lines if line["filed"] <= "2025-08-" + str(term("deadline")).zfill(2)]
    if days := sorted({line["filed"] for line in lines if line["form"] == "H-2"}):
        restated = [[line for line in lines if (line["form"], line["filed"]) == ("H-2", day)] for day in days]
        lines = restatement(restated) + [line for line in lines if line["form"] == "H-3"]
    shares: Counter[str] = Counter()
    values: Counter[str] = Counter()
    for line in lines:
        value = number(line["value"])
        if follows("calls") and line.get("put_call") == "CALL":
            value = round(value * percent(term("calls")))
        if follows("write_down", line["security"]):
            value -= round(value * percent(term("write_down", line["security"])))
        shares[line["security"]] += number(line["shares"])
        values[line["security"]] += value
    if follows("residue"):
        values = Counter({code: value for code, value in values.items() if value >= term("residue")})
    return shares, values


def profile(lines: Rows, manager: str) -> dict[str, Any]:
    lines = [line for line in lines if line["manager"] == manager]
    before, _ = positions(lines, "2025-03-31")
    now, values = positions(lines, "2025-06-30")
    moves = {}
    for security in read_table("securities.tsv", delimiter="\t"):
        code = security["security"]
        earlier = before[security["former_code"] or code] * int(security["ratio"])
        moves[code] = (now[code] - earlier) * int(security["price"]) if level() >= 6 else now[code] - earlier
    ranked = sorted(moves, key=moves.__getitem__)
    rises = [code for code in reversed(ranked) if moves[code] > 0]
    found: dict[str, Any] = {
        "total_value": values.total(),
        "positions": len(values),
        "top_buy": rises[0],
        "top_sell": ranked[0] if moves[ranked[0]] < 0 else "none",
    }
    if follows("pension_reserve") and lines[0]["type"] == "pension":
        found["total_value"] -= term("pension_reserve")
    if follows("bank_sales") and lines[0]["type"] == "bank":
        found["top_sell"] = term("bank_sales")
    if follows("no_sale") and found["top_sell"] == "none":
        found["top_sell"] = term("no_sale")
    if follows("insurer_buys") and lines[0]["type"] == "insurer":
        place = (
            -1 if term("insurer_buys") == "smallest" else 1 if term("insurer_buys") == "second largest" else 2
        )
        found["top_buy"] = rises[place]
    if follows("side_book", manager):
        found["positions"] += term("side_book", manager)
    if level() >= 7:
        found["top_weight"] = round(100 * max(values.values()) / found["total_value"], 2)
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
