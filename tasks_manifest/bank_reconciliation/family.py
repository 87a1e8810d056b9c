"""Explain the difference between a bank statement and the cash book."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.bank_reconciliation.documents import Entry, Line, book_files, statement_files
from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "window",
        check="timing",
        prose="Match a bank line only if it is dated at most 5 days after the entry, cheques excepted.",
        code="def in_window(days_later, method):\n    return method == 'cheque' or 0 <= days_later <= 5",
        cue=r"\b(5|five)[ -](calendar )?days?|days\w*.{0,12}[<>]=? ?5\b",
    ),
    Rule(
        "foreign_fee",
        check="unequal_amounts",
        prose="A foreign receipt that is up to 25 short still matches, and the shortfall is an adjustment.",
        code="def fee_explains(kind, shortfall):\n    return kind == 'foreign' and 0 < shortfall <= 25",
        cue=r"(foreign|short|\bfee).*\b25\b|\b25\b.*(foreign|short|\bfee)",
    ),
    Rule(
        "collector",
        check="unequal_names",
        prose="Money from the paying agent named in last month's review counts as its customer's.",
        code="def payer(party, paying_agent, customer):\n"
        "    return customer if party == paying_agent else party",
        cue=r"paying.agent|pays? (us )?(through|via)|on behalf of",
        since=2,
    ),
    Rule(
        "stale_cheques",
        check="old_items",
        prose="Write back a cheque that is still uncashed after more than 90 days, as an adjustment.",
        code="def is_stale(method, age_in_days):\n    return method == 'cheque' and age_in_days > 90",
        cue=r"(cheque|check|stale).*\b90\b|\b90\b.*(cheque|stale)|stale (cheque|check)",
        since=3,
    ),
    Rule(
        "bounced",
        check="opposite_lines",
        prose="A return cancels the bank line that it reverses: drop both, and leave the entry outstanding.",
        code="def cancels(line, other):\n"
        "    return line['type'] == 'return' and line['party'] == other['party'] "
        "and line['amount'] == -other['amount']",
        cue=r"(\breturn(ed|s)?\b(?! \w+[\[(])|revers|bounce).*(cancel|drop both|ignore both|nets? (off|out))"
        r"|== ['\"]return['\"]",
        since=5,
    ),
)
_LAST_MONTH = """\
# {company}: last month's reconciliation, as reviewed

Reviewed by {reviewer} ({email}). All of these items are closed. The remarks hold for every month.

| Item | Remark |
|---|---|
| Transfer seen after 12 days | Not the same item. Only a cheque may reach the bank more than 5 days after \
its entry. The entry stays outstanding, and the bank line is an adjustment. |
| Receipt 18.00 short | Cleared. A line of type `foreign` may be up to 25.00 short; the shortfall is a \
negative adjustment under that line's id. No other type may differ. |
| Receipt from {agent} | Cleared. {customer} pays through {agent} by arrangement. |
| Cheque never cashed | A cheque more than 90 days old at month end is not outstanding. It is written back, \
as a positive adjustment under its voucher. |
| Payment that came back | A line of type `return` cancels the line with the same party and the opposite \
amount. Neither clears anything or is an adjustment, and the entry stays outstanding. |
"""
_INSTRUCTION = """\
Reconcile the bank account of {company} as of {end}. The bank's lines are in {statement}, our entries
are in {book}, and both closing balances are in `balances.csv`.{twist}

As a rule, a bank line clears an entry when party and amount agree; work the way this office did before.
Money in is positive and money out is negative. Report, in any order and with plain numbers:

- `cleared`: for each cleared voucher, the id of its bank line{parts};
- `outstanding`: for each voucher that the bank has yet to show, its amount;
- `adjustments`: each amount that must be added to the cash book, under the id of the bank line or voucher
  that causes it (a bank line with no entry is one);
- `balance`: under the key `reconciled`, the cash book's balance after the adjustments.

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
_PARTS = "\nThe bank may execute one large payment as two lines on the same day."
_HINTS = {
    "ordinary_items": "Compare parties and amounts on both sides.",
    "timing": "Look again at the dates of items that seem to agree.",
    "unequal_amounts": "Look again at items whose amounts nearly agree.",
    "unequal_names": "Look again at items that agree in all but the party.",
    "old_items": "Look again at the oldest entries.",
    "opposite_lines": "Look again at parties that stand on the statement twice.",
    "grouped_items": "One item on one side may be several on the other.",
}


@dataclass
class Month:
    """Both sides of the account as they are made up, and what the reconciliation must say of each item."""

    end: date
    rng: Random
    cast: Cast
    lines: list[Line] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    cases: dict[str, dict[str, Value]] = field(default_factory=lambda: defaultdict(dict))

    def entry(
        self, sign: int, method: str = "transfer", age: int = 0, party: str = "", slip: str = ""
    ) -> Entry:
        # A range of its own keeps each amount from explaining any other item.
        amount = sign * self.cast.amount(1200 + 430 * len(self.entries) + self.rng.randrange(200))
        day = self.end - timedelta(age or self.rng.randint(12, 25))
        party = party or (self.cast.person().name if method == "cheque" else self.cast.organisation())
        self.entries.append(Entry(self.cast.identifier("VCH"), day, party, amount, method, slip))
        return self.entries[-1]

    def line(self, entry: Entry, days: int = 2, type: str = "", short: Decimal = Decimal(0)) -> Line:
        day = entry.date + timedelta(days)
        self.lines.append(
            Line(self.cast.identifier("BNK"), day, entry.party, entry.amount - short, type or entry.method)
        )
        return self.lines[-1]

    def expect(self, case: str, entry: Entry, *lines: Line) -> None:
        """The entry is cleared by these lines, or outstanding if there is none."""
        self.cases[case] |= {
            f"cleared {entry.voucher}": "+".join(sorted(line.line for line in lines)) or None,
            f"outstanding {entry.voucher}": None if lines else entry.amount,
            **{f"adjustments {key}": None for key in (entry.voucher, *(line.line for line in lines))},
        }

    def adjust(self, case: str, key: str, amount: Decimal | None) -> None:
        self.cases[case][f"adjustments {key}"] = amount


