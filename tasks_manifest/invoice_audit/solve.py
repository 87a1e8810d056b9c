import re
from collections import defaultdict
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_email, read_json, read_table, read_text, read_xml, write_csv


def from_erp(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "invoice": row["Document"],
        "supplier": row["Vendor"],
        "order": row["PO reference"],
        "amount": row["Gross"].replace(",", "."),
        "received": datetime.strptime(row["Received on"], "%d.%m.%Y").date().isoformat(),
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


def decide(invoice: dict[str, Any], orders: dict[str, Decimal]) -> str:
    if follows("cut_off") and int(invoice["received"][-2:]) > 25:
        return "defer"
    if follows("exempt_supplier") and f"{invoice['supplier']} works under" in read_text(
        "office/payables_policy.md"
    ):
        return "pay"
    limit = orders.get(invoice["order"].strip().upper(), Decimal(0))
    if follows("tolerance"):
        limit *= Decimal("1.02")
    return "pay" if Decimal(invoice["amount"]) <= limit else "hold"


def main() -> None:
    invoices, orders = load_invoices(), load_orders()
    if follows("resubmission"):
        invoices.sort(key=lambda invoice: invoice["received"])
    rows: list[list[Any]] = [["invoice", "decision", "payable"]]
    for number, invoice in {invoice["invoice"]: invoice for invoice in invoices}.items():
        decision = decide(invoice, orders)
        payable = Decimal(invoice["amount"] if decision == "pay" else 0)
        if follows("discount") and invoice.get("terms") == "prompt":
            payable = (payable * Decimal("0.97")).quantize(Decimal("0.01"), ROUND_HALF_UP)
        rows.append([number, decision, payable])
    write_csv("decisions.csv", rows)
    print(f"Decided {len(rows) - 1} invoices.")
