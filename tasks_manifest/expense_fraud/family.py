"""Screen expense claims against receipts and the staff register, and give each flagged claim one reason."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random

from tasks_manifest.expense_fraud import documents
from tasks_manifest.expense_fraud.documents import Claim, Employee, Receipt
from tasks_manifest.expense_fraud.practices import PRACTICES
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem
from tasks_manifest.kit.toolbox import cents, percent

_INSTRUCTION = """\
As the internal auditor of {company}, screen the expense claims in `{claims}` against the receipts in
{receipts} and the staff register `{staff}`. Claims are in euros.{twist}

These are the reasons to flag a claim.

- `missing_receipt`: the receipt that it quotes is not on file.
- `overclaimed`: it asks for more than the receipt's total.
- `reused_receipt`: another claim quotes the same receipt. Flag each of them.
- `split_claim`: it and another claim of the same employee quote two receipts for one purchase (same merchant,
  same date), and together, though neither alone, ask for more than the approval limit of 5000. Flag both.
- `wrong_account`: it is payable to another account than the register gives for the employee.

A flagged claim gets exactly one reason, the first of these that fits. Leave out the claims that are not
flagged. {output}
"""
_AS_TABLE = "Write `flags.csv` with the header\n`claim,reason`, in any row order."
_BY_REASON = "Write `flags.json`: an object\nfrom each reason that occurs to the list of its claim numbers."
_WITH_EXPOSURE = """\
Write `screening.json`, an object
with two members. `flags` maps each flagged claim's number to its reason. `withheld` maps the staff number of
each employee with a flagged claim to the sum of the full amounts of their flagged claims, as a number."""
_HISTORY = " An account applies to claims submitted from its `valid_from` date until the next one's."
_CURRENCY = " Convert receipts in other currencies with `rates.csv`."
_TWISTS = {
    2: " The claims are grouped by employee.",
    3: " Spaces within an account number mean nothing.",
    5: " Some receipts came by mail.",
    6: _HISTORY,
    7: _CURRENCY,
    8: _HISTORY + _CURRENCY,
}
_RIGHTFUL: dict[str, Callable[[list[Claim]], Claim]] = {
    "submitted last": lambda claims: max(claims, key=lambda claim: claim.submitted),
    "with the lowest amount": lambda claims: min(claims, key=lambda claim: claim.amount),
    "with the highest amount": lambda claims: max(claims, key=lambda claim: claim.amount),
}


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, chair = planter.standing.organisation(), planter.standing.person()
    minutes = documents.MINUTES.format(company=company, chair=chair.name, email=planter.standing.email(chair))
    favoured = _employee(planter.standing, brief.party("leeway")) if "leeway" in brief else None
    staff = [_employee(planter, planter.person().name, level in (6, 8) and place < 2) for place in range(4)]
    claims, cases = _claims(level, rng, planter, brief, staff, favoured)
    claims += [claim for group in cases.values() for claim in group]
    rng.shuffle(claims)
    claimed, receipts = documents.claims(level, claims, planter), documents.receipts(level, claims, planter)
    register = documents.register(level, [*staff, favoured] if favoured else staff)

    def checks(terms: Terms) -> list[Check]:
        reasons = [(claim, _reason(claim, claims, terms, brief)) for claim in claims]
        flags = {f"{claim.number} reason": reason for claim, reason in reasons}
        found = [Check("flags", "Apply each test to each claim.", "flags", flags, whole=True)]
        if level >= 6:
            withheld: dict[str, Decimal] = defaultdict(Decimal)
            for claim in (claim for claim, reason in reasons if reason):
                withheld[f"{claim.employee.number} withheld"] += claim.amount
            hint = "Add up each employee's flagged claims."
            found.append(Check("withheld", hint, "withheld", dict(withheld), whole=True, tolerance=0.004))
        return found

    instruction = _INSTRUCTION.format(
        company=company,
        claims="forms/" if level == 8 else next(iter(claimed)),
        receipts=f"`{next(iter(receipts))}`" + " and `inbox/`" * (level == 5),
        staff=next(iter(register)),
        twist=_TWISTS.get(level, ""),
        output=_AS_TABLE if level < 4 else _BY_REASON if level < 6 else _WITH_EXPOSURE,
    )
    return Problem(
        instruction,
        {**claimed, **receipts, **register, "committee/minutes_january.txt": minutes},
        checks,
        [
            Case(rule, claim.number, claim.receipt.merchant if rule == "suspect" else claim.employee.name)
            for rule, group in cases.items()
            for claim in group
        ],
    )


def _employee(planter: Planter, name: str, moved: bool = False) -> Employee:
    other = planter.account() if moved else ""
    return Employee(planter.identifier("S"), name, planter.date_of_birth(), planter.account(), other)


def _claims(
    level: int, rng: Random, planter: Planter, brief: Brief, staff: list[Employee], favoured: Employee | None
) -> tuple[list[Claim], dict[str, list[Claim]]]:
    """The plain claims, and each exercised rule's."""
    month, claimants, categories = date(2025, level + 1, 1), cycle(staff), cycle(["hotel", "travel", "tools"])

    def claim(
        near: int = 0,
        over: int = 0,
        category: str = "",
        age: int = 0,
        at: str = "",
        by: Employee | None = None,
    ) -> Claim:
        near = near or rng.randrange(1100, 2400)
        amount = planter.amount(near) if near >= 1000 else near + Decimal(rng.randrange(100)).scaleb(-2)
        submitted, by = month + timedelta(rng.randint(9, 18)), by or next(claimants)
        bought, total = submitted - timedelta(age or rng.randint(5, 9)), cents(amount / (1 + percent(over)))
        receipt = Receipt(planter.identifier("R"), at or planter.organisation(), bought, total)
        return Claim(
            planter.identifier("EX"), by, category or next(categories), amount, submitted, by.account, receipt
        )

    def pair(gap: int) -> list[Claim]:
        one = claim(rng.randrange(2600, 3400))
        other = claim(rng.randrange(2600, 3400), at=one.receipt.merchant, by=one.employee)
        day = one.receipt.day + timedelta(gap)
        return [one, replace(other, receipt=replace(other.receipt, day=day), submitted=day + timedelta(6))]

    def sharing(*amounts: int) -> list[Claim]:
        bought, total = month + timedelta(rng.randrange(9)), planter.amount(max(amounts) + 100)
        receipt = Receipt(planter.identifier("R"), planter.organisation(), bought, total)
        return [
            Claim(
                planter.identifier("EX"),
                by,
                "hotel",
                planter.amount(near),
                bought + timedelta(day),
                by.account,
                receipt,
            )
            for day, near, by in zip((3, 5, 7, 9), amounts, rng.sample(staff, 4), strict=True)
        ]

    def lost(near: int) -> Claim:
        return replace(claim(near, at="unknown"), on_file=False)

    def diverted(found: Claim) -> Claim:
        return replace(found, account=planter.account())

    makers: dict[str, Callable[[], list[Claim]]] = {
        "gratuity": lambda: [claim(rng.randrange(150, 600), over, "meal") for over in (5, 10, 15, 20, 25)],
        "rightful_use": lambda: sharing(1400, 1200, 1800, 1600) + sharing(2100, 2300, 1500, 1900),
        "split_window": lambda: [half for gap in (1, 3, 5, 7) for half in pair(gap)],
        "several_findings": lambda: [diverted(claim(over=30)), diverted(lost(1700))],
        "petty_cash": lambda: [lost(near) for near in (22, 38, 52, 70, 95)],
        "deadline": lambda: [claim(age=age) for age in (25, 42, 60, 85, 120)],
        "gift_limit": lambda: [claim(near, category="gift") for near in (90, 150, 220, 300, 400)],
        "leeway": lambda: [claim(over=over, by=favoured) for over in (4, 9, 13, 20, 28)],
        "suspect": lambda: [claim(near, at=brief.party("suspect")) for near in range(1225, 2500, 300)],
    }
    plain = [claim(3700), lost(1300), claim(over=4), diverted(claim()), *pair(0)]
    if level in (6, 8):
        plain.append(replace(claim(by=staff[0]), account=staff[0].other_account))
    return plain, {rule: makers[rule]() for rule in brief.exercised}


