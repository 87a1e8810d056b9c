"""Credit a month's deals to sales representatives, and pay them by their plans."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from tasks_manifest.commission_tiers.documents import DAY_RATE, TRAINING_DAYS, Deal, Rep, deal_files, rep_file
from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "split",
        check="shared_deals",
        prose="On a deal with a partner, credit 70 percent to the owner and 30 percent to the partner.",
        code="def split_credit(credit):\n    return {'owner': credit * 0.7, 'partner': credit * 0.3}",
        cue=r"(\b70\b|\b0\.7).*(\b30\b|\b0\.3)|partner.*(\b30 ?(%|percent)|\b0\.3)"
        r"|\b30 ?(%|percent).*partner",
    ),
    Rule(
        "renewals",
        check="deal_types",
        prose="Credit a renewal at half of its amount.",
        code="def credited(amount, kind):\n    return amount * 0.5 if kind == 'renewal' else amount",
        cue=r"renewal.*(half|\b50 ?(%|percent)|\b0\.5|/ ?2)|(half|\b50 ?(%|percent)|\b0\.5).*renewal",
    ),
    Rule(
        "house_account",
        check="special_customers",
        prose="Give no credit for deals with the house account that the plan's FAQ names.",
        code="def earns_credit(customer, house_account):\n    return customer != house_account",
        cue=r"house.account|(no|zero) (credit|commission).*(customer|deals with)",
        since=2,
    ),
    Rule(
        "clawback",
        check="refunded_deals",
        prose="Claw back 6 percent of a refund made within 90 days of closing, and nothing of a later one.",
        code="def clawback(refund, days_since_closing):\n"
        "    return refund * 0.06 if days_since_closing <= 90 else 0",
        cue=r"(claw|refund).*\b90\b|\b90\b.*(claw|refund)",
        since=3,
    ),
    Rule(
        "guarantee",
        check="new_starters",
        prose="Pay a representative who is still on ramp at least the guaranteed 1,500.",
        code="def guaranteed(payout, status):\n    return max(payout, 1500) if status == 'ramp' else payout",
        cue=r"(ramp|guarant|at least|minimum|floor).*\b1[,_]?500\b|\b1[,_]?500\b.*(ramp|guarant)",
        since=5,
    ),
)
_FAQ = """\
<h1>Your commission at {company}: questions and answers</h1>
<h2>Who do I ask?</h2>
<p>{analyst}, on {phone}.</p>
<h2>A colleague helped me. Who gets the deal?</h2>
<p>Where a deal names a partner, the owner gets 70% of its credit and the partner 30%.</p>
<h2>Why is my credit less than I sold?</h2>
<p>A renewal is credited at half its amount. And {house} is a house account: its deals earn no credit.</p>
<h2>My customer got money back. Do I lose anything?</h2>
<p>If the refund came within 90 days of closing, 6% of the refunded amount comes off your payout.
Your credit and commission stay as they are. A later refund costs you nothing.</p>
<h2>I am new. What if I sell little?</h2>
<p>While your status is "ramp", your payout is never less than 1,500.</p>
"""
_INSTRUCTION = """\
Work out the sales commissions of {company} for {month:%B %Y}. The representatives are in `reps.csv`.
{source}{refunds}

Only deals that are `won` and closed in that month count. Work out three figures for each representative:

- `credit`: normally, the sum of the deals that they own;
- `commission`: by their plan's tiers in `plans.csv`. A tier begins at its `from`, {threshold}. Its
  percentage is paid on the part of the credit between there and the next tier.{whole}
- `payout`: normally, the commission.

What the sales team has been told about its plan goes before these defaults. Round only the final figures, to
cents, and write them as plain numbers, with no currency sign or thousands separator.

