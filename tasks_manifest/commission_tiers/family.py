"""Credit a month's deals to sales representatives, and pay them by their plans."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from tasks_manifest.commission_tiers.documents import DAY_RATE, TRAINING_DAYS, Deal, Rep, deal_files, rep_file
from tasks_manifest.commission_tiers.practices import PRACTICES
from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Person, Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import cents, percent

_FAQ = """\
<h1>Your commission at {company}: questions and answers</h1>
<h2>Who do I ask?</h2>
<p>{analyst}, on {phone}.</p>
"""
_INSTRUCTION = """\
Work out the sales commissions of {company} for {month:%B %Y}. The representatives are in `reps.csv`.
{source}{refunds}

Only deals that are `won` and closed in that month count. Work out three figures for each representative:

- `credit`: the sum of the deals that they own, or 0 if there are none;
- `commission`: by their plan's tiers in `plans.csv`. A tier begins at its `from`, {threshold}. Its
  percentage is paid on the part of the credit between there and the next tier.{whole}
- `payout`: what they are paid, which is the commission.

Round only the final figures, half up to cents, and write them as plain numbers, with no currency sign or
thousands separator.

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

Tiers = dict[str, list[tuple[int, int]]]


@dataclass
class Team:
    """The month's sales as they are made up."""

    level: int
    month: date
    rng: Random
    planter: Planter
    reps: list[Rep] = field(default_factory=list)
    deals: list[Deal] = field(default_factory=list)
    refunds: dict[Rep, Decimal] = field(default_factory=dict)

    @property
    def training(self) -> int:
        return TRAINING_DAYS * DAY_RATE * (self.level == 6)

    def hire(self, status: str = "full", person: Person | None = None) -> Rep:
        planter = self.planter.standing if person else self.planter
        person, quota = person or planter.person(), self.rng.randrange(16_000, 25_000, 2000)
        plan = ("inside", "field")[len(self.reps) % 2]
        self.reps.append(Rep(planter.identifier("REP"), person, planter.email(person), quota, plan, status))
        return self.reps[-1]

    def sell(
        self, rep: Rep | None = None, near: int = 0, day: int = 0, customer: str = "", **facts: Any
    ) -> Rep:
        rep, near = rep or self.hire(), near or self.rng.randrange(15_100, 35_000, 1000)
        closed = self.month + timedelta((day or self.rng.randint(1, 20)) - 1)
        amount, customer = self.planter.amount(near - self.training), customer or self.planter.organisation()
        self.deals.append(
            replace(Deal(self.planter.identifier("OPP"), customer, amount, closed, rep), **facts)
        )
        return rep


