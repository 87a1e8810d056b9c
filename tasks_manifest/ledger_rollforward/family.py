"""Roll prepaid expenses forward through a quarter, month by month."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule
from tasks_manifest.ledger_rollforward.documents import Contract, months_after, register_files

RULES = (
    Rule(
        "mid_month",
        check="first_months",
        prose="A contract that starts after the 15th is first charged in the following month.",
        code="def first_month(start):\n    return start.year * 12 + start.month + (start.day > 15)",
        cue=r"after the 15|\b16th|day (> 15|>= 16)|mid.month",
    ),
    Rule(
        "threshold",
        check="small_contracts",
        prose="Expense a contract that costs less than 2,000 in full in the month in which it is paid.",
        code="def expensed_at_once(cost):\n    return cost < 2000",
        cue=r"(less than|below|under|<|threshold).{0,16}\b2[,._ ]?000\b",
    ),
    Rule(
        "short_life",
        check="vendor_terms",
        prose="Spread the contracts of the vendor named in the checklist over 4 months, whatever their term.",
        code="def term(vendor, doubtful_vendor, months):\n"
        "    return 4 if vendor == doubtful_vendor else months",
        cue=r"(over|across|to) (4|four) months|\b(4|four).month (term|life|period)|\b4 if vendor",
        since=2,
    ),
    Rule(
        "notice",
        check="ended_contracts",
        prose="Write off a contract's whole remaining balance in the month after notice was given.",
        code="def written_off(month, notice_month, balance):\n"
        "    return balance if month == notice_month + 1 else 0",
        cue=r"month (after|following).*(notice|cancel)|(notice|cancel).*(next|following) month"
        r"|notice_month \+ 1",
        since=3,
    ),
    Rule(
        "set_up",
        check="categories",
        prose="Expense 25 percent of a software contract as set-up in its first month, and spread the rest.",
        code="def set_up_share(cost, category):\n"
        "    return cost * 25 // 100 if category == 'software' else 0",
        cue=r"software.*(\b25\b|a quarter)|(\b25\b|a quarter).*software",
        since=5,
    ),
)
_NOTES = """\
Month-end checklist for prepayments at {company} (owner: {owner}, {email})
[ ] Tie each payment to the bank account {account}.
[ ] Contracts that start after the 15th: the first month charged is the following one.
[ ] Contracts that cost less than 2,000 euros are not spread. Expense them in full in the month paid.
[ ] {doubtful} may not outlast its contracts: spread them over 4 months, whatever the term.
[ ] Notice given: that month is charged as usual, and the next month takes the whole remaining balance.
[ ] Software: 25% of the cost, rounded down to a whole euro, is set-up and is expensed in the first month \
charged, on top of that month's charge. Only the rest is spread over the term.
[ ] File the schedule with the auditors."""
_INSTRUCTION = """\
Prepare the roll-forward of prepaid expenses at {company} for the months {months}.
{source}{currency}

A contract's cost is an addition in the month in which it is paid. It is then charged to expense over as many
calendar months as its term, beginning with the month of its start. Each month's charge is the cost divided
by the term, rounded down to a whole euro, and the last month takes what remains. Closing balance is opening
balance plus additions less expense; the first opening balance follows from the earlier months. The office's
own month-end practice goes before these defaults.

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
    "The contracts are in `register.csv`: semicolons, decimal commas, and terms in years or quarters.",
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
_HINTS = {
    "straight_line": "Check costs, terms and what earlier months have used up.",
    "first_months": "Look again at when each contract starts.",
    "small_contracts": "Look again at the cheapest contracts.",
    "vendor_terms": "Not all vendors are treated alike.",
    "ended_contracts": "Look again at contracts that will not run their course.",
    "categories": "Not all categories are treated alike.",
    "totals": "The total is the sum of all contracts.",
}
_FIELDS = ("opening", "additions", "expense", "closing")

