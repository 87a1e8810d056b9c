"""Explain the difference between a bank statement and the cash book."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.bank_reconciliation.documents import book_files, statement_files
from tasks_manifest.bank_reconciliation.month import Month
from tasks_manifest.bank_reconciliation.practices import PRACTICES
from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Terms
from tasks_manifest.kit.spec import Check, Family, Problem

_CONTACTS = """\
# The cash office at {company}

Reconciliations are reviewed by {reviewer} ({email}).
"""
_INSTRUCTION = """\
Reconcile the bank account of {company} as of {end}. The bank's lines are in {statement}, our entries
are in {book}, and both closing balances are in `balances.csv`.{twist}

A bank line clears an entry when party and amount agree exactly, whatever their dates, types and methods.
Where one line fits several entries, it clears the earliest. Money in is positive and money out is negative.
Report, in any order, with plain numbers rounded half up to cents and with no items of zero:

- `cleared`: for each cleared voucher, the id of its bank line{parts};
- `outstanding`: for each voucher that no line clears, its amount;
- `adjustments`: each amount that must be added to the cash book, under the id of the bank line or voucher
  that causes it (a bank line that clears no entry is one, with its whole amount);
- `balance`: under the key `reconciled`, the cash book's balance plus all the adjustments.

{output}
"""
_JSON = "Write `reconciliation.json`: an object with these four keys, each of which holds an object."
_CSV = "Write `reconciliation.csv` with the header `section,key,value`; `section` is one of these four names."
_TWISTS = {
    3: " The statement uses semicolons, decimal commas and day.month.year dates.",
    5: " In the statement, a `:61:` line gives YYMMDD, C (in) or D (out), amount and id; "
    "`:86:` gives type and party.",
    8: " The download overlaps the printed statement.",
}
_SLIPS = "\nEntries that share a deposit `slip` reach the bank as one line, whose party is the slip's number."
_PARTS = "\nThe bank may execute one large payment as two lines on the same day; together they clear it."
_RETURNS = (
    "\nA line of type `return` cancels the line with the same party and the opposite amount. Neither of the "
    "two clears an entry or is an adjustment."
)


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, reviewer = planter.standing.organisation(), planter.standing.person()
    month = Month(date(2025, level + 4, 1) - timedelta(1), rng, planter)
    month.add_plain_items(level)
    for rule in brief.exercised:
        month.add_cases(rule, brief)
    at_bank = planter.amount(rng.randrange(60_000, 90_000))
    in_book = at_bank - sum(x.amount for x in month.lines) + sum(x.amount for x in month.entries)
    statement = statement_files(level, sorted(month.lines, key=lambda line: line.date), planter)
    book = book_files(level, sorted(month.entries, key=lambda entry: entry.date))
    contacts = _CONTACTS.format(
        company=company, reviewer=reviewer.name, email=planter.standing.email(reviewer)
    )
    instruction = _INSTRUCTION.format(
        company=company,
        end=month.end,
        statement=" and ".join(f"`{name}`" for name in statement),
        book=f"`{next(iter(book))}`",
        twist=_TWISTS.get(level, "")
        + _SLIPS * (level >= 4)
        + _RETURNS * (level >= 5)
        + _PARTS * (level >= 7),
        parts=" (two ids are joined by `+`)" * (level >= 7),
        output=_CSV if level in (3, 6) else _JSON,
    )
    balances = files.csv_file([("side", "closing_balance"), ("bank", at_bank), ("cash book", in_book)])

    def checks(terms: Terms) -> list[Check]:
        items = {key: value for answer in month.answers for key, value in answer(terms).items()}
        adjusted = sum(Decimal(value) for key, value in items.items() if key.startswith("adjustments"))
        balance = {"balance reconciled": in_book + adjusted}
        return [
            Check("items", "Compare parties and amounts on both sides.", "items", items, True, 0.011),
            Check(
                "closing_balance", "Add the adjustments to the cash book.", "balance", balance, False, 0.05
            ),
        ]

    sources = {**statement, **book, "balances.csv": balances, "office/contacts.md": contacts}
    return Problem(instruction, sources, checks, month.cases)


FAMILY = Family.unwritten(
    title="Bank reconciliation",
    purpose="reconcile a bank statement with the cash book and explain every difference",
    tasks=(
        "two_exports",
        "banking_api",
        "paid_in_and_out",
        "deposit_slips",
        "tagged_statement",
        "printed_statement",
        "split_payments",
        "overlapping_sources",
    ),
    practices=PRACTICES,
    pose=pose,
)
