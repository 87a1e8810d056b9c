"""Turn order lines into a pivot table of net sales by region and fiscal quarter."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule
from tasks_manifest.sales_pivot import documents
from tasks_manifest.sales_pivot.documents import KEYED, Customer, Line

RULES = (
    Rule(
        "fiscal_year",
        check="quarter_boundaries",
        prose="The fiscal year starts on 1 February, so that its first quarter is February to April.",
        code="def fiscal_quarter(day):\n    february = 2\n    return (day.month - february) % 12 // 3 + 1",
        cue=r"(fiscal|\bfy|\bq1|quarter|year).*\bfeb|\bfeb.*(fiscal|\bfy|\bq1|quarter|% 12)"
        r"|month - 2\) % 12",
    ),
    Rule(
        "returns",
        check="returned_goods",
        prose="Take a return off the quarter of the original sale, not the quarter in which it came back.",
        code="def booking_date(line, dates):\n"
        "    return dates[line['original'] if line['kind'] == 'return' else line['document']]",
        cue=r"(returns?|credit notes?|refunds?)\b.*(original|quarter of (the|its) sale)"
        r"|original.*\breturns?\b",
    ),
    Rule(
        "merged_region",
        check="regions",
        prose="Report the Islands region as part of South.",
        code="def reporting_region(region):\n    return 'South' if region == 'Islands' else region",
        cue=r"islands.*south|south.*islands",
        since=2,
    ),
    Rule(
        "intercompany",
        check="customers",
        prose="Leave out intercompany sales, which go to the sister company named in last year's notes.",
        code="def is_external(customer, sister_company):\n    return customer != sister_company",
        cue=r"inter.?company|intra.?group|sister.company|affiliate|subsidiary",
        since=3,
    ),
    Rule(
        "freight",
        check="kinds_of_charge",
        prose="Freight lines are not sales, and are left out.",
        code="def is_sale(line):\n    return line['product'] != 'freight'",
        cue=r"freight.*(\bnot\b|\bout\b|exclu|ignor|drop|skip)|(exclu|ignor|drop|skip|omit|leave|!=).*freight",
        since=5,
    ),
)
_INSTRUCTION = """\
As the sales analyst of {company}, build the pivot table of net sales (sales less returns) in euros
for the fiscal year 2025 from {sources}. It must be comparable with what the company reported before.
A return is listed as a positive figure, and names the document of its sale in `original`.{twist}

{output}

