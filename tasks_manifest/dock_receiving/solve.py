import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tasks_manifest.kit.markers import follows, level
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
    if follows("double_scan"):
        scans = list({scan["label"]: scan for scan in scans}.values())
    return scans


def warm_trailers() -> set[str]:
    warm = set()
    for asn, _, *readings in read_grid(
        "trailers_fahrenheit.csv" if level() in (5, 8) else "trailers_celsius.csv"
    )[1:]:
        above = [((float(t) - 32) / 1.8 if level() in (5, 8) else float(t)) > 8 for t in readings]
        if any(map(all, pairwise(above)) if follows("excursion") else above):
            warm.add(asn)
    return warm


def in_units(row: Row, item: Row) -> int:
    sizes = {"EA": 1, "CS": int(item["units_per_case"])}
    if level() in (5, 8):
        sizes["PL"] = sizes["CS"] * int(item["cases_per_pallet"])
    return int(row["quantity"]) * sizes[row["unit"]]


def audit(advised: list[Row]) -> list[tuple[str, str, str, int]]:
    items, warm = {item["item"]: item for item in read_table("items.csv")}, warm_trailers()
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for line in advised:
        item = items[line["item"]]
        if follows("dozens") and f"cases from {line['supplier']}" in read_text("dock/new_starter_card.txt"):
            item = {**item, "units_per_case": 12}
        tallies[line["asn"], line["item"]]["advised"] += in_units(line, item)
    for scan in load_scans(items):
        item, tally = items[scan["item"]], tallies[scan["asn"], scan["item"]]
        tally["arrived"] += in_units(scan, item)
        if scan["condition"] in ("crushed", "wet") if follows("dents") else scan["condition"] != "ok":
            tally["damaged"] += in_units(scan, item)
        elif item["storage"] == "chilled" and scan["asn"] in warm:
            tally["warm"] += in_units(scan, item)
    for tally in tallies.values():
        tally["short"], tally["over"] = (
            tally["advised"] - tally["arrived"],
            tally["arrived"] - tally["advised"],
        )
        if follows("small_surplus") and tally["over"] * 100 <= tally["advised"] * 5:
            tally["over"] = 0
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
