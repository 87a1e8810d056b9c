"""Turn order lines into a pivot table of net sales by region and fiscal quarter."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem
from tasks_manifest.kit.toolbox import cents, percent
from tasks_manifest.sales_pivot import documents
from tasks_manifest.sales_pivot.documents import KEYED, Customer, Line
from tasks_manifest.sales_pivot.practices import PRACTICES

_INSTRUCTION = """\
As the sales analyst of {company}, build the pivot table of net sales (sales less returns) in euros
for the fiscal year 2025 from {sources}.
That year runs from 1 February 2025 to 31 January 2026, and its Q1 is February to April. Each line, sale or
return, counts in the quarter of its own date.
A return is listed as a positive figure, and names the document of its sale in `original`.{twist}

{output}

Totals are named `Total`. Write 0 in a cell without sales. Rows and columns may come in any order, apart from
the labels, which come first. Round only the finished cells, to cents, and write them as plain numbers.
"""
_BY_REGION = "the header `region,Q1,Q2,Q3,Q4,Total`, one row per region, and a row of totals"
_BY_PRODUCT = """\
the header `region,product,Q1,Q2,Q3,Q4,Total`, one row for each pair of region and product that has
lines, one subtotal row per region (with the product `Total`), and one row with `Total` in both labels"""
_TURNED = """\
one row per quarter (`Q1` to `Q4`) and a row of totals. Its header is `quarter`,
one column per region, and `Total`"""
_VALUES = "Each table starts in cell A1 and holds values, not formulas."
_OUTPUTS = {
    3: f"Write `pivot.csv` with {_TURNED}.",
    4: f"Write `pivot.xlsx`. Its sheet `Regions` has {_BY_REGION}.\n{_VALUES}",
    6: f"Write `pivot.csv` with {_BY_PRODUCT}.",
    7: f"Write `pivot.csv` with {_TURNED}.",
    8: f"Write `pivot.xlsx` with two sheets. {_VALUES}\n"
    f"- `Products` has {_BY_PRODUCT}.\n- `Quarters` has {_TURNED}.",
}
_MASTER = "\n`customers.csv` gives each customer's name and region."
_PRICED = "\nA line's value is its quantity times its price, less its discount."
_RATES = "\nConvert other currencies with `budget_rates.csv`."
_TWISTS = {
    3: _MASTER,
    4: "\nThe export uses semicolons, decimal commas and day.month.year dates.",
    5: _PRICED,
    6: _MASTER + _PRICED,
    7: f"\nThe web shop has month/day/year dates, and spells the same regions in capitals.{_RATES}",
    8: _MASTER + _PRICED + _RATES,
}
_COMPASS = ("North", "South", "East", "West")
_DISTRICTS = (
    *("Alpine", "Baltic", "Capital", "Coast", "Delta", "Forest", "Harbour", "Heath"),
    *("Highlands", "Lakes", "Marsh", "Moors", "Plains", "Riviera", "Valley"),
)
"""Each case has one to itself, so that its cells hold nothing else."""


def _lines(level: int, rng: Random, planter: Planter, brief: Brief) -> dict[str, list[Line]]:
    districts, quarters = iter(rng.sample(_DISTRICTS, len(_DISTRICTS))), cycle(rng.sample(range(1, 5), 4))
    goods, priced = cycle(["pumps", "valves"]), level in (5, 6, 8)

    def customer(region: str = "", name: str = "") -> Customer:
        number = planter.identifier("CU") if level in KEYED else ""
        return Customer(
            number, name or planter.organisation(), region or next(districts), planter.person().name
        )

    def within(quarter: int) -> date:
        return date(2025, 3 * quarter - 1, 1) + timedelta(rng.randrange(85))

    def line(
        buyer: Customer | None = None, day: date | None = None, product: str = "", near: int = 0
    ) -> Line:
        return Line(
            planter.identifier("D"),
            day or within(next(quarters)),
            buyer or customer(),
            product or next(goods),
            rng.randint(2, 4) if priced else 1,
            planter.amount(near or rng.randrange(5000, 9000)),
            rng.choice([0, 5, 10]) if priced else 0,
            "GBP" if level >= 7 and buyer and buyer.region in ("West", "Islands") else "EUR",
        )

    def worth(near: int) -> Line:
        return replace(line(near=near), quantity=1, discount=0)

    def pair(product: str = "", secret: str = "") -> list[Line]:
        buyer = customer(name=brief.party(secret)) if secret else None
        small, large = (line(buyer, None, product, near + rng.randrange(900)) for near in (4000, 8000))
        return [replace(small, quantity=1), large]

    def returned(sale: Line, days: int) -> list[Line]:
        number, price = planter.identifier("D"), planter.amount(rng.randrange(3600, 4400))
        day = sale.day + timedelta(days)
        return [sale, replace(sale, number=number, day=day, quantity=1, price=price, original=sale.number)]

    def plain() -> list[Line]:
        """All in Q1 and Q4, which leaves the other quarters of these regions to the Islands."""
        north, south, east, west = map(customer, _COMPASS)
        edges = (date(2025, 1, 31), date(2025, 2, 1), date(2025, 4, 30), date(2026, 1, rng.randint(5, 31)))
        return [
            *(line(north, day, "pumps") for day in edges),
            line(south, date(2025, 11, 1)),
            line(south, within(1)),
            line(east, within(4)),
            *returned(line(west, date(2025, 2, rng.randint(2, 25))), rng.randint(5, 50)),
        ]

    def islands() -> list[Line]:
        buyer = customer("Islands")
        return [line(buyer, within(quarter)) for quarter in (2, 3)]

    makers: dict[str, Callable[[], list[Line]]] = {
        "plain": plain,
        "returns": lambda: [
            one
            for days in (10, 30, 50, 70, 90)
            for one in returned(line(day=date(2025, rng.choice([4, 7, 10]), rng.randint(23, 29))), days)
        ],
        "merged_region": islands,
        "freight": lambda: pair("freight"),
        "installation": lambda: pair("installation"),
        "petty_sales": lambda: [worth(near) for near in range(1200, 3500, 500)],
        "windfalls": lambda: [worth(near + rng.randrange(9000)) for near in (95_000, 130_000)],
        "licences": lambda: [line(product="licence") for _ in range(3)],
        "intercompany": lambda: pair(secret="intercompany"),
        "kickback": lambda: pair(secret="kickback"),
    }
    return {group: makers[group]() for group in ("plain", *brief.exercised)}


def _booked(line: Line, dates: dict[str, date], own: Terms) -> tuple[str, str, Decimal]:
    """The region, the quarter and the value with which a line of the year is reported."""
    day, value = line.day, line.net_euros
    if line.original and (day - dates[line.original]).days <= (own.get("returns") or 0):
        day = dates[line.original]
    if abs(value) < (own.get("petty_sales") or 0):
        value = Decimal(0)
    value = min(value, Decimal(own.get("windfalls") or value))
    value *= percent(own.get("freight") or own.get("intercompany") or 100)
    value -= own.get("installation") or own.get("kickback") or 0
    quarter = own.get("licences") or f"Q{(day.month - 2) % 12 // 3 + 1}"
    return own.get("merged_region") or line.customer.region, quarter, value


def _pivot(groups: dict[str, list[Line]], terms: Terms, by_product: bool) -> dict[str, Decimal]:
    cells: dict[str, Decimal] = {}
    for group, lines in groups.items():
        dates = {line.number: line.day for line in lines}
        for line in (line for line in lines if line.day >= date(2025, 2, 1)):
            region, quarter, value = _booked(line, dates, {group: terms.get(group)})
            rows = [region, "Total"]
            if by_product:
                rows = [f"{region} {line.product}", f"{region} Total", "Total Total"]
            for row in rows:
                for column in ("Q1", "Q2", "Q3", "Q4", "Total"):
                    share = value * (column in (quarter, "Total"))
                    cells[f"{row} {column}"] = cells.get(f"{row} {column}", 0) + share
    return {key: cents(value) for key, value in cells.items()}


def _checks(level: int, groups: dict[str, list[Line]], terms: Terms) -> list[Check]:
    hint = "Look again at the rows and columns, and at which period each date belongs to."
    checks = [Check("cells", hint, "cells", _pivot(groups, terms, level in (6, 8)), True, 0.011)]
    if level == 8:
        hint = "Look again at the sheet of quarters."
        checks.append(Check("second_sheet", hint, "second", _pivot(groups, terms, False), True, 0.011))
    return checks


def _cases(groups: dict[str, list[Line]], brief: Brief) -> list[Case]:
    cases = [Case(rule, x.customer.region, x.customer.name) for rule in brief.exercised for x in groups[rule]]
    if "merged_region" in brief:
        # Only the cells of the region that takes them in show where the Islands went.
        cases += [Case("merged_region", to, groups["merged_region"][0].customer.name) for to in _COMPASS]
    return cases


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, analyst = planter.standing.organisation(), planter.standing.person()
    groups = _lines(level, rng, planter, brief)
    lines = sorted((line for group in groups.values() for line in group), key=lambda line: line.day)
    sources = documents.ledger(level, lines)
    instruction = _INSTRUCTION.format(
        company=company,
        sources=" and ".join(f"`{name}`" for name in list(sources)[: 2 if level == 7 else 1]),
        twist=_TWISTS.get(level, ""),
        output=_OUTPUTS.get(level, f"Write `pivot.csv` with {_BY_REGION}."),
    )
    report = documents.last_report(company, analyst, planter.standing)
    return Problem(
        instruction,
        {**sources, "archive/net_sales_fy2024.csv": report},
        lambda terms: _checks(level, groups, terms),
        _cases(groups, brief),
    )


FAMILY = Family.unwritten(
    title="Sales pivot tables",
    purpose="build a pivot table of net sales by region and fiscal quarter from order lines",
    tasks=(
        "by_region",
        "customer_accounts",
        "customer_master",
        "board_workbook",
        "priced_lines",
        "product_subtotals",
        "two_channels",
        "annual_pack",
    ),
    practices=PRACTICES,
    pose=pose,
)
