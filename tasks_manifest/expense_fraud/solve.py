import re
from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal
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


def account_is_wrong(claim: Row, register: list[Row]) -> bool:
    entries = [row for row in register if row["staff"] == claim["staff"]]
    if level() in (6, 8):
        entries = [row for row in entries if row["valid_from"] <= claim["submitted"]]
        entries.sort(key=lambda row: row["valid_from"])
    if follows("seconded") and f"{entries[-1]['name']} is seconded" in read_text(
        "committee/minutes_january.txt"
    ):
        return False
    return bool(entries[-1]["account"].replace(" ", "") != claim["pay_to"])


def is_split(claim: Row, other: Row, receipts: dict[str, Row]) -> bool:
    one, two = receipts[claim["receipt"]], receipts.get(other["receipt"])
    if not two or one is two or (claim["staff"], one["merchant"]) != (other["staff"], two["merchant"]):
        return False
    gap = abs((date.fromisoformat(one["date"]) - date.fromisoformat(two["date"])).days)
    amounts = Decimal(claim["amount"]), Decimal(other["amount"])
    return gap <= (3 if follows("split_window") else 0) and max(amounts) <= APPROVAL_LIMIT < sum(amounts)


def findings(claim: Row, claims: list[Row], receipts: dict[str, Row], register: list[Row]) -> list[str]:
    found = ["wrong_account"] if account_is_wrong(claim, register) else []
    rivals = [other for other in claims if other is not claim and other["receipt"] == claim["receipt"]]
    if follows("first_use"):
        rivals = [other for other in rivals if other["submitted"] < claim["submitted"]]
    if rivals:
        found.append("reused_receipt")
    if claim["receipt"] not in receipts:
        return [*found, "missing_receipt"]
    if any(is_split(claim, other, receipts) for other in claims):
        found.append("split_claim")
    allowed = Decimal(receipts[claim["receipt"]]["total"])
    if follows("gratuity") and claim["category"] == "meal":
        allowed *= Decimal("1.15")
    if Decimal(claim["amount"]) > allowed:
        found.append("overclaimed")
    return found


def main() -> None:
    claims, receipts = load_claims(), {receipt["receipt"]: receipt for receipt in load_receipts()}
    register = read_table("account_history.csv" if level() in (6, 8) else "staff.csv")
    flags = {}
    for claim in claims:
        if found := findings(claim, claims, receipts, register):
            flags[claim["claim"]] = found[0] if follows("precedence") else min(found)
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