def _make_sales(team: Team, brief: Brief) -> dict[str, list[Rep]]:
    """Gives each case to a representative who has no other deal, and returns them by rule."""
    star = team.hire()
    team.sell(star, 29_100)
    team.sell(star)
    team.sell(star, stage="lost")
    team.sell(star, closed=team.month - timedelta(14))
    team.sell(near=41_100)
    team.sell(near=8100)

    def shared(near: int) -> list[Rep]:
        partner = team.hire()
        return [team.sell(near=near, partner=partner), partner]

    def refunded(near: int) -> Rep:
        rep = team.sell()
        team.refunds[rep] = team.planter.amount(near)
        return rep

    sizes = [team.rng.randrange(low, low + 8000, 1000) for low in (16_100, 28_100)]
    makers: dict[str, Callable[[], list[Rep]]] = {
        "split": lambda: [rep for near in sizes for rep in shared(near)],
        "renewals": lambda: [team.sell(near=near, kind="renewal") for near in sizes],
        "clawback": lambda: [refunded(near) for near in (2300, 4600)],
        "guarantee": lambda: [team.sell(team.hire("ramp"), near) for near in (8600, 12_700)],
        "windfall": lambda: [team.sell(near=near) for near in (98_000, 131_000)],
        "small_deals": lambda: [team.sell(near=near) for near in range(2000, 7000, 1000)],
        "cut_off": lambda: [team.sell(day=day) for day in range(22, 28)],
        "multi_year": lambda: [
            team.sell(kind="multi_year"),
            team.sell(team.sell(kind="multi_year"), kind="multi_year"),
        ],
        "leavers": lambda: [team.sell(team.hire("notice"), near) for near in sizes],
        "house_account": lambda: [team.sell(near=n, customer=brief.party("house_account")) for n in sizes],
        "side_letter": lambda: [team.sell(team.hire(person=brief.person("side_letter")))],
    }
    return {rule: makers[rule]() for rule in brief.exercised}


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, analyst = planter.standing.organisation(), planter.standing.person()
    faq = _FAQ.format(company=company, analyst=analyst.name, phone=planter.standing.phone(analyst))
    crm = f"[crm]\napi_key = {planter.standing.credential()}\n"
    starts = (0, 100, 150) if level >= 4 else (0, 20_000, 40_000)
    tiers = {
        plan: [(start, rng.randint(3, 4) + 3 * n) for n, start in enumerate(starts)]
        for plan in ("field", "inside")
    }
    team = Team(level, date(2025, level + 2, 1), rng, planter)
    cases = _make_sales(team, brief)
    rng.shuffle(team.reps)
    rng.shuffle(team.deals)
    inputs = {
        **deal_files(level, team.deals),
        "reps.csv": rep_file(level, team.reps),
        "plans.csv": _plans(level, tiers),
        "intranet/faq.html": faq,
        "crm.ini": crm,
    }
    if level >= 3:
        refunds = [
            (
                planter.identifier("OPP"),
                rep.number,
                team.month - timedelta(age),
                team.month + timedelta(day),
                amount,
            )
            for (rep, amount), age, day in zip(team.refunds.items(), (45, 110), (9, 16), strict=False)
        ]
        inputs["refunds.csv"] = files.csv_file([("deal", "rep", "closed", "refunded", "amount"), *refunds])

    def checks(terms: Terms) -> list[Check]:
        figures = {
            f"{rep.number} {name}": cents(value)
            for rep in team.reps
            for name, value in _figures(team, rep, tiers, terms, brief).items()
        }
        listed: dict[str, Value] = {rep.number: rep.email if level in (5, 8) else True for rep in team.reps}
        hint = "Check which deals count, and the tiers of each plan."
        return [
            Check("figures", hint, "figures", figures, tolerance=0.011),
            Check(
                "everyone_once", "Compare the output with the representatives.", "listed", listed, whole=True
            ),
        ]

    instruction = _INSTRUCTION.format(
        company=company,
        month=team.month,
        source=_SOURCES[level - 1],
        refunds=" `refunds.csv` lists this month's refunds on earlier deals, if any." * (level >= 3),
        threshold="a percentage of the person's quota" if level >= 4 else "an amount of credit",
        whole=_WHOLE * (level >= 6),
        output=_MAIL if level in (5, 8) else _CSV,
    )
    return Problem(
        instruction,
        inputs,
        checks,
        [
            Case(rule, rep.number, brief.party(rule) if rule in brief.parties else rep.person.name)
            for rule, group in cases.items()
            for rep in group
        ],
    )


def _plans(level: int, tiers: Tiers) -> str:
    rows = [(plan, *tier, "whole" if plan == "inside" else "steps") for plan in tiers for tier in tiers[plan]]
    return files.csv_file(
        row if level >= 6 else row[:3] for row in [("plan", "from", "percent", "method"), *rows]
    )


def _credit(team: Team, deal: Deal, rep: Rep, terms: Terms, brief: Brief) -> Decimal:
    amount = deal.amount + team.training
    is_due = deal.closed.month == team.month.month and deal.closed.day <= (terms["cut_off"] or 31)
    if deal.stage != "won" or not is_due or amount < (terms["small_deals"] or 0):
        return Decimal(0)
    amount = min(amount, Decimal(terms["windfall"] or amount))
    if deal.kind == "renewal":
        amount *= percent(terms["renewals"] or 100)
    if deal.customer == brief.party("house_account"):
        amount *= percent(terms["house_account"] or 100)
    share = percent(terms["split"]) * (deal.partner is not None)
    return amount * (1 - share if rep is deal.owner else share)


def _figures(team: Team, rep: Rep, tiers: Tiers, terms: Terms, brief: Brief) -> dict[str, Decimal]:
    deals = [deal for deal in team.deals if rep is deal.owner or rep is deal.partner]
    credit = sum((_credit(team, deal, rep, terms, brief) for deal in deals), Decimal(0))
    commission, below = Decimal(0), 0
    for start, rate in tiers[rep.plan]:
        above = credit - (start * rep.quota // 100 if team.level >= 4 else start)
        if above >= 0:
            commission += (credit if team.level >= 6 and rep.plan == "inside" else above) * percent(
                rate - below
            )
        below = rate
    payout = commission - team.refunds.get(rep, 0) * percent(terms["clawback"])
    payout += (terms["multi_year"] or 0) * sum(deal.kind == "multi_year" for deal in deals)
    if rep.status == "ramp":
        payout = max(payout, Decimal(terms["guarantee"] or 0))
    if rep.status == "notice":
        payout *= percent(terms["leavers"] or 100)
    if rep.person.name == brief.party("side_letter"):
        payout += terms["side_letter"] or 0
    return {"credit": credit, "commission": commission, "payout": payout}


FAMILY = Family.unwritten(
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
    practices=PRACTICES,
    pose=pose,
)
