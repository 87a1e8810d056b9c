import re
from datetime import date, datetime, timedelta
from math import ceil
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    read_email,
    read_json,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)

Row = dict[str, Any]


def read_blankets() -> list[Row]:
    return [
        {
            "order": number,
            "customer": customer,
            "product": product,
            "quantity": quantity.replace(",", ""),
            "due": datetime.strptime(due, "%d %b %Y").date().isoformat(),
            "kind": kind,
        }
        for customer, product, body in re.findall(
            r"of (.+) for (\w+)\n((?:  .+\n)+)", read_text("blanket_orders.txt")
        )
        for number, quantity, due, kind in re.findall(r"(\S+): (\S+) units by (.+?), .* kind (\w+)", body)
    ]


def load_orders() -> list[Row]:
    if level() == 3:
        return list(read_json("orders.json")["orders"])
    if level() == 4:
        return [order for order in read_xml("orders.xml", "entry") if order["status"] != "cancelled"]
    if level() == 7:
        return read_blankets()
    orders = {order["order"]: order for order in read_table("orders.csv")}
    if level() in (5, 8):
        for mail in map(read_email, Path("inbox").iterdir()):
            order = orders[mail["Subject"].split()[-1]]
            for field, pattern in [("quantity", r"(\d+) units"), ("due", r"goods on ([\d-]+)")]:
                if change := re.search(pattern, mail.get_content()):
                    order[field] = change[1]
    return list(orders.values())


def regular_hours(line: str, days: list[date]) -> float:
    if level() in (2, 5, 8):
        listed = re.findall(r"DATE:(\d+)\nSUMMARY:(.+)", read_text("holidays.ics"))
    else:
        listed = [(row["date"], row["holiday"]) for row in read_table("holidays.csv")]
    closed = {date.fromisoformat(day): name for day, name in listed}
    hours = 16.0 * sum(day not in closed for day in days[:5])
    if follows("bridge_day") and days[3] in closed:
        hours -= 16 - term("bridge_day")
    if follows("training_day"):
        hours += term("training_day") * sum(closed.get(day) == "Training day" for day in days[:5])
    if level() >= 7:
        for stop in read_table("maintenance.csv"):
            if stop["line"] == line and date.fromisoformat(stop["date"]) in days:
                hours -= float(stop["hours"])
    return hours


def load_hours(orders: list[Row], products: dict[str, Row]) -> float:
    total = 0.0
    for order in orders:
        product = products[order["product"]]
        if level() == 3:
            hours = int(order["quantity"]) * float(product["minutes_per_unit"]) / 60
        else:
            hours = int(order["quantity"]) / float(product["units_per_hour"])
        changeover = float(product["changeover_hours"])
        if follows("shortest_run"):
            hours = max(hours, term("shortest_run"))
        if follows("trial") and order["kind"] == "trial":
            hours *= 1 + term("trial") / 100
        if follows("inspected", order["customer"]):
            hours *= 1 + term("inspected", order["customer"]) / 100
        if follows("rush") and order["kind"] == "rush":
            hours += term("rush")
        if follows("clean_down", order["customer"]):
            hours += term("clean_down", order["customer"])
        if follows("shared_changeover") and order["product"] in [
            o["product"] for o in orders[: orders.index(order)]
        ]:
            changeover *= term("shared_changeover") / 100
        total += hours + changeover
    return round(total, 2)


def plan(line: str, orders: list[Row], products: dict[str, Row]) -> list[Row]:
    start, backlog = date(2025, 3, 3) + timedelta(weeks=4 * level()), 6.0 if level() >= 4 else 0.0
    weeks: list[Row] = []
    for number in range(6):
        days = [start + timedelta(7 * number + day) for day in range(7)]
        due = [
            o
            for o in orders
            if date.fromisoformat(o["due"]) in days and products[o["product"]]["line"] == line
        ]
        load, regular = load_hours(due, products), regular_hours(line, days)
        uncovered = max(backlog + load - regular, 0)
        overtime = min(uncovered, 12)
        if follows("overtime_blocks"):
            overtime = min(term("overtime_blocks") * ceil(overtime / term("overtime_blocks")), 12)
        backlog = max(uncovered - overtime, 0)
        weeks.append(
            {"week": str(days[0]), "load": load, "regular": regular, "overtime": overtime, "backlog": backlog}
        )
    return weeks


def main() -> None:
    orders, products = load_orders(), {row["product"]: row for row in read_table("products.csv")}
    plans = {line: plan(line, orders, products) for line in sorted({p["line"] for p in products.values()})}
    if level() in (6, 8):
        write_json("plan.json", plans)
    else:
        (weeks,) = plans.values()
        write_csv("plan.csv", [list(weeks[0]), *(list(week.values()) for week in weeks)])
    print(f"Planned {len(orders)} orders.")
