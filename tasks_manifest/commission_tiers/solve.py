from collections import defaultdict
from decimal import Decimal
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_json, read_table, read_xml, write_csv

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


def counts(deal: Row, month: int) -> bool:
    if follows("cut_off") and int(deal["closed"][-2:]) > term("cut_off"):
        return False
    if follows("small_deals") and Decimal(deal["amount"]) < term("small_deals"):
        return False
    return bool(deal["stage"] == "won" and deal["closed"].startswith(f"2025-{month:02d}"))


def credit_deals(deals: list[Row]) -> dict[str, Decimal]:
    credit: dict[str, Decimal] = defaultdict(Decimal)
    for deal in deals:
        amount = Decimal(deal["amount"])
        if follows("windfall"):
            amount = min(amount, Decimal(term("windfall")))
        if follows("house_account", deal["customer"]):
            amount *= percent(term("house_account", deal["customer"]))
        if follows("renewals") and deal["type"] == "renewal":
            amount *= percent(term("renewals"))
        if follows("split") and deal["partner"]:
            credit[deal["partner"]] += amount * percent(term("split"))
            amount *= 1 - percent(term("split"))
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


def figures(deals: list[Row], rep: Row) -> list[Decimal]:
    credit = credit_deals(deals)[known_as(rep)]
    payout = commission = commission_on(credit, rep)
    if follows("clawback") and level() >= 3:
        for refund in read_table("refunds.csv"):
            if refund["rep"] == rep["rep"]:
                payout -= Decimal(refund["amount"]) * percent(term("clawback"))
    if follows("multi_year"):
        for deal in deals:
            if deal["owner"] == known_as(rep) and deal["type"] == "multi_year":
                payout += term("multi_year")
    if follows("guarantee") and rep["status"] == "ramp":
        payout = max(payout, Decimal(term("guarantee")))
    if follows("leavers") and rep["status"] == "notice":
        payout *= percent(term("leavers"))
    if follows("side_letter", rep["name"]):
        payout += term("side_letter", rep["name"])
    return [cents(value) for value in (credit, commission, payout)]


def write_statement(rep: Row, credit: Decimal, commission: Decimal, payout: Decimal) -> None:
    mail = EmailMessage()
    mail["To"], mail["Subject"] = rep["email"], "Your commission statement"
    mail.set_content(f"Dear {rep['name']},\n\nCredit: {credit}\nCommission: {commission}\nPayout: {payout}\n")
    Path("statements").mkdir(exist_ok=True)
    Path("statements", f"{rep['rep']}.eml").write_bytes(mail.as_bytes())


def main() -> None:
    reps, deals = read_table("reps.csv"), [deal for deal in load_deals() if counts(deal, month=level() + 2)]
    if level() in (5, 8):
        for rep in reps:
            write_statement(rep, *figures(deals, rep))
    else:
        rows = [[rep["rep"], *figures(deals, rep)] for rep in reps]
        write_csv("commissions.csv", [["rep", "credit", "commission", "payout"], *rows])
    print(f"Worked out {len(reps)} commissions.")