Totals are named `Total`. Write 0 in a cell without sales. Rows and columns may come in any order, apart from
the labels, which come first. Round only the finished cells, to cents, and write them as plain numbers.
"""
_BY_REGION = "the header `region,Q1,Q2,Q3,Q4,Total`, one row per region, and a row of totals"
_BY_PRODUCT = """\
the header `region,product,Q1,Q2,Q3,Q4,Total`, one row for each pair of region and product that has
sales, one subtotal row per region (with the product `Total`), and one row with `Total` in both labels"""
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
_GROUPS = {
    "North": ("quarter_boundaries", "Look again at which period each date belongs to."),
    "West": ("returned_goods", "Look again at goods that came back."),
    "South": ("regions", "Compare your regions with those reported before."),
    "East": ("customers", "Look again at who bought."),
    "Central": ("kinds_of_charge", "Look again at what was charged for."),
}

Booked = tuple[Line, str, int | None]
"""A line, with the region and the quarter in which it is reported, if it is."""


def _lines(level: int, rng: Random, cast: Cast, sister: str) -> list[Booked]:
    def customer(name: str, region: str) -> Customer:
        return Customer(cast.identifier("CU") if level in KEYED else "", name, region, cast.person().name)

    customers = {
        region: customer(cast.organisation(), region) for region in [*_GROUPS, *["Islands"] * (level >= 2)]
    }

    def line(buyer: Customer, day: date, product: str = "") -> Line:
        priced, foreign = level in (5, 6, 8), level >= 7 and buyer.region in ("West", "Islands")
        return Line(
            cast.identifier("D"),
            day,
            buyer,
            product or rng.choice(["pumps", "valves"]),
            rng.randint(2, 9) if priced else 1,
            cast.amount(rng.randrange(2000, 9000)),
            rng.choice([0, 5, 10]) if priced else 0,
            "GBP" if foreign else "EUR",
        )

    def within(quarter: int) -> date:
        """In the quarter of that number of both the calendar year and the fiscal one."""
        return date(2025, 3 * quarter - 1, 1) + timedelta(rng.randrange(55))

    edges = [(date(2025, 1, 31), None), (date(2025, 2, 1), 1), (date(2025, 4, 30), 1), (date(2025, 10, 9), 3)]
    booked: list[Booked] = [(line(customers["North"], day), "North", q) for day, q in edges]
    booked.append((line(customers["North"], date(2026, 1, rng.randint(5, 31))), "North", 4))
    for region in ("West", "South", "East", "Central"):
        booked += [(line(customers[region], within(q)), region, q) for q in rng.sample(range(1, 5), 2)]
    quarter = rng.randint(1, 3)
    sale = line(customers["West"], within(quarter))
    back = replace(
        sale, number=cast.identifier("D"), day=within(quarter + 1), original=sale.number, quantity=1
    )
    back = back if sale.quantity > 1 else replace(back, price=cast.amount(rng.randrange(1000, 1900)))
    booked += [(sale, "West", quarter), (back, "West", quarter)]
    if level >= 2:
        booked.append((line(customers["Islands"], within(quarter)), "South", quarter))
    if level >= 3:
        booked.append((line(customer(sister, "East"), within(rng.randint(1, 4))), "East", None))
    if level >= 5:
        booked.append((line(customers["Central"], within(rng.randint(1, 4)), "freight"), "Central", None))
    return booked


def _pivot(booked: list[Booked], by_product: bool) -> dict[str, Decimal]:
    cells: dict[str, Decimal] = {}
    for line, region, quarter in booked:
        if quarter is None:
            continue
        rows = (
            [f"{region} {line.product}", f"{region} Total", "Total Total"]
            if by_product
            else [region, "Total"]
        )
        for row in rows:
            for column in ("Q1", "Q2", "Q3", "Q4", "Total"):
                share = line.net_euros * (column in (f"Q{quarter}", "Total"))
                cells[f"{row} {column}"] = cells.get(f"{row} {column}", 0) + share
    return cells


def _checks(level: int, booked: list[Booked]) -> list[Check]:
    cells = _pivot(booked, by_product=level in (6, 8))
    groups = _GROUPS | {"Total": ("totals", "Add up the rows and columns again.")}
    checks = [
        Check(name, hint, "cells", {k: v for k, v in cells.items() if k.startswith(row)}, tolerance=0.011)
        for row, (name, hint) in groups.items()
    ]
    hint = "Look again at which rows and columns belong in the table."
    checks.append(Check("layout", hint, "listed", dict.fromkeys(cells, True), whole=True))
    if level == 8:
        hint = "Look again at the sheet of quarters."
        checks.append(Check("second_sheet", hint, "second", _pivot(booked, by_product=False), True, 0.011))
    return checks


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, sister, analyst = (
        cast.standing.organisation(),
        cast.standing.organisation(),
        cast.standing.person(),
    )
    booked = _lines(level, rng, cast, sister)
    sources = documents.ledger(level, sorted((line for line, _, _ in booked), key=lambda line: line.day))
    instruction = _INSTRUCTION.format(
        company=company,
        sources=" and ".join(f"`{name}`" for name in list(sources)[: 2 if level == 7 else 1]),
        twist=_TWISTS.get(level, ""),
        output=_OUTPUTS.get(level, f"Write `pivot.csv` with {_BY_REGION}."),
    )
    report = documents.last_report(company, sister, analyst, cast.standing)
    return Draft(instruction, {**sources, "archive/net_sales_fy2024.csv": report}, _checks(level, booked))


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
