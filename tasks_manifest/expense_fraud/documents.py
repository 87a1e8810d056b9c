"""Claims, receipts and the staff register, as each task's office keeps them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import cycle
from textwrap import wrap

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

MINUTES = """\
{company}, audit committee, minutes of 14 January 2025
In the chair: {chair} <{email}>

1. The minutes of October were approved.
2. The tender for the external audit was put off until April.
"""
_RATES = {"EUR": Decimal(1), "GBP": Decimal("1.18"), "SEK": Decimal("0.09")}
_SPARE = Decimal("0.1")

Files = dict[str, bytes | str]


@dataclass(frozen=True)
class Employee:
    number: str
    name: str
    born: date
    account: str
    other_account: str
    """One that the register lists too, but that does not apply this month."""


@dataclass(frozen=True)
class Receipt:
    number: str
    merchant: str
    day: date
    total: Decimal


@dataclass(frozen=True)
class Claim:
    number: str
    employee: Employee
    category: str
    amount: Decimal
    submitted: date
    account: str
    receipt: Receipt
    on_file: bool = True


def _record(claim: Claim) -> dict[str, object]:
    return {
        "claim": claim.number,
        "staff": claim.employee.number,
        "submitted": claim.submitted,
        "category": claim.category,
        "amount": claim.amount,
        "receipt": claim.receipt.number,
        "pay_to": claim.account,
    }


def claims(level: int, found: list[Claim], planter: Planter) -> Files:
    by_employee = {c.employee: [other for other in found if other.employee == c.employee] for c in found}
    if level == 2:
        reports = [
            {
                "staff": who.number,
                "lines": [{k: v for k, v in _record(c).items() if k != "staff"} for c in own],
            }
            for who, own in by_employee.items()
        ]
        return {"reports.json": files.json_file(reports)}
    if level == 4:
        return {"claims.xml": files.xml_file("workflow", "request", map(_record, found))}
    if level == 8:
        return {
            f"forms/{planter.file_name('expenses_{}.txt', who.name)}": _form(who, own)
            for who, own in by_employee.items()
        }
    return {"claims.csv": files.csv_file(files.table([_record(claim) for claim in found]))}


def _form(who: Employee, own: list[Claim]) -> str:
    return f"EXPENSE FORM of {who.name}, staff no. {who.number}\n" + "".join(
        f"{c.number} of {c.submitted:%d %b %Y}: {c.category}, EUR {c.amount}, "
        f"receipt {c.receipt.number}, pay to {c.account}\n"
        for c in own
    )


def receipts(level: int, found: list[Claim], planter: Planter) -> Files:
    kept = list(dict.fromkeys(claim.receipt for claim in reversed(found) if claim.on_file))
    if level == 3:
        slips = [f"{r.merchant}\nReceipt {r.number}  {r.day:%d %b %Y}\nTOTAL EUR {r.total:,}\n" for r in kept]
        return {"till_slips.txt": "--------\n".join(slips)}
    if level >= 7:
        # A little to spare, so that no way of rounding the conversion makes an honest claim too high.
        rows = [
            (r.number, r.merchant, r.day, (r.total / rate).quantize(Decimal("0.01")) + _SPARE, currency)
            for r, (currency, rate) in zip(kept, cycle(_RATES.items()))
        ]
        return {
            "receipts.csv": files.csv_file([("receipt", "merchant", "date", "total", "currency"), *rows]),
            "rates.csv": files.csv_file([("currency", "euros_per_unit"), *_RATES.items()]),
        }
    mailed = 3 if level == 5 else 0
    listed = [(r.number, r.merchant, r.day, r.total) for r in kept[mailed:]]
    sources: Files = {"receipts.csv": files.csv_file([("receipt", "merchant", "date", "total"), *listed])}
    for r in kept[:mailed]:
        sources[f"inbox/{planter.file_name('receipt_{}.eml', r.number)}"] = files.email_file(
            "till@shop.example",
            "expenses@office.example",
            f"Your receipt {r.number}",
            f"Thank you for your purchase on {r.day}.\nYou paid EUR {r.total}.\n\n{r.merchant}\n",
            sent=f"{r.day:%d %b %Y} 18:00 +0000",
        )
    return sources


def register(level: int, staff: list[Employee]) -> Files:
    header = ("staff", "name", "born", "account")
    if level in (6, 8):
        rows = [(e.number, e.name, e.born, e.account, "2024-06-01") for e in staff]
        rows += [
            (e.number, e.name, e.born, e.other_account, since)
            for e, since in zip(staff, ("2021-02-01", "2025-11-01"), strict=False)
        ]
        return {"account_history.csv": files.csv_file([(*header, "valid_from"), *rows])}
    spaced = staff[:-1] if level == 3 else []
    plain = [
        (e.number, e.name, e.born, " ".join(wrap(e.account, 4)) if e in spaced else e.account) for e in staff
    ]
    return {"staff.csv": files.csv_file([header, *plain])}
