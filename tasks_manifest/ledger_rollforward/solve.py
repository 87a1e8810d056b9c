import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import (
    cents,
    percent,
    read_email,
    read_grid,
    read_json,
    read_table,
    read_xml,
    write_csv,
    write_json,
    write_xlsx,
)

FIELDS = ("opening", "additions", "expense", "closing")
Row = dict[str, Any]


def month_of(day: str) -> int:
    return int(day[:4]) * 12 + int(day[5:7]) - 1


def from_ledger() -> list[Row]:
    contracts: dict[str, Row] = {}
    for row in read_table("ledger.csv"):
        if terms := re.fullmatch(
            r"(?P<category>\w+): (?P<months>\d+) months from (?P<start>\S+)", row["memo"]
        ):
            contracts[row["contract"]] = row | terms.groupdict() | {"paid": row["posted"]}
        elif row["memo"] == "notice given":
            contracts[row["contract"]]["notice"] = row["posted"]
        elif level() == 8:
            contract = contracts[row["contract"]]
            contract["amount"] = Decimal(contract["amount"]) + Decimal(row["amount"])
    return list(contracts.values())


def load_contracts() -> list[Row]:
    if level() in (5, 8):
        return from_ledger()
    if level() in (2, 6):
        rows: list[Row] = (
            read_json("register.json") if level() == 2 else read_xml("register.xml", "prepayment")
        )
        for row in rows:
            after = date.fromisoformat(row["last_day"]) + timedelta(days=1)
            row["months"] = month_of(str(after)) - month_of(row["start"])
    elif level() == 3:
        rows = read_table("register.csv", delimiter=";")
        for row in rows:
            count, unit = row["term"].split()
            row |= {key: "-".join(reversed(row[key].split("."))) for key in ("paid", "start", "notice")}
            row |= {
                "amount": row["amount"].replace(",", "."),
                "months": int(count) * (12 if unit == "yr" else 3),
            }
    else:
        rows = read_table("register.xlsx" if level() == 4 else "register.csv")
    if level() == 7:
        mail = " ".join(read_email(path).get_content() for path in Path("inbox").iterdir())
        terms = dict(re.findall(r"term of (\S+) is (\d+) months", mail))
        rows = [row | {"months": terms.get(row["contract"], row["months"])} for row in rows]
    return rows


def cost_of(contract: Row) -> Decimal:
    cost = Decimal(str(contract["amount"]))
    if level() >= 6:
        for month, currency, rate in read_grid("rates.csv")[1:]:
            if (month, currency) == (contract["paid"][:7], contract["currency"]):
                cost = round(cost * Decimal(rate), 2)
    if follows("rebate", contract["vendor"]):
        cost = cents(cost - cost * percent(term("rebate", contract["vendor"])))
    return cost


def months_of(contract: Row) -> range:
    first, months = month_of(contract["start"]), int(contract["months"])
    if follows("mid_month") and int(contract["start"][8:]) > term("mid_month"):
        first += 1
    if follows("warranty") and contract["category"] == "maintenance":
        first += term("warranty")
    if follows("long_terms"):
        months = min(months, term("long_terms"))
    if follows("campaigns") and contract["category"] == "advertising":
        months = term("campaigns")
    if follows("short_life", contract["vendor"]):
        months = term("short_life", contract["vendor"])
    return range(first, first + months)


def charges_of(contract: Row, cost: Decimal) -> dict[int, Decimal]:
    if follows("threshold") and cost < term("threshold"):
        return {month_of(contract["paid"]): cost}
    if follows("deposit") and contract["category"] == "rent":
        cost -= cost * percent(term("deposit"))
    months = months_of(contract)
    charges = dict.fromkeys(months, cost // len(months))
    if follows("set_up") and contract["category"] == "software":
        set_up = cents(cost * percent(term("set_up")))
        charges = dict.fromkeys(months, (cost - set_up) // len(months))
        charges[months[0]] += set_up
    if follows("broker_fee") and contract["category"] == "insurance":
        charges = dict.fromkeys(months, (cost - term("broker_fee")) // len(months))
        charges[months[0]] += term("broker_fee")
    if follows("notice") and contract.get("notice"):
        last = month_of(contract["notice"]) + term("notice")
        charges = {month: charge for month, charge in charges.items() if month <= last}
    charges[max(charges)] += cost - sum(charges.values())
    return charges


def roll_forward(contract: Row, month: str) -> dict[str, Decimal]:
    cost, paid, now = cost_of(contract), month_of(contract["paid"]), month_of(month)
    charges = charges_of(contract, cost)
    opening = cost * (paid < now) - sum(charge for at, charge in charges.items() if at < now)
    additions, expense = cost * (paid == now), charges.get(now, Decimal(0))
    return dict(zip(FIELDS, (opening, additions, expense, opening + additions - expense), strict=True))


def main() -> None:
    months = [f"2025-{month:02d}" for month in ((4, 5, 6) if level() <= 4 else (7, 8, 9))]
    schedule = {c["contract"]: {month: roll_forward(c, month) for month in months} for c in load_contracts()}
    if level() >= 4:
        schedule["TOTAL"] = {
            m: {f: Decimal(sum(s[m][f] for s in schedule.values())) for f in FIELDS} for m in months
        }
    if level() == 4:
        by_field = {f: [[c, *(schedule[c][m][f] for m in months)] for c in schedule] for f in FIELDS}
        write_xlsx("schedule.xlsx", {f: [["contract", *months], *rows] for f, rows in by_field.items()})
    elif level() == 8:
        by_month = {m: [[c, *schedule[c][m].values()] for c in schedule] for m in months}
        write_xlsx("schedule.xlsx", {m: [["contract", *FIELDS], *rows] for m, rows in by_month.items()})
    elif level() == 6:
        write_json("schedule.json", schedule)
    else:
        rows = [[c, m, *schedule[c][m].values()] for c in schedule for m in months]
        write_csv("schedule.csv", [["contract", "month", *FIELDS], *rows])
    print(f"Rolled forward {months[0]} to {months[-1]}.")
