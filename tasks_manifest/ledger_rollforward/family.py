"""Roll prepaid expenses forward through a quarter, month by month."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem
from tasks_manifest.kit.toolbox import cents, percent
from tasks_manifest.ledger_rollforward.documents import Contract, months_after, register_files
from tasks_manifest.ledger_rollforward.practices import PRACTICES

_NOTES = """\
Month-end checklist for prepayments at {company} (owner: {owner}, {email})
[ ] Tie each payment to the bank account {account}.
[ ] File the schedule with the auditors."""
_INSTRUCTION = """\
Prepare the roll-forward of prepaid expenses at {company} for the months {months}.
{source}{currency}

A contract's cost is an addition in the month in which it is paid. It is then charged to expense over as many
calendar months as its term, beginning with the month of its start. Each month's charge is the cost divided
by the term, rounded down to a whole euro, and the last month takes what remains. Closing balance is opening
balance plus additions less expense; the first opening balance follows from the earlier months. This goes for
every contract, whatever else is recorded about it.

{output}
List every contract in every month, with 0 where there is nothing. Expense is a positive number. Order does
not matter.{total}
"""
_LAST_DAY = "A term is the whole number of months from `start` through `last_day`."
_LEDGER = (
    "The contracts are in the postings of `ledger.csv`; a contract is paid on the day of its first posting."
)
_SOURCES = (
    "The contracts are in `register.csv`.",
    f"The contracts are in `register.json`. {_LAST_DAY}",
    "The contracts are in `register.csv`: semicolons, decimal commas, day.month.year dates, and"
    " terms in years or quarters.",
    "The contracts are in `register.xlsx`.",
    _LEDGER,
    f"The contracts are in `register.xml`. {_LAST_DAY}",
    "The contracts are in `register.csv`. Mail in `inbox/` corrects it from the outset.",
    f"{_LEDGER} A credit note lowers its cost from the outset.",
)
_CURRENCY = (
    "\nConvert a cost to euros once, at the rate in `rates.csv` for the month paid, and round it to cents."
)
_LONG = (
    "Write `schedule.csv` with the header `contract,month,opening,additions,expense,closing`.\n"
    "Months are written YYYY-MM."
)
_OUTPUTS = {
    4: "Write `schedule.xlsx` with sheets `opening`, `additions`, `expense` and `closing`. Row 1 of each\n"
    "holds `contract` and the three months as YYYY-MM text; then comes one row per contract.\n"
    "Use values, not formulas.",
    6: "Write `schedule.json`: an object by contract number, of objects by month (YYYY-MM), each with\n"
    "the numbers `opening`, `additions`, `expense` and `closing`.",
    8: "Write `schedule.xlsx` with one sheet per month, named YYYY-MM. Row 1 of each holds `contract`,\n"
    "`opening`, `additions`, `expense` and `closing`; then comes one row per contract.\n"
    "Use values, not formulas.",
}
_FIELDS = ("opening", "additions", "expense", "closing")
_CATEGORIES = ("membership", "telephony", "security", "cleaning")

Charges = dict[int, Decimal]
"""By month, counted from the quarter's first."""


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    standing = planter.standing
    company, owner = standing.organisation(), standing.person()
    quarter = date(2025, 4 if level <= 4 else 7, 1)
    contracts, cases = _contracts(level, quarter, rng, planter, brief)
    rng.shuffle(contracts)
    notes = _NOTES.format(
        company=company, owner=owner.name, email=standing.email(owner), account=standing.account()
    )
    instruction = _INSTRUCTION.format(
        company=company,
        months=f"{quarter:%Y-%m} to {months_after(quarter, 2):%Y-%m}",
        source=_SOURCES[level - 1],
        currency=_CURRENCY * (level >= 6),
        output=_OUTPUTS.get(level, _LONG),
        total=" Add the sum of all contracts as one more contract, named `TOTAL`." * (level >= 4),
    )

    def checks(terms: Terms) -> list[Check]:
        cells: dict[str, Decimal] = {}
        totals: dict[str, Decimal] = {}
        for contract in contracts:
            for key, value in _schedule(contract, quarter, terms, brief).items():
                cells[f"{contract.number} {key}"] = value
                if level >= 4:
                    totals[f"TOTAL {key}"] = totals.get(f"TOTAL {key}", 0) + value
        listed = {key.rpartition(" ")[0]: True for key in cells | totals}
        hint = "Check costs, terms and what earlier months have used up."
        return [
            Check("contracts", hint, "cells", cells, tolerance=0.011),
            Check("totals", "The total is the sum of all contracts.", "cells", totals, tolerance=0.011),
            Check("every_month", "Compare with the contracts and months.", "listed", listed, whole=True),
        ]

    return Problem(instruction, register_files(level, contracts, notes.splitlines(), planter), checks, cases)


