from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import percent, read_json, read_table, write_csv, write_xlsx

Row = dict[str, Any]
Sale = tuple[str, str, int, Decimal]
COLUMNS = ["Q1", "Q2", "Q3", "Q4", "Total"]


def iso(day: str, form: str) -> str:
    return datetime.strptime(day, form).date().isoformat()


def from_shop(row: Row) -> Row:
    currency, amount = row["Charged"].split()
    return {
        "document": row["Order #"],
        "date": iso(row["Placed"], "%m/%d/%Y"),
        "kind": "sale",
        "customer": row["Buyer"],
        "region": row["Territory"].title(),
        "product": row["Item"],
        "amount": amount,
        "currency": currency,
    }


def load_lines() -> list[Row]:
    if level() == 2:
        return [{**account, **line} for account in read_json("accounts.json") for line in account["lines"]]
    if level() == 4:
        return [
            {**row, "date": iso(row["date"], "%d.%m.%Y"), "amount": row["amount"].replace(",", ".")}
            for row in read_table("erp_export.csv", delimiter=";")
        ]
    lines = read_table("order_lines.csv")
    if level() == 7:
        lines += map(from_shop, read_table("web_shop.csv"))
    if level() in (3, 6, 8):
        customers = {row["customer_no"]: row for row in read_table("customers.csv")}
        lines = [{**line, **customers[line["customer_no"]]} for line in lines]
    return lines


def net_value(line: Row) -> Decimal:
    if level() in (5, 6, 8):
        value = int(line["quantity"]) * Decimal(line["price"]) * (100 - int(line["discount_percent"])) / 100
    else:
        value = Decimal(line["amount"])
    if level() >= 7:
        rates = {row["currency"]: row["euros_per_unit"] for row in read_table("budget_rates.csv")}
        value *= Decimal(rates[line["currency"]])
    if follows("petty_sales") and value < term("petty_sales"):
        return Decimal(0)
    if follows("windfalls"):
        value = min(value, Decimal(term("windfalls")))
    if follows("freight") and line["product"] == "freight":
        value *= percent(term("freight"))
    if follows("installation") and line["product"] == "installation":
        value -= term("installation")
    if follows("intercompany", line["customer"]):
        value *= percent(term("intercompany", line["customer"]))
    if follows("kickback", line["customer"]):
        value -= term("kickback", line["customer"])
    return -value if line["kind"] == "return" else value


def sales_of_year(lines: list[Row]) -> list[Sale]:
    sales = []
    for line in lines:
        day, region = date.fromisoformat(line["date"]), line["region"]
        if follows("returns") and line["kind"] == "return":
            [sold] = [date.fromisoformat(s["date"]) for s in lines if s["document"] == line["original"]]
            day = sold if (day - sold).days <= term("returns") else day
        if follows("merged_region") and region == "Islands":
            region = term("merged_region")
        quarter = ((day.year - 2025) * 12 + day.month - 2) // 3
        if 0 <= quarter < 4:
            if follows("licences") and line["product"] == "licence":
                quarter = COLUMNS.index(term("licences"))
            sales.append((region, line["product"], quarter, net_value(line)))
    return sales


def pivot(sales: list[Sale], labels: list[str]) -> list[list[Any]]:
    rows: dict[tuple[str, ...], list[Decimal]] = defaultdict(lambda: [Decimal(0)] * 4)
    for region, product, quarter, value in sales:
        for depth in range(len(labels) + 1):
            rows[(region, product)[:depth] + ("Total",) * (len(labels) - depth)][quarter] += value
    ordered = sorted(rows, key=lambda key: [(label == "Total", label) for label in key])
    body = [
        [*key, *(round(value, 2) for value in [*rows[key], sum(rows[key], Decimal(0))])] for key in ordered
    ]
    return [labels + COLUMNS, *body]


def by_quarter(sales: list[Sale]) -> list[list[Any]]:
    header, *rows = map(list, zip(*pivot(sales, ["region"]), strict=True))
    return [["quarter", *header[1:]], *rows]


def main() -> None:
    sales = sales_of_year(load_lines())
    if level() == 8:
        write_xlsx(
            "pivot.xlsx", {"Products": pivot(sales, ["region", "product"]), "Quarters": by_quarter(sales)}
        )
    elif level() == 4:
        write_xlsx("pivot.xlsx", {"Regions": pivot(sales, ["region"])})
    elif level() in (3, 7):
        write_csv("pivot.csv", by_quarter(sales))
    else:
        write_csv("pivot.csv", pivot(sales, ["region", "product"] if level() == 6 else ["region"]))
    print(f"Summed {len(sales)} lines.")
