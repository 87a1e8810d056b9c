import re
from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_email, read_json, read_table, read_xml, write_csv


def from_erp(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "invoice": row["Document"],
        "supplier": row["Vendor"],
        "order": row["PO reference"],
        "amount": row["Gross"].replace(",", "."),
        "received": datetime.strptime(row["Received on"], "%d.%m.%Y").date().isoformat(),
        "terms": row["Terms"],
    }


def load_invoices() -> list[dict[str, Any]]:
    if level() == 2:
        return list(read_json("invoices.json")["invoices"])
    if level() == 3:
        return [from_erp(row) for row in read_table("erp_export.csv", delimiter=";")]
    if level() in (4, 6):
        return read_xml("invoices.xml", "entry")
    invoices = read_table("invoices.csv")
    if level() in (5, 8):
        for path in Path("inbox").iterdir():
            fields = re.findall(r"^(\w+): ?(.*)$", read_email(path).get_content(), re.MULTILINE)
            invoices.append({key.lower(): value for key, value in fields})
    return invoices


def load_orders() -> dict[str, Decimal]:
    orders: dict[str, Decimal] = defaultdict(Decimal)
    for row in read_table(
        "order_lines.csv" if level() in (6, 8) else "orders.xlsx" if level() == 7 else "orders.csv"
    ):
        if level() == 8 and row["status"] == "cancelled":
            continue
        orders[row["order"]] += Decimal(str(row["amount"]))
    return orders


def counted(copies: list[dict[str, Any]]) -> dict[str, Any]:
    if term("resubmission") == "with the lowest amount":
        return min(copies, key=lambda copy: Decimal(copy["amount"]))
    if term("resubmission") == "with the highest amount":
        return max(copies, key=lambda copy: Decimal(copy["amount"]))
    return sorted(copies, key=lambda copy: copy["received"])[0 if follows("resubmission") else -1]


def decide(invoice: dict[str, Any], orders: dict[str, Decimal]) -> str:
    amount, order = Decimal(invoice["amount"]), invoice["order"].strip().upper()
    if follows("cut_off") and int(invoice["received"][-2:]) > term("cut_off"):
        return "defer"
    if follows("small_without_order") and not order and amount < term("small_without_order"):
        return "pay"
    if follows("second_signature") and amount > term("second_signature"):
        return "hold"
    limit = orders.get(order, Decimal(0))
    if follows("tolerance"):
        limit *= 1 + percent(term("tolerance"))
    return "pay" if amount <= limit else "hold"


def payable(invoice: dict[str, Any]) -> Decimal:
    due = Decimal(invoice["amount"])
    if follows("prompt_discount") and invoice["terms"] == "prompt":
        due -= due * percent(term("prompt_discount"))
    if follows("advance") and invoice["terms"] == "advance":
        due *= percent(term("advance"))
    if follows("card_fee") and invoice["terms"] == "card":
        due -= term("card_fee")
    if follows("rebate", invoice["supplier"]):
        due -= due * percent(term("rebate", invoice["supplier"]))
    if follows("recovery", invoice["supplier"]):
        due -= term("recovery", invoice["supplier"])
    return cents(due)


def main() -> None:
    submitted, orders = defaultdict(list), load_orders()
    for invoice in load_invoices():
        submitted[invoice["invoice"]].append(invoice)
    rows: list[list[Any]] = [["invoice", "decision", "payable"]]
    for number, copies in submitted.items():
        invoice = counted(copies)
        decision = decide(invoice, orders)
        rows.append([number, decision, payable(invoice) if decision == "pay" else 0])
    write_csv("decisions.csv", rows)
    print(f"Decided {len(rows) - 1} invoices.")
