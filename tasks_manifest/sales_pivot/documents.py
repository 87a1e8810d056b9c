"""Order lines as each task's system exports them, and the report of the year before."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person, Planter

KEYED = (3, 6, 8)
"""The tasks whose lines name their customer by number."""

_RATES = {"EUR": Decimal(1), "GBP": Decimal("1.2")}


@dataclass(frozen=True)
class Customer:
    number: str
    name: str
    region: str
    rep: str


@dataclass(frozen=True)
class Line:
    number: str
    day: date
    customer: Customer
    product: str
    quantity: int
    price: Decimal
    discount: int
    currency: str
    original: str = ""

    @property
    def net_euros(self) -> Decimal:
        value = self.quantity * self.price * (100 - self.discount) / 100 * _RATES[self.currency]
        return -value if self.original else value


def last_report(company: str, analyst: Person, planter: Planter) -> str:
    quarters = [planter.amount(near) for near in (31_000, 28_500, 35_200, 40_100)]
    return files.csv_file(
        [
            [f"{company}: net sales in the fiscal year 2024 (EUR; summary)"],
            ["region", "Q1", "Q2", "Q3", "Q4", "Total"],
            ["Total", *quarters, sum(quarters)],
            [],
            [f"Prepared by {analyst.name} <{planter.email(analyst)}>"],
        ]
    )


def _record(level: int, line: Line) -> dict[str, object]:
    buyer = line.customer
    record: dict[str, object] = {"document": line.number, "date": line.day}
    record |= {"kind": "return" if line.original else "sale", "original": line.original}
    if level in KEYED:
        record["customer_no"] = buyer.number
    elif level != 2:
        record |= {"customer": buyer.name, "region": buyer.region, "rep": buyer.rep}
    record["product"] = line.product
    if level in (5, 6, 8):
        record |= {"quantity": line.quantity, "price": line.price, "discount_percent": line.discount}
    else:
        record["amount"] = line.price
    return record | ({"currency": line.currency} if level >= 7 else {})


def _shop_record(line: Line) -> dict[str, object]:
    return {
        "Order #": line.number,
        "Placed": f"{line.day:%m/%d/%Y}",
        "Buyer": line.customer.name,
        "Territory": line.customer.region.upper(),
        "Item": line.product,
        "Charged": f"{line.currency} {line.price}",
    }


def ledger(level: int, lines: list[Line]) -> dict[str, str]:
    customers = list(dict.fromkeys(line.customer for line in lines))
    if level == 2:
        accounts = [
            {
                "customer": c.name,
                "region": c.region,
                "rep": c.rep,
                "lines": [_record(level, line) for line in lines if line.customer == c],
            }
            for c in customers
        ]
        return {"accounts.json": files.json_file(accounts)}
    if level == 4:
        records = [
            _record(level, line)
            | {"date": f"{line.day:%d.%m.%Y}", "amount": str(line.price).replace(".", ",")}
            for line in lines
        ]
        return {"erp_export.csv": files.csv_file(files.table(records), ";")}
    # Each customer's first line stays in the ledger, which alone names the rep.
    firsts = {line.customer: line for line in reversed(lines)}.values()
    online = [line for line in lines if level == 7 and not line.original and line not in firsts][::2]
    kept = [_record(level, line) for line in lines if line not in online]
    sources = {"order_lines.csv": files.csv_file(files.table(kept))}
    if online:
        sources["web_shop.csv"] = files.csv_file(files.table([_shop_record(line) for line in online]))
    if level in KEYED:
        rows = [(c.number, c.name, c.region, c.rep) for c in customers]
        sources["customers.csv"] = files.csv_file([("customer_no", "customer", "region", "rep"), *rows])
    if level >= 7:
        sources["budget_rates.csv"] = files.csv_file([("currency", "euros_per_unit"), *_RATES.items()])
    return sources
