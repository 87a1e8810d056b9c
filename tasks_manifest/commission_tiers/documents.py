"""Sales representatives and their deals, as the sales systems export them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person

TRAINING_DAYS, DAY_RATE = 3, 250
"""Sold on top of each deal, where deals have lines."""


@dataclass(frozen=True)
class Rep:
    number: str
    person: Person
    email: str
    quota: int
    plan: str
    status: str


@dataclass(frozen=True)
class Deal:
    number: str
    customer: str
    amount: Decimal
    closed: date
    owner: Rep
    partner: Rep | None = None
    kind: str = "new"
    stage: str = "won"


def rep_file(level: int, reps: list[Rep]) -> str:
    records = [
        {"rep": r.number, "name": r.person.name, "email": r.email, "plan": r.plan, "status": r.status}
        | ({"quota": r.quota} if level >= 4 else {})
        for r in reps
    ]
    return files.csv_file(files.table(records))


def deal_files(level: int, deals: list[Deal]) -> dict[str, bytes | str]:
    def named(rep: Rep | None) -> str:
        if rep is None:
            return ""
        return {2: rep.email, 3: f"{rep.person.last}, {rep.person.first}", 7: rep.email}.get(
            level, rep.number
        )

    records: list[dict[str, object]] = [
        {
            "deal": d.number,
            "customer": d.customer,
            "amount": f"${d.amount:,}" if level == 3 else d.amount,
            "closed": d.closed,
            "owner": named(d.owner),
            "partner": named(d.partner),
            "type": d.kind,
            "stage": d.stage,
        }
        for d in deals
    ]
    if level == 2:
        return {"deals.json": files.json_file({"opportunities": records})}
    if level == 4:
        return {"deals.xml": files.xml_file("pipeline", "opportunity", records)}
    if level == 6:
        headers = [{key: value for key, value in record.items() if key != "amount"} for record in records]
        lines = [
            (d.number, *line)
            for d in deals
            for line in (("licence", 1, d.amount), ("training", TRAINING_DAYS, DAY_RATE))
        ]
        return {
            "deals.csv": files.csv_file(files.table(headers)),
            "deal_lines.csv": files.csv_file([("deal", "product", "quantity", "unit_price"), *lines]),
        }
    if level in (7, 8):
        return {"history.csv": _history(records)}
    return {"deals.csv": files.csv_file(files.table(records))}


def _history(records: list[dict[str, object]]) -> str:
    """Some deals have an older version, which stands above or below the newer one."""
    older = [
        {"version": 9, **record, "stage": "open" if record["stage"] == "won" else "won"} for record in records
    ]
    older = [row for index, row in enumerate(older) if index < 3 or row["stage"] == "won"]
    return files.csv_file(files.table([*older[::2], *({"version": 10, **r} for r in records), *older[1::2]]))