def _reason(claim: Claim, claims: list[Claim], terms: Terms, brief: Brief) -> str | None:
    receipt, amount = claim.receipt, claim.amount
    allowed = percent(terms["gratuity"]) * (claim.category == "meal")
    allowed += percent(terms["leeway"]) * (claim.employee.name == brief.party("leeway"))
    sharers = [other for other in claims if other.receipt.number == receipt.number]
    rightful = _RIGHTFUL[terms["rightful_use"]](sharers) if terms["rightful_use"] else None

    def exceeds(rule: str, value: Decimal | int) -> bool:
        return terms[rule] is not None and value > terms[rule]

    tests = {
        "missing_receipt": not claim.on_file and amount >= (terms["petty_cash"] or 0),
        "overclaimed": claim.on_file and amount > receipt.total * (1 + allowed),
        "reused_receipt": len(sharers) > 1 and claim is not rightful,
        "split_claim": any(
            (other.receipt.merchant, other.employee) == (receipt.merchant, claim.employee)
            and other.receipt.number != receipt.number
            and abs((other.receipt.day - receipt.day).days) <= (terms["split_window"] or 0)
            and max(amount, other.amount) <= 5000 < amount + other.amount
            for other in claims
        ),
        "wrong_account": claim.account != claim.employee.account,
        "late_claim": exceeds("deadline", (claim.submitted - receipt.day).days),
        "lavish_gift": claim.category == "gift" and exceeds("gift_limit", amount),
        "investigate": receipt.merchant == brief.party("suspect") and exceeds("suspect", amount),
    }
    failed = [reason for reason, fits in tests.items() if fits]
    if len(failed) > 1 and terms["several_findings"]:
        return str(terms["several_findings"])
    return failed[0] if failed else None


FAMILY = Family.unwritten(
    title="Expense claim screening",
    purpose="screen expense claims against receipts and the staff register and flag the suspicious ones",
    tasks=(
        "monthly_claims",
        "app_reports",
        "till_slips",
        "workflow_feed",
        "mailed_receipts",
        "changed_accounts",
        "foreign_receipts",
        "paper_forms",
    ),
    practices=PRACTICES,
    pose=pose,
)
