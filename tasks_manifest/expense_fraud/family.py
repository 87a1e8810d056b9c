"""Screen expense claims against receipts and the staff register, and give each flagged claim one reason."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random

from tasks_manifest.expense_fraud import documents
from tasks_manifest.expense_fraud.documents import Claim, Employee, Receipt
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

RULES = (
    Rule(
        "precedence",
        check="several_findings",
        prose="When several reasons fit, report the gravest: wrong account, then reused receipt, "
        "then split claim, then missing receipt, then overclaimed.",
        code="def gravest(reasons):\n"
        "    order = ['wrong_account', 'reused_receipt', 'split_claim', 'missing_receipt', 'overclaimed']\n"
        "    return min(reasons, key=order.index)",
        cue=r"wrong.account.*reused.*split.*missing|wrong.account.*(outranks|beats|comes first|precedence)",
    ),
    Rule(
        "first_use",
        check="shared_receipts",
        prose="Of the claims that quote one receipt, the one submitted first is not flagged as reused.",
        code="def reused_claims(claims_on_one_receipt):\n"
        "    first, *reused = sorted(claims_on_one_receipt, key=lambda claim: claim['submitted'])\n"
        "    return reused",
        cue=r"(earliest|first|later|original)\b.*(submi|claim).*(reus|duplicate)|first, \*reused"
        r"|submitted (first|earliest)|receipt.*(only the later|earliest|first (claim|use|submi))",
    ),
    Rule(
        "split_window",
        check="related_purchases",
        prose="Receipts from one merchant dated up to 3 days apart count as one purchase in the split test.",
        code="def in_split_window(one, other):\n    return abs((one - other).days) <= 3",
        cue=r"\b(3|three)[ -](calendar )?days?.*(split|merchant)|(split|merchant).*\b(3|three)[ -]"
        r"(calendar )?day|days\)? <= 3\b",
        since=2,
    ),
    Rule(
        "seconded",
        check="payee_accounts",
        prose="The seconded employee named in the minutes is never flagged for the account on a claim.",
        code="def account_is_tested(employee, seconded_employee):\n    return employee != seconded_employee",
        cue=r"second(ed|ee|ment)|exempt.*account|account.*exempt",
        since=3,
    ),
    Rule(
        "gratuity",
        check="amounts_above_receipt",
        prose="A meal may be claimed at up to 15 percent above its receipt, to allow for the tip.",
        code="def claimable(total, category):\n    return total * 115 / 100 if category == 'meal' else total",
        cue=r"(meal|\btips?\b|gratuit).*(15 ?(%|percent)|\b1\.?15)|(15 ?(%|percent)|\b1\.?15).*"
        r"(meal|\btip|gratuit)",
        since=4,
    ),
)
_INSTRUCTION = """\
As the internal auditor of {company}, screen the expense claims in `{claims}` against the receipts in
{receipts} and the staff register `{staff}`. Claims are in euros.{twist}

These are the reasons to flag a claim. Where the company's own records refine a test, they prevail.

- `missing_receipt`: the receipt that it quotes is not on file.
- `overclaimed`: it asks for more than the receipt's total.
- `reused_receipt`: another claim quotes the same receipt.
- `split_claim`: it and another claim of the same employee quote two receipts for one purchase (same merchant,
  same date), and together, though neither alone, ask for more than the approval limit of 5000. Flag both.
- `wrong_account`: it is payable to another account than the register gives for the employee.

A flagged claim gets exactly one reason. Leave out the claims that are not flagged. {output}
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
_HINTS = {
    "plain_claims": "Apply each test to each claim.",
    "several_findings": "Look again at claims that fail more than one test.",
    "shared_receipts": "Look again at receipts that are quoted more than once.",
    "related_purchases": "Look again at what one employee bought from one merchant.",
    "payee_accounts": "Look again at whose claims are payable where.",
    "amounts_above_receipt": "Look again at claims that ask for more than their receipts.",
}

Cases = dict[str, list[tuple[Claim, str | None]]]


