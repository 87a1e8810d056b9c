import re
from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    percent,
    read_email,
    read_json,
    read_table,
    read_text,
    read_xml,
    write_csv,
    write_json,
)

Row = dict[str, Any]
APPROVAL_LIMIT = 5000


def iso(day: str) -> str:
    return datetime.strptime(day, "%d %b %Y").date().isoformat()


def read_form(path: Path) -> list[Row]:
    heading, *lines = read_text(path).splitlines()
    claims = []
    for line in lines:
        fields = re.findall(r"(\S+) of (.+): (\w+), EUR (\S+), receipt (\S+), pay to (\S+)", line)[0]
        claim = dict(
            zip(["claim", "submitted", "category", "amount", "receipt", "pay_to"], fields, strict=True)
        )
        claims.append({**claim, "staff": heading.split()[-1], "submitted": iso(claim["submitted"])})
    return claims


def load_claims() -> list[Row]:
    if level() == 2:
        return [{**line, "staff": own["staff"]} for own in read_json("reports.json") for line in own["lines"]]
    if level() == 4:
        return read_xml("claims.xml", "request")
    if level() == 8:
        return [claim for path in sorted(Path("forms").iterdir()) for claim in read_form(path)]
    return read_table("claims.csv")


def load_receipts() -> list[Row]:
    if level() == 3:
        slips = re.findall(r"(.+)\nReceipt (\S+) +(.+)\nTOTAL EUR (\S+)", read_text("till_slips.txt"))
        return [
            {"receipt": number, "merchant": merchant, "date": iso(day), "total": total.replace(",", "")}
            for merchant, number, day, total in slips
        ]
    receipts = read_table("receipts.csv")
    if level() == 5:
        for path in Path("inbox").iterdir():
            mail = read_email(path)
            day, total, merchant = re.findall(
                r"on (\S+)\.\s+You paid EUR (\S+)\.\s+(.+)", mail.get_content()
            )[0]
            number = mail["Subject"].split()[-1]
            receipts.append({"receipt": number, "merchant": merchant, "date": day, "total": total})
    if level() >= 7:
        rates = {row["currency"]: Decimal(row["euros_per_unit"]) for row in read_table("rates.csv")}
        for receipt in receipts:
            receipt["total"] = Decimal(receipt["total"]) * rates[receipt["currency"]]
    return receipts


def claimant(claim: Row, register: list[Row]) -> Row:
    entries = [row for row in register if row["staff"] == claim["staff"]]
    if level() in (6, 8):
        entries = [row for row in entries if row["valid_from"] <= claim["submitted"]]
        entries.sort(key=lambda row: row["valid_from"])
    return entries[-1]


def is_split(claim: Row, other: Row, receipts: dict[str, Row]) -> bool:
    one, two = receipts[claim["receipt"]], receipts.get(other["receipt"])
    if not two or one is two or (claim["staff"], one["merchant"]) != (other["staff"], two["merchant"]):
        return False
    gap = abs((date.fromisoformat(one["date"]) - date.fromisoformat(two["date"])).days)
    amounts = Decimal(claim["amount"]), Decimal(other["amount"])
    return gap <= (term("split_window") if follows("split_window") else 0) and max(
        amounts
    ) <= APPROVAL_LIMIT < sum(amounts)


def is_reuse(claim: Row, claims: list[Row]) -> bool:
    sharers = [other for other in claims if other["receipt"] == claim["receipt"]]
    if term("rightful_use") == "submitted last":
        return claim is not max(sharers, key=lambda other: other["submitted"])
    if term("rightful_use") == "with the lowest amount":
        return claim is not min(sharers, key=lambda other: Decimal(other["amount"]))
    if term("rightful_use") == "with the highest amount":
        return claim is not max(sharers, key=lambda other: Decimal(other["amount"]))
    return len(sharers) > 1


def claimable(claim: Row, receipt: Row, employee: Row) -> Decimal:
    allowed = Decimal(receipt["total"])
    if follows("gratuity") and claim["category"] == "meal":
        allowed *= 1 + percent(term("gratuity"))
    if follows("leeway", employee["name"]):
        allowed *= 1 + percent(term("leeway", employee["name"]))
    return allowed


def findings(claim: Row, claims: list[Row], receipts: dict[str, Row], employee: Row) -> list[str]:
    amount, receipt = Decimal(claim["amount"]), receipts.get(claim["receipt"])
    found = [] if receipt else ["missing_receipt"]
    if follows("petty_cash") and amount < term("petty_cash"):
        found = []
    if receipt and amount > claimable(claim, receipt, employee):
        found.append("overclaimed")
    if is_reuse(claim, claims):
        found.append("reused_receipt")
    if receipt and any(is_split(claim, other, receipts) for other in claims):
        found.append("split_claim")
    if employee["account"].replace(" ", "") != claim["pay_to"]:
        found.append("wrong_account")
    if follows("deadline") and receipt:
        age = date.fromisoformat(claim["submitted"]) - date.fromisoformat(receipt["date"])
        if age.days > term("deadline"):
            found.append("late_claim")
    if follows("gift_limit") and claim["category"] == "gift" and amount > term("gift_limit"):
        found.append("lavish_gift")
    if receipt and follows("suspect", receipt["merchant"]) and amount > term("suspect", receipt["merchant"]):
        found.append("investigate")
    if follows("several_findings") and len(found) > 1:
        found = [term("several_findings")]
    return found


def main() -> None:
    claims, receipts = load_claims(), {receipt["receipt"]: receipt for receipt in load_receipts()}
    register = read_table("account_history.csv" if level() in (6, 8) else "staff.csv")
    flags = {}
    for claim in claims:
        if found := findings(claim, claims, receipts, claimant(claim, register)):
            flags[claim["claim"]] = found[0]
    if level() < 4:
        write_csv("flags.csv", [("claim", "reason"), *flags.items()])
    elif level() < 6:
        write_json("flags.json", {why: [n for n in flags if flags[n] == why] for why in flags.values()})
    else:
        withheld: dict[str, Decimal] = defaultdict(Decimal)
        for claim in claims:
            if claim["claim"] in flags:
                withheld[claim["staff"]] += Decimal(claim["amount"])
        write_json("screening.json", {"flags": flags, "withheld": withheld})
    print(f"Flagged {len(flags)} of {len(claims)} claims.")
