import re
from datetime import date, datetime, timedelta
from math import ceil
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level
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
            "customer": customer,
            "product": product,
            "quantity": quantity.replace(",", ""),
            "due": datetime.strptime(due, "%d %b %Y").date().isoformat(),
        }
        for customer, product, body in re.findall(
            r"of (.+) for (\w+)\n((?:  .+\n)+)", read_text("blanket_orders.txt")
        )
        for quantity, due in re.findall(r"(\S+) units by (.+?),", body)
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
        listed = re.findall(r"DTSTART;VALUE=DATE:(\d+)", read_text("holidays.ics"))
    else:
        listed = [row["date"] for row in read_table("holidays.csv")]
    closed = set(map(date.fromisoformat, listed))
    if follows("bridge_day"):
        closed |= {day + timedelta(1) for day in closed if day.weekday() == 3}
    hours = 16.0 * sum(day not in closed for day in days[:5])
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
        if follows("inspected_customer") and f"{order['customer']} inspects" in read_text(
            "exports/planning_chat.txt"
        ):
            hours *= 1.25
        total += hours
    made = [order["product"] for order in orders]
    return total + sum(
        float(products[name]["changeover_hours"])
        for name in (set(made) if follows("shared_changeover") else made)
    )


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
        overtime = min(4 * ceil(uncovered / 4) if follows("overtime_blocks") else uncovered, 12)
        if follows("rest_week") and number >= 2 and all(week["overtime"] for week in weeks[-2:]):
            overtime = 0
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
