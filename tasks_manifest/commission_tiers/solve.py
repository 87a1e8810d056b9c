from collections import defaultdict
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_json, read_table, read_text, read_xml, write_csv

Row = dict[str, Any]


def load_deals() -> list[Row]:
    if level() == 2:
        return list(read_json("deals.json")["opportunities"])
    if level() == 4:
        return read_xml("deals.xml", "opportunity")
    if level() >= 7:
        history = sorted(read_table("history.csv"), key=lambda row: int(row["version"]))
        return list({row["deal"]: row for row in history}.values())
    deals = read_table("deals.csv")
    if level() == 3:
        return [deal | {"amount": deal["amount"].lstrip("$").replace(",", "")} for deal in deals]
    if level() == 6:
        for deal in deals:
            lines = [line for line in read_table("deal_lines.csv") if line["deal"] == deal["deal"]]
            deal["amount"] = sum(int(line["quantity"]) * Decimal(line["unit_price"]) for line in lines)
    return deals


def known_as(rep: Row) -> str:
    if level() == 3:
        return ", ".join(reversed(rep["name"].split()))
    return str(rep["email"] if level() in (2, 7) else rep["rep"])


def credit_deals(month: int) -> dict[str, Decimal]:
    credit: dict[str, Decimal] = defaultdict(Decimal)
    for deal in load_deals():
        if deal["stage"] != "won" or not deal["closed"].startswith(f"2025-{month:02d}"):
            continue
        if follows("house_account") and f"{deal['customer']} is a house account" in read_text(
            "intranet/faq.html"
        ):
            continue
        amount = Decimal(deal["amount"])
        if follows("renewals") and deal["type"] == "renewal":
            amount /= 2
        if follows("split") and deal["partner"]:
            credit[deal["partner"]] += amount * Decimal("0.3")
            amount *= Decimal("0.7")
        credit[deal["owner"]] += amount
    return credit


def commission_on(credit: Decimal, rep: Row) -> Decimal:
    commission = Decimal(0)
    for tier in reversed(read_table("plans.csv")):
        start = Decimal(tier["from"]) * int(rep["quota"]) / 100 if level() >= 4 else Decimal(tier["from"])
        if tier["plan"] == rep["plan"] and credit >= start:
            if level() >= 6 and tier["method"] == "whole":
                return credit * int(tier["percent"]) / 100
            commission += (credit - start) * int(tier["percent"]) / 100
            credit = start
    return commission


def figures(credit: Decimal, rep: Row) -> list[Decimal]:
    payout = commission = commission_on(credit, rep)
    if follows("clawback") and level() >= 3:
        for refund in read_table("refunds.csv"):
            age = date.fromisoformat(refund["refunded"]) - date.fromisoformat(refund["closed"])
            if refund["rep"] == rep["rep"] and age.days <= 90:
                payout -= Decimal(refund["amount"]) * Decimal("0.06")
    if follows("guarantee") and rep["status"] == "ramp":
        payout = max(payout, Decimal(1500))
    return [value.quantize(Decimal("0.01"), ROUND_HALF_UP) for value in (credit, commission, payout)]


def write_statement(rep: Row, credit: Decimal, commission: Decimal, payout: Decimal) -> None:
    mail = EmailMessage()
    mail["To"], mail["Subject"] = rep["email"], "Your commission statement"
    mail.set_content(f"Dear {rep['name']},\n\nCredit: {credit}\nCommission: {commission}\nPayout: {payout}\n")
    Path("statements").mkdir(exist_ok=True)
    Path("statements", f"{rep['rep']}.eml").write_bytes(mail.as_bytes())


def main() -> None:
    reps, credit = read_table("reps.csv"), credit_deals(month=level() + 2)
    if level() in (5, 8):
        for rep in reps:
            write_statement(rep, *figures(credit[known_as(rep)], rep))
    else:
        rows = [[rep["rep"], *figures(credit[known_as(rep)], rep)] for rep in reps]
        write_csv("commissions.csv", [["rep", "credit", "commission", "payout"], *rows])
    print(f"Worked out {len(reps)} commissions.")