{output}
"""
_HISTORY = "`history.csv` holds versions of the deals; only each deal's highest version is true."
_SOURCES = (
    "The deals are in `deals.csv`.",
    "The deals are in `deals.json`, which knows representatives by e-mail address.",
    "The deals are in `deals.csv`, which knows representatives by name.",
    "The deals are in `deals.xml`.",
    "The deals are in `deals.csv`.",
    "The deals are in `deals.csv`; a deal's amount is the sum of its lines in `deal_lines.csv`.",
    f"{_HISTORY} It knows representatives by e-mail address.",
    _HISTORY,
)
_WHOLE = "\n  Where `method` is `whole`, the highest tier reached is paid on all of the credit instead."
_CSV = (
    "Write `commissions.csv` with the header `rep,credit,commission,payout`, a row per `rep`, in any order."
)
_MAIL = """\
Write each representative a statement as a plain-text e-mail file, `statements/<rep>.eml`, where `<rep>` is
their number. Its `To` header holds their address, and its body has the lines `Credit: <number>`,
`Commission: <number>` and `Payout: <number>`. The rest of the wording is yours. Send nothing."""
_HINTS = {
    "plain_plans": "Check which deals count, and the tiers of each plan.",
    "shared_deals": "Look again at deals that name two people.",
    "deal_types": "Not all types of deal are alike.",
    "special_customers": "Not all customers are alike.",
    "refunded_deals": "Look again at money that went back to customers.",
    "new_starters": "Look again at each representative's status.",
}

Tiers = dict[str, list[tuple[int, int]]]


@dataclass
class Team:
    """The month's sales as they are made up, with the credit that each truly earns."""

    level: int
    month: date
    rng: Random
    cast: Cast
    cases: dict[str, list[Rep]] = field(default_factory=lambda: defaultdict(list))
    deals: list[Deal] = field(default_factory=list)
    credit: dict[Rep, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    def hire(self, case: str, plan: str = "field", status: str = "full") -> Rep:
        person, quota = self.cast.person(), self.rng.randrange(16_000, 25_000, 2000)
        rep = Rep(self.cast.identifier("REP"), person, self.cast.email(person), quota, plan, status)
        self.cases[case].append(rep)
        return rep

    def sell(self, rep: Rep, share: str = "1", low: int = 26_000, **facts: object) -> Decimal:
        # Amounts stay clear of round thousands, so that all clients reach the same tier.
        amount = self.cast.amount(self.rng.randrange(low, low + 9000, 1000) + self.rng.randrange(100, 200))
        closed = self.month + timedelta(self.rng.randrange(27))
        customer = str(facts.pop("customer", "")) or self.cast.organisation()
        deal = Deal(self.cast.identifier("OPP"), customer, amount, closed, rep)
        self.deals.append(replace(deal, **facts))  # type: ignore[arg-type]
        amount += TRAINING_DAYS * DAY_RATE * (self.level == 6)
        self.credit[rep] += amount * Decimal(share)
        return amount


def _make_sales(team: Team, house: str) -> None:
    star = team.hire("plain_plans", "inside")
    team.sell(star)
    team.sell(star, low=15_000)
    team.sell(star, "0", stage="lost")
    team.sell(star, "0", closed=team.month - timedelta(1))
    owner, partner = team.hire("shared_deals"), team.hire("shared_deals", "inside")
    team.credit[partner] += team.sell(owner, "0.7", partner=partner) * Decimal("0.3")
    team.sell(team.hire("deal_types"), "0.5", kind="renewal")
    if team.level >= 2:
        team.sell(team.hire("special_customers"), "0", customer=house)
    if team.level >= 3:
        team.sell(team.hire("refunded_deals"))
    if team.level >= 5:
        team.sell(team.hire("new_starters", status="ramp"), low=2000)


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    standing = cast.standing
    company, house, analyst = standing.organisation(), standing.organisation(), standing.person()
    phone = standing.phone(analyst)
    team = Team(level, date(2025, level + 2, 1), rng, cast)
    _make_sales(team, house)
    starts = (0, 100, 150) if level >= 4 else (0, 20_000, 40_000)
    tiers = {
        plan: [(start, rng.randint(3, 4) + 3 * n) for n, start in enumerate(starts)]
        for plan in ("field", "inside")
    }
    reps = [rep for group in team.cases.values() for rep in group]
    rng.shuffle(reps)
    rng.shuffle(team.deals)
    inputs = {
        **deal_files(level, team.deals, cast),
        "reps.csv": rep_file(level, reps),
        "plans.csv": _plans(level, tiers),
        "intranet/faq.html": _FAQ.format(company=company, house=house, analyst=analyst.name, phone=phone),
    }
    clawed = {}
    if level >= 3:
        [rep] = team.cases["refunded_deals"]
        early, late, day = (
            cast.amount(rng.randrange(2000, 5000)),
            cast.amount(6000),
            team.month + timedelta(9),
        )
        refunds = [
            (cast.identifier("OPP"), rep.number, day - timedelta(age), day, amount)
            for age, amount in ((rng.randint(95, 140), late), (rng.randint(50, 88), early))
        ]
        inputs["refunds.csv"] = files.csv_file([("deal", "rep", "closed", "refunded", "amount"), *refunds])
        clawed[rep] = early * 6 / 100
    checks = [
        Check(name, _HINTS[name], "figures", _figures(team, group, tiers, clawed), tolerance=0.011)
        for name, group in team.cases.items()
    ]
    listed: dict[str, Value] = {rep.number: rep.email if level in (5, 8) else True for rep in reps}
    checks.append(
        Check("everyone_once", "Compare the output with the representatives.", "listed", listed, whole=True)
    )
    instruction = _INSTRUCTION.format(
        company=company,
        month=team.month,
        source=_SOURCES[level - 1],
        refunds=" `refunds.csv` lists this month's refunds on earlier deals." * (level >= 3),
        threshold="a percentage of the person's quota" if level >= 4 else "an amount of credit",
        whole=_WHOLE * (level >= 6),
        output=_MAIL if level in (5, 8) else _CSV,
    )
    return Draft(instruction, inputs, checks)


def _plans(level: int, tiers: Tiers) -> str:
    rows = [(plan, *tier, "whole" if plan == "inside" else "steps") for plan in tiers for tier in tiers[plan]]
    return files.csv_file(
        row if level >= 6 else row[:3] for row in [("plan", "from", "percent", "method"), *rows]
    )


def _figures(team: Team, group: list[Rep], tiers: Tiers, clawed: dict[Rep, Decimal]) -> dict[str, Decimal]:
    expected = {}
    for rep in group:
        credit, commission, below = team.credit[rep], Decimal(0), 0
        for start, percent in tiers[rep.plan]:
            above = credit - (start * rep.quota // 100 if team.level >= 4 else start)
            if above > 0:
                commission += (
                    (credit if team.level >= 6 and rep.plan == "inside" else above) * (percent - below) / 100
                )
            below = percent
        payout = Decimal(1500) if rep.status == "ramp" else commission - clawed.get(rep, 0)
        for name, value in {"credit": credit, "commission": commission, "payout": payout}.items():
            expected[f"{rep.number} {name}"] = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return expected


FAMILY = Family(
    title="Tiered sales commissions",
    purpose="credit deals to sales representatives and work out their commissions under tiered plans",
    tasks=(
        "monthly_deals",
        "crm_export",
        "names_and_refunds",
        "quota_tiers",
        "mailed_statements",
        "deal_lines",
        "version_history",
        "statements_from_history",
    ),
    rules=RULES,
    generate=generate,
)
