import json
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import read_table, read_text, read_xml, write_csv, write_json

Row = dict[str, Any]
INBOUND = ("opening", "receipt")


def days_ahead(day: str) -> int:
    return (date.fromisoformat(day) - date(2025, level() + 2, 15)).days


def read_card(path: Path) -> list[Row]:
    title, _, *lines = read_text(path).splitlines()
    columns = ["date", "kind", "quantity", "lot", "best_before"]
    return [{"sku": title.split()[-1], **dict(zip(columns, line.split(), strict=False))} for line in lines]


def load_movements() -> list[Row]:
    if level() == 2:
        log = map(json.loads, read_text("scanner.jsonl").splitlines())
        return [{**e, "date": e["at"][:10], "sku": e["item"], "quantity": abs(e["change"])} for e in log]
    if level() == 5:
        return [row for path in Path("cards").iterdir() for row in read_card(path)]
    rows = read_table("movements.csv")
    if level() in (6, 8):
        cancelled = {row["reverses"] for row in rows}
        rows = [row for row in rows if row["kind"] != "reversal" and row["entry"] not in cancelled]
    return rows


def load_orders() -> list[Row]:
    if level() in (3, 8):
        book = read_xml("order_book.xml", "order")
        return [{**order, "quantity": int(order["ordered"]) - int(order["delivered"])} for order in book]
    return read_table("open_orders.csv")


def stock_and_demand(item: Row, movements: list[Row]) -> tuple[int, Fraction]:
    own = [row for row in movements if row["sku"] == item["sku"]]
    stock, issued = 0, Fraction(0)
    for row in own:
        units = int(row["quantity"])
        if level() in (4, 8) and row["unit"] == "pack":
            units *= int(item["pack_size"])
        if row["kind"] not in INBOUND and -28 <= days_ahead(row["date"]) < 0:
            if follows("promotions") and row["kind"] == "promo":
                issued += Fraction(units * term("promotions"), 100)
            else:
                issued += units
        if (
            follows("short_dated")
            and row.get("best_before")
            and days_ahead(row["best_before"]) <= term("short_dated")
        ):
            continue
        stock += units if row["kind"] in INBOUND else -units
    return stock, issued / 28


def lead_days(item: Row) -> int:
    if level() == 7:
        days = int(item["lead_time"][:-1]) * {"d": 1, "w": 7}[item["lead_time"][-1]]
    else:
        days = int(item["lead_days"])
    if follows("customs") and item["class"] == "imported":
        days += term("customs")
    return days


def plan(item: Row, movements: list[Row], orders: list[Row]) -> tuple[int, int]:
    stock, demand = stock_and_demand(item, movements)
    if follows("overdue"):
        orders = [order for order in orders if days_ahead(order["due"]) >= -term("overdue")]
    on_order = sum(int(order["quantity"]) for order in orders if order["sku"] == item["sku"])
    safety = Fraction(item["safety_stock"])
    if follows("failing_supplier", item["supplier"]):
        safety += safety * term("failing_supplier", item["supplier"]) / 100
    needed = (demand * (lead_days(item) + 7) + safety - stock - on_order) / int(item["pack_size"])
    if follows("part_pack"):
        needed -= Fraction(term("part_pack"), 100)
    packs = max(ceil(needed), 0)
    if follows("breakage") and packs and item["class"] == "fragile":
        packs += term("breakage")
    if follows("floor_space") and item["class"] == "bulky":
        packs = min(packs, term("floor_space"))
    if follows("side_deal", item["supplier"]) and packs:
        packs = max(packs, term("side_deal", item["supplier"]))
    if level() >= 7 and packs:
        packs = max(packs, int(item["min_packs"]))
    return stock, packs


def main() -> None:
    items, movements, orders = read_table("items.csv"), load_movements(), load_orders()
    if level() in (4, 6, 8):
        purchases: dict[str, Row] = {}
        for item in items:
            if packs := plan(item, movements, orders)[1]:
                purchase = purchases.setdefault(item["supplier"], {"lines": {}, "value": 0})
                purchase["lines"][item["sku"]] = packs
                purchase["value"] += packs * Decimal(item["pack_price"])
        write_json("purchase_orders.json", purchases)
    else:
        rows = [(item["sku"], *plan(item, movements, orders)) for item in items]
        write_csv("reorder.csv", [("sku", "stock", "packs"), *rows])
    print(f"Planned {len(items)} items.")