Charges = dict[int, Decimal]
"""By month, counted from the quarter's first."""


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    standing = cast.standing
    company, doubtful, owner = standing.organisation(), standing.organisation(), standing.person()
    quarter = date(2025, 4 if level <= 4 else 7, 1)
    cases = _cases(level, quarter, doubtful, rng, cast)
    contracts = [contract for group in cases.values() for contract, _ in group]
    rng.shuffle(contracts)
    expected = {name: _schedule(group, quarter) for name, group in cases.items()}
    if level >= 4:
        expected["totals"] = _schedule([case for group in cases.values() for case in group], quarter, "TOTAL")
    notes = _NOTES.format(
        company=company,
        owner=owner.name,
        email=standing.email(owner),
        account=standing.account(),
        doubtful=doubtful,
    )
    instruction = _INSTRUCTION.format(
        company=company,
        months=f"{quarter:%Y-%m} to {months_after(quarter, 2):%Y-%m}",
        source=_SOURCES[level - 1],
        currency=_CURRENCY * (level >= 6),
        output=_OUTPUTS.get(level, _LONG),
        total=" Add the sum of all contracts as one more contract, named `TOTAL`." * (level >= 4),
    )
    listed = {" ".join(key.split()[:2]): True for values in expected.values() for key in values}
    return Draft(
        instruction,
        register_files(level, contracts, notes.splitlines(), cast),
        [
            *(Check(name, _HINTS[name], "cells", cells, tolerance=0.011) for name, cells in expected.items()),
            Check(
                "every_month",
                "Compare the schedule with the contracts and months.",
                "listed",
                listed,
                whole=True,
            ),
        ],
    )


def _cases(
    level: int, quarter: date, doubtful: str, rng: Random, cast: Cast
) -> dict[str, list[tuple[Contract, Charges]]]:
    def contract(month: int, months: int = 12, day: int = 0, near: int = 0, vendor: str = "") -> Contract:
        start = months_after(quarter, month).replace(day=day or rng.randint(3, 12))
        return Contract(
            cast.identifier("PRE"),
            vendor or cast.organisation(),
            rng.choice(("insurance", "rent", "maintenance", "membership")),
            cast.amount(near or rng.randrange(4000, 30_000)),
            start.replace(day=2),
            start,
            months,
        )

    ending, ahead, on_time = contract(-4, 6), contract(2, 24), contract(0, day=15, near=2030)
    ahead = replace(
        ahead,
        paid=months_after(ahead.paid, -1),
        currency="USD" if level >= 6 else "EUR",
        rebate=450 * (level == 8),
    )
    late, small = contract(0, day=rng.randint(16, 27)), contract(1, near=rng.randrange(1100, 1900))
    cases = {
        "straight_line": [(ending, _spread(ending.cost, -4, 6)), (ahead, _spread(ahead.cost, 2, 24))],
        "first_months": [(on_time, _spread(on_time.cost, 0, 12)), (late, _spread(late.cost, 1, 12))],
        "small_contracts": [(small, {1: small.cost})],
    }
    if level >= 2:
        shaky = contract(-1, vendor=doubtful)
        cases["vendor_terms"] = [(shaky, _spread(shaky.cost, -1, 4))]
    if level >= 3:
        ended = replace(contract(-2), notice=quarter.replace(day=rng.randint(5, 25)))
        usual = ended.cost // 12
        cases["ended_contracts"] = [(ended, {-2: usual, -1: usual, 0: usual, 1: ended.cost - 3 * usual})]
    if level >= 5:
        licence = replace(contract(1), category="software")
        charges = _spread(licence.cost - licence.cost // 4, 1, 12)
        cases["categories"] = [(licence, charges | {1: charges[1] + licence.cost // 4})]
    return cases


def _spread(cost: Decimal, first: int, months: int) -> Charges:
    each = cost // months
    return dict.fromkeys(range(first, first + months), each) | {
        first + months - 1: cost - each * (months - 1)
    }


def _schedule(group: list[tuple[Contract, Charges]], quarter: date, label: str = "") -> dict[str, Decimal]:
    """With a label, the contracts are summed under it."""
    cells: dict[str, Decimal] = {}
    for contract, charges in group:
        for index in range(3):
            month, paid = months_after(quarter, index), contract.paid.replace(day=1)
            opening = contract.cost * (paid < month) - sum(v for at, v in charges.items() if at < index)
            added, expense = contract.cost * (paid == month), charges.get(index, Decimal(0))
            for name, value in zip(
                _FIELDS, (opening, added, expense, opening + added - expense), strict=True
            ):
                key = f"{label or contract.number} {month:%Y-%m} {name}"
                cells[key] = cells.get(key, 0) + value
    return cells


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
