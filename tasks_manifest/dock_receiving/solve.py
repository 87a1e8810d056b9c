import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import read_grid, read_json, read_table, read_text, write_csv

Row = dict[str, Any]


def load_advised() -> list[Row]:
    if level() in (2, 6):
        return [{**asn, **line} for asn in read_json("asns.json") for line in asn["lines"]]
    if level() in (3, 8):
        return [
            {"asn": asn, "supplier": supplier, "item": item, "quantity": quantity, "unit": unit}
            for asn, supplier, body in re.findall(
                r"BSN\*(.+)~\nN1\*(.+)~\n((?:LIN.+\n)*)", read_text("asns.edi")
            )
            for item, quantity, unit in re.findall(r"LIN\*(.+)\*(\d+)\*(\w+)~", body)
        ]
    if level() == 7:
        sent = sorted(ElementTree.parse("asns.xml").getroot(), key=lambda asn: int(asn.attrib["revision"]))
        latest = {asn.get("number"): asn for asn in sent}
        return [
            {"asn": number, **asn.attrib, **line.attrib} for number, asn in latest.items() for line in asn
        ]
    return read_table("asns.csv")


def load_scans(items: dict[str, Row]) -> list[Row]:
    if level() in (4, 8):
        columns = ["label", "barcode" if level() == 8 else "item", "quantity", "unit", "condition"]
        scans = [
            {"asn": asn, **dict(zip(columns, fields, strict=True))}
            for asn, body in re.findall(r"OPEN (\S+).*\n((?:SCAN.+\n)*)", read_text("handheld.log"))
            for fields in re.findall(r"SCAN (\S+) (\S+) (\d+)(\w+) (\w+)", body)
        ]
    else:
        scans = read_table("scans.csv")
    if level() in (6, 8):
        numbers = {item["barcode"]: number for number, item in items.items()}
        scans = [{**scan, "item": numbers[scan["barcode"]]} for scan in scans]
    return list({scan["label"]: scan for scan in scans}.values())


def load_celsius() -> dict[str, list[float]]:
    if level() in (5, 8):
        rows = read_grid("trailers_fahrenheit.csv")[1:]
        return {asn: [(float(t) - 32) / 1.8 for t in readings] for asn, _, *readings in rows}
    return {asn: [*map(float, readings)] for asn, _, *readings in read_grid("trailers_celsius.csv")[1:]}


def is_warm(storage: str, celsius: list[float]) -> bool:
    if follows("produce") and storage == "produce":
        return bool(max(celsius) > term("produce"))
    needed: int = term("excursion") if follows("excursion") else 1
    return storage == "chilled" and sum(reading > 8 for reading in celsius) >= needed


def in_units(row: Row, item: Row) -> int:
    sizes = {"EA": 1, "CS": int(item["units_per_case"])}
    if level() in (5, 8):
        sizes["PL"] = sizes["CS"] * int(item["cases_per_pallet"])
    return int(row["quantity"]) * sizes[row["unit"]]


def damaged_units(scan: Row, item: Row) -> int:
    if follows("dents") and scan["condition"] == "dented":
        return int(in_units(scan, item) * term("dents") // 100)
    if follows("resealed") and scan["condition"] == "resealed":
        return int(term("resealed"))
    return in_units(scan, item) if scan["condition"] in ("crushed", "wet") else 0


def audit(advised: list[Row]) -> list[tuple[str, str, str, int]]:
    items, celsius = {item["item"]: item for item in read_table("items.csv")}, load_celsius()
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for scan in load_scans(items):
        item, tally = items[scan["item"]], tallies[scan["asn"], scan["item"]]
        tally["arrived"] += in_units(scan, item)
        tally["damaged"] += damaged_units(scan, item)
    for line in advised:
        item, tally = items[line["item"]], tallies[line["asn"], line["item"]]
        if follows("billed_cases", line["supplier"]):
            item = {**item, "units_per_case": term("billed_cases", line["supplier"])}
        tally["advised"] = in_units(line, item)
        tally["short"] = tally["advised"] - tally["arrived"]
        if follows("customs_samples") and item["storage"] == "bonded":
            tally["short"] -= term("customs_samples")
        if follows("small_shortage") and tally["short"] <= term("small_shortage"):
            tally["short"] = 0
        if follows("shared_losses", line["supplier"]):
            tally["short"] = tally["short"] * term("shared_losses", line["supplier"]) // 100
    for (asn, number), tally in tallies.items():
        tally["over"] = tally["arrived"] - tally["advised"]
        if follows("small_surplus") and tally["over"] * 100 <= tally["advised"] * term("small_surplus"):
            tally["over"] = 0
        if follows("write_off") and tally["damaged"] * 100 > tally["arrived"] * term("write_off"):
            tally["damaged"] = tally["arrived"]
        if is_warm(items[number]["storage"], celsius[asn]):
            tally["warm"] = tally["arrived"] - tally["damaged"]
    kinds = ("short", "over", "damaged", "warm")
    return [(*key, kind, tally[kind]) for key, tally in tallies.items() for kind in kinds if tally[kind] > 0]


def as_notices(found: list[tuple[str, str, str, int]], advised: list[Row]) -> ElementTree.Element:
    root = ElementTree.Element("notices")
    for asn, supplier in {line["asn"]: line["supplier"] for line in advised}.items():
        if own := [row[1:] for row in found if row[0] == asn]:
            notice = ElementTree.SubElement(root, "notice", asn=asn, supplier=supplier)
            for item, kind, units in own:
                ElementTree.SubElement(notice, "discrepancy", item=item, type=kind, units=str(units))
    return root


def main() -> None:
    advised = load_advised()
    found = audit(advised)
    if level() >= 7:
        Path("outbox").mkdir(exist_ok=True)
        for notice in as_notices(found, advised):
            ElementTree.ElementTree(notice).write(f"outbox/{notice.get('asn')}.xml", encoding="utf-8")
    elif level() in (3, 5):
        ElementTree.ElementTree(as_notices(found, advised)).write("notices.xml", encoding="utf-8")
    else:
        write_csv("discrepancies.csv", [("asn", "item", "type", "units"), *found])
    print(f"Found {len(found)} discrepancies.")