def _contracts(
    level: int, quarter: date, rng: Random, planter: Planter, brief: Brief
) -> tuple[list[Contract], list[Case]]:
    def contract(month: int, months: int = 12, day: int = 0, near: int = 0, vendor: str = "") -> Contract:
        start = months_after(quarter, month).replace(day=day or rng.randint(2, 6))
        return Contract(
            planter.identifier("PRE"),
            vendor or planter.organisation(),
            rng.choice(_CATEGORIES),
            planter.amount(near or rng.randrange(6000, 30_000)),
            start.replace(day=1),
            start,
            months,
        )

    def pair(
        starts: tuple[int, int] = (0, 1),
        terms: tuple[int, int] = (12, 18),
        category: str = "",
        vendor: str = "",
    ) -> list[Contract]:
        sizes = rng.randrange(7000, 12_000), rng.randrange(22_000, 30_000)
        return [
            replace(contract(month, months, near=near, vendor=vendor), category=category or other)
            for month, months, near, other in zip(
                starts, terms, sizes, rng.sample(_CATEGORIES, 2), strict=True
            )
        ]

    makers: dict[str, Callable[[], list[Contract]]] = {
        "mid_month": lambda: [contract(1, day=day) for day in (7, 11, 16, 20, 25)],
        "threshold": lambda: [contract(1, near=near) for near in range(1300, 4000, 600)],
        "notice": lambda: [
            replace(one, notice=months_after(quarter, month).replace(day=rng.randint(5, 25)))
            for one, month in zip(pair((-4, -7)), (-2, -3), strict=True)
        ],
        "set_up": lambda: pair(category="software"),
        "deposit": lambda: pair(category="rent"),
        "broker_fee": lambda: pair(category="insurance"),
        "warranty": lambda: pair((-3, -4), category="maintenance"),
        "campaigns": lambda: pair(category="advertising"),
        "long_terms": lambda: pair(terms=(48, 60)),
        "short_life": lambda: pair(vendor=brief.party("short_life")),
        "rebate": lambda: pair(vendor=brief.party("rebate")),
    }
    ahead = contract(2, 18)
    ahead = replace(
        ahead,
        paid=months_after(ahead.paid, -1),
        currency="USD" if level >= 6 else "EUR",
        rebate=450 * (level == 8),
    )
    contracts = [contract(-4, 6), contract(0), ahead]
    cases = {rule: makers[rule]() for rule in brief.exercised}
    return (
        contracts + [one for group in cases.values() for one in group],
        [Case(rule, one.number, one.vendor) for rule, group in cases.items() for one in group],
    )


def _index(day: date, quarter: date) -> int:
    return (day.year - quarter.year) * 12 + day.month - quarter.month


def _charges(contract: Contract, cost: Decimal, quarter: date, terms: Terms, brief: Brief) -> Charges:
    if cost < (terms["threshold"] or 0):
        return {_index(contract.paid, quarter): cost}
    first = _index(contract.start, quarter) + (contract.start.day > (terms["mid_month"] or 31))
    months, at_once = min(contract.months, terms["long_terms"] or contract.months), Decimal(0)
    match contract.category:
        case "software":
            at_once = cents(cost * percent(terms["set_up"]))
        case "insurance":
            at_once = Decimal(terms["broker_fee"] or 0)
        case "rent":
            cost *= 1 - percent(terms["deposit"])
        case "maintenance":
            first += terms["warranty"] or 0
        case "advertising":
            months = terms["campaigns"] or months
    if contract.vendor == brief.party("short_life"):
        months = terms["short_life"] or months
    last = first + months - 1
    if contract.notice and terms["notice"]:
        last = _index(contract.notice, quarter) + terms["notice"]
    each = (cost - at_once) // months
    charges = {month: each + at_once * (month == first) for month in range(first, last)}
    return charges | {last: cost - sum(charges.values())}


def _schedule(contract: Contract, quarter: date, terms: Terms, brief: Brief) -> dict[str, Decimal]:
    cost, paid = contract.cost, _index(contract.paid, quarter)
    if contract.vendor == brief.party("rebate"):
        cost = cents(cost * (1 - percent(terms["rebate"])))
    charges, cells = _charges(contract, cost, quarter, terms, brief), {}
    for index in range(3):
        opening = cost * (paid < index) - sum(charge for at, charge in charges.items() if at < index)
        added, expense = cost * (paid == index), charges.get(index, Decimal(0))
        for name, value in zip(_FIELDS, (opening, added, expense, opening + added - expense), strict=True):
            cells[f"{months_after(quarter, index):%Y-%m} {name}"] = value
    return cells


FAMILY = Family.unwritten(
    title="Prepaid expense roll-forward",
    purpose="roll prepaid balances forward by month into a schedule of additions, expense and balances",
    tasks=(
        "contract_register",
        "cover_dates",
        "years_and_quarters",
        "workbook_schedule",
        "ledger_postings",
        "foreign_contracts",
        "corrected_terms",
        "monthly_sheets",
    ),
    practices=PRACTICES,
    pose=pose,
    per_task=(1, 2, 2, 2, 2, 2, 3, 2),
)