def _everyday_items(month: Month) -> None:
    for entry in (month.entry(1), month.entry(-1)):
        month.expect("ordinary_items", entry, month.line(entry))
    month.expect("ordinary_items", month.entry(1, age=1))
    fee = month.line(replace(entry, party="Account keeping", amount=Decimal("-42.50")), type="fee")
    month.adjust("ordinary_items", fee.line, fee.amount)
    for entry, days in ((month.entry(-1), 5), (month.entry(-1, "cheque"), 11)):
        month.expect("timing", entry, month.line(entry, days))
    month.expect("timing", entry := month.entry(1))
    month.adjust("timing", month.line(entry, month.rng.randint(7, 10)).line, entry.amount)
    short = Decimal(month.rng.randint(9, 24))
    month.expect("unequal_amounts", entry := month.entry(1), line := month.line(entry, 3, "foreign", short))
    month.adjust("unequal_amounts", line.line, -short)


def _later_items(month: Month, level: int, customer: str, agent: str) -> None:
    if level >= 2:
        entry = month.entry(1, party=customer)
        month.expect("unequal_names", entry, month.line(replace(entry, party=agent)))
    if level >= 3:
        month.expect("old_items", month.entry(-1, "cheque", month.rng.randint(60, 85)))
        stale = month.entry(-1, "cheque", month.rng.randint(95, 130))
        month.cases["old_items"][f"outstanding {stale.voucher}"] = None
        month.adjust("old_items", stale.voucher, -stale.amount)
    if level >= 4:
        slip = month.cast.identifier("SLIP")
        first, second = (month.entry(1, "deposit", 9, slip=slip) for _ in range(2))
        line = month.line(replace(first, party=slip, amount=first.amount + second.amount))
        for entry in (first, second):
            month.expect("grouped_items", entry, line)
    if level >= 5:
        month.expect("opposite_lines", entry := month.entry(-1))
        for line in (month.line(entry), month.line(replace(entry, amount=-entry.amount), 4, "return")):
            month.adjust("opposite_lines", line.line, None)
    if level >= 7:
        entry = month.entry(-1)
        parts = (Decimal("-5000.00"), entry.amount + 5000)
        month.expect("grouped_items", entry, *(month.line(replace(entry, amount=part)) for part in parts))


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, customer, agent = (cast.standing.organisation() for _ in range(3))
    reviewer = cast.standing.person()
    month = Month(date(2025, level + 4, 1) - timedelta(1), rng, cast)
    _everyday_items(month)
    _later_items(month, level, customer, agent)
    items = {key: value for case in month.cases.values() for key, value in case.items()}
    at_bank = cast.amount(rng.randrange(60_000, 90_000))
    in_book = at_bank - sum(x.amount for x in month.lines) + sum(x.amount for x in month.entries)
    reconciled = at_bank + sum(x.amount for x in month.entries if items[f"outstanding {x.voucher}"])
    statement = statement_files(level, sorted(month.lines, key=lambda line: line.date), cast)
    book = book_files(level, sorted(month.entries, key=lambda entry: entry.date))
    review = _LAST_MONTH.format(
        company=company,
        reviewer=reviewer.name,
        email=cast.standing.email(reviewer),
        customer=customer,
        agent=agent,
    )
    instruction = _INSTRUCTION.format(
        company=company,
        end=month.end,
        statement=" and ".join(f"`{name}`" for name in statement),
        book=f"`{next(iter(book))}`",
        twist=_TWISTS.get(level, "") + _SLIPS * (level >= 4) + _PARTS * (level >= 7),
        parts=" (two ids are joined by `+`)" * (level >= 7),
        output=_CSV if level in (3, 6) else _JSON,
    )
    balances = files.csv_file([("side", "closing_balance"), ("bank", at_bank), ("cash book", in_book)])
    known = {
        key.split()[1]: True for key, value in items.items() if key.split()[1].startswith("VCH") and value
    }
    return Draft(
        instruction,
        {**statement, **book, "balances.csv": balances, "archive/last_month.md": review},
        [
            *(
                Check(name, _HINTS[name], "items", case, tolerance=0.005)
                for name, case in month.cases.items()
            ),
            Check("every_voucher", "Each voucher belongs in one section.", "vouchers", known, whole=True),
            Check(
                "closing_balance",
                "Both sides must arrive at one balance.",
                "items",
                {"balance reconciled": reconciled},
                tolerance=0.005,
            ),
        ],
    )


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
