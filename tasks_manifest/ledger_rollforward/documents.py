"""Prepaid contracts, and the registers and ledgers that record them."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter

_RATE = Decimal("0.92")


@dataclass(frozen=True)
class Contract:
    number: str
    vendor: str
    category: str
    billed: Decimal
    paid: date
    start: date
    months: int
    notice: date | None = None
    currency: str = "EUR"
    rebate: int = 0

    @property
    def cost(self) -> Decimal:
        return round((self.billed - self.rebate) * (_RATE if self.currency == "USD" else 1), 2)


def months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return day.replace(year=year, month=month + 1)


def register_files(
    level: int, contracts: list[Contract], notes: list[str], planter: Planter
) -> dict[str, bytes | str]:
    records = [_record(level, contract, planter) for contract in contracts]
    if level == 4:
        sheets: dict[str, list[files.Row]] = {
            "Register": files.table(records),
            "Notes": [[note] for note in notes],
        }
        return {"register.xlsx": files.xlsx_file(sheets)}
    sources: dict[str, bytes | str] = {"close/checklist.txt": "\n".join(notes) + "\n"}
    if level == 2:
        sources["register.json"] = files.json_file(records)
    elif level in (5, 8):
        sources["ledger.csv"] = _ledger(contracts)
    elif level == 6:
        sources["register.xml"] = files.xml_file("register", "prepayment", records)
    else:
        sources["register.csv"] = files.csv_file(files.table(records), ";" if level == 3 else ",")
    if level == 7:
        sources |= _extension(next(c for c in contracts if c.currency == "USD"), planter)
    if level >= 6:
        paid = next(c.paid for c in contracts if c.currency == "USD")
        rates = [(f"{months_after(paid, n):%Y-%m}", "USD", _RATE + Decimal(n) / 50) for n in range(-1, 4)]
        sources["rates.csv"] = files.csv_file([("month", "currency", "eur_per_unit"), *rates])
    return sources


def _record(level: int, c: Contract, planter: Planter) -> dict[str, object]:
    record: dict[str, object] = {"contract": c.number, "vendor": c.vendor, "category": c.category}
    if level in (1, 4, 7):
        record["iban"] = planter.account()
    record |= {"amount": c.billed, **({"currency": c.currency} if level >= 6 else {})}
    if level == 3:
        days = {"paid": c.paid, "start": c.start, "notice": c.notice}
        return record | {
            "amount": str(c.billed).replace(".", ","),
            "term": f"{c.months // 12} yr" if c.months % 12 == 0 else f"{c.months // 3} qtr",
            **{key: f"{day:%d.%m.%Y}" if day else "" for key, day in days.items()},
        }
    record |= {"paid": str(c.paid), "start": str(c.start)}
    if level in (2, 6):
        record["last_day"] = months_after(c.start, c.months) - timedelta(1)
    else:
        record["months"] = c.months - 3 * (level == 7 and c.currency == "USD")
    return record | ({"notice": str(c.notice or "")} if level >= 3 else {})


def _ledger(contracts: list[Contract]) -> str:
    rows: list[tuple[date, str, str, object, str, str]] = []
    for c in contracts:
        memo = f"{c.category}: {c.months} months from {c.start}"
        rows.append((c.paid, c.number, c.vendor, c.billed, c.currency, memo))
        if c.rebate:
            rows.append((c.paid + timedelta(1), c.number, c.vendor, -c.rebate, c.currency, "credit note"))
        if c.notice:
            rows.append((c.notice, c.number, c.vendor, 0, c.currency, "notice given"))
    rows.sort(key=lambda row: row[0])
    return files.csv_file([("posted", "contract", "vendor", "amount", "currency", "memo"), *rows])


def _extension(contract: Contract, planter: Planter) -> dict[str, bytes | str]:
    buyer = planter.person()
    body = (
        f"The register is wrong: the term of {contract.number} is {contract.months} months.\n\n"
        f"{buyer.name}, {planter.phone(buyer)}\n"
    )
    sent = f"{contract.paid:%d %b %Y} 15:00 +0000"
    mail = files.email_file(planter.email(buyer), "ledger@office.example", "Wrong term", body, sent)
    return {f"inbox/{planter.file_name('term_{}.eml', contract.number)}": mail}
