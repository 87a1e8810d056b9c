"""Register home insurance claims from mail, call notes and forms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle
from random import Random
from typing import Any

from tasks_manifest.claim_intake import documents
from tasks_manifest.claim_intake.documents import Report
from tasks_manifest.claim_intake.practices import PRACTICES
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import cents, percent

_INSTRUCTION = """\
At the home insurance desk of {company}, which {head} runs, register the claims that arrived
in `inbox/`. {twist}

Write `claims.json`: {shape}

- `policy`: its number, like `POL-123456`. A policy has at most one claim.
- `claimant`: the policyholder's first and last name.
- `loss_date`: the day it happened, as YYYY-MM-DD. Dates with slashes in the files are day/month/year.
- `peril`: `fire`, `theft`, `water` (from any source) or `storm` (wind).
- `amount`: one number in euros for all that was lost, rounded half up to cents. Of a range, take the upper
  figure.
- `queue`: the name of its queue, by default `standard`.
"""
_LIST = "a list, in any order, with one object per claim and these keys."
_BY_QUEUE = (
    "an object with a key for each queue in use. Its value holds `total`, the sum of the\n"
    "queue's amounts, and `claims`, a list in any order with one object per claim and these keys."
)
_CORRECTED = "A later message can correct an earlier one; quoted text says nothing new."
_WITHDRAWN = "Leave out a claim that was withdrawn."
_CASUAL = "Words such as 'yesterday' count from the day of the message."
_TWISTS = {
    2: "Not every call is a claim.",
    3: _CORRECTED,
    5: _CASUAL,
    6: f"{_CORRECTED} {_WITHDRAWN}",
    7: f"{_CORRECTED} {_CASUAL}",
    8: f"{_CORRECTED}\n{_WITHDRAWN} {_CASUAL}",
}
_CHANNELS = {2: ("call",), 4: ("form", "mail"), 6: ("call", "mail"), 8: ("form", "call", "mail")}
_EVENTS = {
    "fire": ("a pan caught fire in the kitchen", "a faulty toaster started a fire"),
    "theft": ("burglars took the laptops", "burglars emptied the garage"),
    "water": ("a burst pipe soaked the floor", "the dishwasher leaked and soaked the hall"),
    "storm": ("a gale tore tiles off the roof", "a gale blew down the fence"),
}
_CASE_EVENTS = {
    "rain": (
        ("water", "rain came through the skylight and soaked the bed"),
        ("water", "heavy rain soaked the attic"),
    ),
    "bicycles": (("theft", "burglars took two bicycles"), ("theft", "burglars rode off on our bicycles")),
    "candles": (
        ("fire", "a candle set the curtains on fire"),
        ("fire", "a candle started a fire on the table"),
    ),
    "holiday_home": (
        ("theft", "burglars emptied the holiday home"),
        ("storm", "a gale unroofed our holiday home"),
    ),
    "frost": (
        ("water", "a frozen pipe soaked the cellar"),
        ("water", "a frozen pipe split and soaked the stairs"),
    ),
}


@dataclass(frozen=True)
class Claim:
    report: Report
    peril: str
    amount: Decimal
    happened: date
    replies: tuple[tuple[int, str], ...] = ()
    """Days after the report, and what was written."""


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, head = planter.standing.organisation(), planter.standing.person()
    groups = _claims(level, rng, planter, brief)
    arrived = [claim for group in groups.values() for claim in group]
    if level in (6, 8):
        dropped = "We found it all at a neighbour's, so I withdraw the claim."
        arrived.append(replace(_claim(level, rng, planter, "theft"), replies=((2, dropped),)))
    rng.shuffle(arrived)
    shape = _BY_QUEUE if level == 8 else _LIST
    return Problem(
        _INSTRUCTION.format(company=company, head=head.name, twist=_TWISTS.get(level, ""), shape=shape),
        _inbox(level, arrived, rng, planter),
        lambda terms: _checks(level, groups, terms),
        [
            Case(rule, claim.report.policy, claim.report.broker or claim.report.holder.name)
            for rule in brief.exercised
            for claim in groups[rule]
        ],
    )


def _claim(
    level: int, rng: Random, planter: Planter, peril: str, event: str = "", lag: int = 0, near: int = 0
) -> Claim:
    holder, happened = planter.person(), date(2025, level + 1, rng.randint(1, 27))
    amount = planter.amount(near or rng.randrange(1100, 9000))
    event, received = event or rng.choice(_EVENTS[peril]), happened + timedelta(lag or rng.randint(1, 3))
    report = Report(
        planter.identifier("POL"), holder, planter.email(holder), happened, received, event, amount
    )
    return Claim(report, peril, amount, happened)


def _claims(level: int, rng: Random, planter: Planter, brief: Brief) -> dict[str, list[Claim]]:
    perils = cycle(rng.sample(list(_EVENTS), len(_EVENTS)))

    def claim(peril: str = "", event: str = "", lag: int = 0, near: int = 0) -> Claim:
        return _claim(level, rng, planter, peril or next(perils), event, lag, near)

    def pair(kinds: tuple[tuple[str, str], ...] = (("", ""), ("", ""))) -> list[Claim]:
        sizes = rng.sample([rng.randrange(1100, 3500), rng.randrange(5500, 9000)], 2)
        return [claim(*kind, near=near) for kind, near in zip(kinds, sizes, strict=True)]

    def told(one: Claim, **details: Any) -> Claim:
        return replace(one, report=replace(one.report, **details))

    costed, dated = claim(), claim(lag=3)
    if level in (3, 6, 7, 8):
        amount, day = planter.amount(int(costed.amount) + 400), dated.happened + timedelta(1)
        fixed = f"The final bill is EUR {amount:,}, not EUR {costed.amount:,}."
        costed = replace(costed, amount=amount, replies=((3, fixed), (35, "Any news? I am still waiting.")))
        moved = f"Sorry, I was a day out. It happened on {day.day} {day:%B %Y}."
        dated = replace(dated, happened=day, replies=((4, moved),))
    makers: dict[str, Callable[[], list[Claim]]] = {
        "plain": lambda: [costed, dated, claim(), told(claim(), broker=planter.organisation())],
        "late_notice": lambda: [claim(lag=lag) for lag in (10, 18, 28, 40, 50)],
        "ranges": lambda: [
            told(one, upper=planter.amount(int(one.amount) + gap))
            for one, gap in zip(pair(), (900, 2300), strict=True)
        ],
        "cash_limit": lambda: [
            told(one, cash=rng.randrange(least, least + 150, 10))
            for one, least in zip(pair((("theft", ""),) * 2), (520, 810), strict=True)
        ],
        "large_loss": lambda: [claim(near=near) for near in range(12_500, 35_000, 5000)],
        "favoured_broker": lambda: [told(one, broker=brief.party("favoured_broker")) for one in pair()],
        "suspect_broker": lambda: [told(one, broker=brief.party("suspect_broker")) for one in pair()],
    }
    return {
        group: pair(_CASE_EVENTS[group]) if group in _CASE_EVENTS else makers[group]()
        for group in ("plain", *brief.exercised)
    }


def _amount(claim: Claim, own: Terms) -> Decimal:
    amount, report = claim.amount, claim.report
    if report.upper:
        amount += (report.upper - amount) * percent(own.get("ranges") or 100)
    amount += min(report.cash, own.get("cash_limit") or report.cash)
    amount *= 1 + percent(own.get("favoured_broker")) - percent(own.get("bicycles"))
    return cents(amount - (own.get("candles") or own.get("suspect_broker") or 0))


def _queue(claim: Claim, own: Terms) -> str:
    if (claim.report.received - claim.happened).days > (own.get("late_notice") or 365):
        return "late"
    if claim.amount > (own.get("large_loss") or claim.amount):
        return "senior"
    return own.get("holiday_home") or "standard"


def _checks(level: int, groups: dict[str, list[Claim]], terms: Terms) -> list[Check]:
    expected: dict[str, Value] = {}
    totals: dict[str, Decimal] = {}
    for group, claims in groups.items():
        own = {group: terms.get(group)}
        for claim in claims:
            amount, queue = _amount(claim, own), _queue(claim, own)
            fields: dict[str, Value] = {
                "claimant": claim.report.holder.name,
                "loss_date": str(claim.happened - timedelta(own.get("frost") or 0)),
                "peril": own.get("rain") or claim.peril,
                "amount": amount,
                "queue": queue,
            }
            expected |= {f"{claim.report.policy} {key}": value for key, value in fields.items()}
            totals[f"{queue} total"] = totals.get(f"{queue} total", 0) + amount
    listed = {claim.report.policy: True for claims in groups.values() for claim in claims}
    checks = [
        Check("claims", "Read each claim's messages again, to the last one.", "claims", expected),
        Check("every_claim_once", "Compare the list with what arrived.", "listed", listed, True),
    ]
    if level == 8:
        checks.append(Check("totals", "Add up each queue again.", "totals", totals, True, 0.005))
    return checks


def _inbox(level: int, claims: list[Claim], rng: Random, planter: Planter) -> dict[str, bytes | str]:
    inbox: dict[str, bytes | str] = {}
    mails, calls, channels = [], [], _CHANNELS.get(level, ("mail",))
    unanswered = [claim.report for claim in claims if not claim.replies]
    for claim in claims:
        report = claim.report
        channel = "mail" if claim.replies else channels[unanswered.index(report) % len(channels)]
        if channel == "mail":
            first = documents.first_mail(report, rng, planter, casual=level in (5, 7, 8))
            mails += [first, *(documents.reply(first, *answer) for answer in claim.replies)]
        elif channel == "call":
            calls.append(documents.call_note(report, planter))
        else:
            inbox[f"inbox/{planter.file_name('form_{}.pdf', report.holder.name)}"] = documents.form(
                report, planter
            )
    if calls:
        query = f"{planter.person().name}, {planter.identifier('POL')}, asks if sheds are covered. No loss."
        inbox["inbox/calls.txt"] = "\n".join([*sorted(calls), f"--- call 2025-{level + 3:02d}-28\n{query}\n"])
    rng.shuffle(mails)
    return {**inbox, **documents.mail_files(mails, planter, as_mbox=level == 7)}


FAMILY = Family.unwritten(
    title="Insurance claim intake",
    purpose="extract insurance claims from mail, call notes and forms into JSON",
    tasks=(
        "first_mails",
        "call_notes",
        "corrections",
        "paper_forms",
        "casual_wording",
        "withdrawals",
        "mailbox_export",
        "every_channel",
    ),
    practices=PRACTICES,
    pose=pose,
)