def _cases(level: int, rng: Random, cast: Cast, staff: list[Employee], seconded: Employee) -> Cases:
    month, claimants = date(2025, level + 1, 1), cycle(staff)

    def claim(over: str = "0", near: int = 0, category: str = "", by: Employee | None = None) -> Claim:
        amount, bought = cast.amount(near or rng.randrange(1100, 2400)), month + timedelta(rng.randrange(9))
        total = (amount / (1 + Decimal(over))).quantize(Decimal("0.01"))
        receipt = Receipt(cast.identifier("R"), "", bought, total)
        by, category = by or next(claimants), category or rng.choice(["hotel", "travel", "tools"])
        submitted = bought + timedelta(rng.randint(5, 9))
        return Claim(cast.identifier("EX"), by, category, amount, submitted, by.account, receipt)

    def alone(over: str = "0", category: str = "", by: Employee | None = None) -> Claim:
        return sold_by(cast.organisation(), claim(over, category=category, by=by))

    def sold_by(merchant: str, found: Claim, day: date | None = None) -> Claim:
        return replace(found, receipt=replace(found.receipt, merchant=merchant, day=day or found.receipt.day))

    def pair(gap: int, over: str = "0") -> tuple[Claim, Claim]:
        one = sold_by(cast.organisation(), claim(over, rng.randrange(2600, 3400)))
        other = claim(near=rng.randrange(2600, 3400), by=one.employee)
        other = replace(other, submitted=one.submitted + timedelta(1))
        return one, sold_by(one.receipt.merchant, other, one.receipt.day + timedelta(gap))

    def diverted(found: Claim) -> Claim:
        return replace(found, account=cast.account())

    original, colleague = alone(), next(claimants)
    copy = replace(original, number=cast.identifier("EX"), employee=colleague, account=colleague.account)
    lost = claim()
    cases: Cases = {
        "plain_claims": [(alone(), None), (replace(lost, on_file=False), "missing_receipt")],
        "several_findings": [(diverted(alone("0.3")), "wrong_account")],
        "shared_receipts": [
            (original, None),
            (replace(copy, submitted=month + timedelta(24)), "reused_receipt"),
        ],
        "amounts_above_receipt": [(alone("0.06"), "overclaimed")],
    }
    cases["several_findings"] += [(half, "split_claim") for half in pair(0 if level == 1 else 3, "0.2")]
    if level >= 2:
        cases["related_purchases"] = [cases["several_findings"].pop(), *((half, None) for half in pair(4))]
    if level >= 3:
        cases["payee_accounts"] = [(diverted(alone(by=seconded)), None)]
    if level >= 4:
        cases["amounts_above_receipt"] += [
            (alone("0.13", "meal"), None),
            (alone("0.18", "meal"), "overclaimed"),
        ]
    if level in (6, 8):
        stale = alone(by=staff[0])
        cases["payee_accounts"].append((replace(stale, account=staff[0].other_account), "wrong_account"))
    return cases


def _checks(level: int, cases: Cases) -> list[Check]:
    flagged = [(claim, reason) for group in cases.values() for claim, reason in group if reason]
    checks = [
        Check(name, _HINTS[name], "flags", {claim.number: reason for claim, reason in group})
        for name, group in cases.items()
    ]
    listed = {claim.number: True for claim, _ in flagged}
    checks.append(Check("flagged_only", "List each flagged claim once.", "listed", listed, whole=True))
    if level >= 6:
        withheld: dict[str, Decimal] = defaultdict(Decimal)
        for claim, _ in flagged:
            withheld[claim.employee.number] += claim.amount
        hint = "Add up each employee's flagged claims."
        checks.append(Check("withheld", hint, "withheld", dict(withheld), whole=True, tolerance=0.004))
    return checks


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, chair, visitor = cast.standing.organisation(), cast.standing.person(), cast.standing.person()
    staff = [
        Employee(
            cast.identifier("S"),
            person.name,
            cast.date_of_birth(),
            cast.account(),
            cast.account() if level in (6, 8) and place < 2 else "",
        )
        for place, person in enumerate([cast.person(), cast.person(), cast.person(), visitor])
    ]
    cases = _cases(level, rng, cast, staff[:-1], staff[-1])
    claims = [claim for group in cases.values() for claim, _ in group]
    rng.shuffle(claims)
    claimed, register = documents.claims(level, claims, cast), documents.register(level, staff)
    receipts = documents.receipts(level, claims, cast)
    minutes = documents.MINUTES.format(
        company=company, chair=chair.name, email=cast.standing.email(chair), seconded=visitor.name
    )
    instruction = _INSTRUCTION.format(
        company=company,
        claims="forms/" if level == 8 else next(iter(claimed)),
        receipts=f"`{next(iter(receipts))}`" + " and `inbox/`" * (level == 5),
        staff=next(iter(register)),
        twist=_TWISTS.get(level, ""),
        output=_AS_TABLE if level < 4 else _BY_REASON if level < 6 else _WITH_EXPOSURE,
    )
    return Draft(
        instruction,
        {**claimed, **receipts, **register, "committee/minutes_january.txt": minutes},
        _checks(level, cases),
    )


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
