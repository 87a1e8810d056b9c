"""Register home insurance claims from mail, call notes and forms."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tasks_manifest.claim_intake import documents
from tasks_manifest.claim_intake.documents import Report
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value

RULES = (
    Rule(
        "late_notice",
        check="timing",
        prose="A claim first reported more than 30 days after the loss goes to the late queue.",
        code="def is_late(reported, loss_date):\n    return (reported - loss_date).days > 30  # late queue",
        cue=r"\b(30|thirty)\b.*\blate\b|\blate\b.*\b(30|thirty)\b|days > 30",
    ),
    Rule(
        "rain",
        check="perils",
        prose="Register damage by rain as storm, not as water.",
        code="def peril(story, usual):\n    return 'storm' if 'rain' in story.split() else usual",
        cue=r"\brain.*storm|storm.*\brain",
    ),
    Rule(
        "ranges",
        check="estimates",
        prose="When the cost is given as a range, register the lower figure.",
        code="def lower_end_of_range(figures):\n    return min(figures)",
        cue=r"(range|between).*(\blow|\bmin|smaller)|(\blow|\bmin|smaller).*range",
        since=2,
    ),
    Rule(
        "broker",
        check="senders",
        prose="Claims that come through the broker named in last month's remarks go to the priority queue.",
        code="def queue(sender, broker, usual):\n    return 'priority' if sender == broker else usual",
        cue=r"(broker|through|\bvia\b|sent by).*priority|priority.*broker",
        since=3,
    ),
    Rule(
        "cash_limit",
        check="thefts",
        prose="Count stolen cash only up to 200 euros.",
        code="def covered_cash(cash):\n    return min(cash, 200)",
        cue=r"cash.*\b200\b|\b200\b.*cash",
        since=5,
    ),
)
_REVIEW = """\
entry,first_try,corrected_to,remark by {reviewer}
1,peril water,peril storm,"Rain is always storm with us. Water means plumbing and appliances."
2,queue standard,queue late,"We first heard of it more than 30 days after the loss. Exactly 30 is in time."
3,amount 2500,amount 2000,"The cost was given as 2000 to 2500. Of a range we take the lower figure."
4,queue standard,queue priority,"As for all that comes through {broker}; other brokers get no favours."
5,amount 3900,amount 3200,"Goods for 3000 and 900 in cash. Stolen cash counts up to 200 euros only."
"""
_INSTRUCTION = """\
At the home insurance desk of {company}, register the claims that arrived in `inbox/`, the way
this desk does it; `archive/` shows how last month went. {twist}

Write `claims.json`: {shape}

- `policy`: its number, like `POL-123456`. A policy has at most one claim.
- `claimant`: the policyholder's first and last name.
- `loss_date`: the day it happened, as YYYY-MM-DD. Dates with slashes in the files are day/month/year.
- `peril`: `fire`, `theft`, `water` or `storm`.
- `amount`: one number in euros for all that was lost, as the desk counts it.
- `queue`: `standard`, unless the desk's practice puts the claim in another.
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
    "fire": ("a pan caught fire in the kitchen", "a candle set the curtains on fire"),
    "theft": ("burglars took the laptops", "burglars emptied the garage"),
    "water": ("a burst pipe soaked the floor", "the dishwasher leaked and soaked the hall"),
    "storm": ("rain came through the skylight and soaked the bed", "water from heavy rain soaked the attic"),
}
_HINTS = {
    "plain_claims": "Read each claim's messages again, to the last one.",
    "timing": "Look again at when we heard of each loss.",
    "perils": "Look again at how this desk names the cause.",
    "estimates": "Look again at costs that are not yet certain.",
    "senders": "Look again at who sent each claim.",
    "thefts": "Look again at what was stolen.",
}


@dataclass(frozen=True)
class Claim:
    report: Report
    peril: str
    amount: Decimal
    happened: date
    queue: str = "standard"
    replies: tuple[tuple[int, str], ...] = ()
    """Days after the report, and what was written."""


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, broker = cast.standing.organisation(), cast.standing.organisation()
    cases = _cases(level, rng, cast, broker)
    claims = [claim for group in cases.values() for claim in group]
    arrived = list(claims)
    if level in (6, 8):
        dropped = "We found it all at a neighbour's, so I withdraw the claim."
        arrived.append(replace(_claim(level, rng, cast, "theft", 5), replies=((2, dropped),)))
    rng.shuffle(arrived)
    review = _REVIEW.format(reviewer=cast.standing.person().name, broker=broker)
    checks = [Check(name, _HINTS[name], "claims", _expected(group)) for name, group in cases.items()]
    listed = {claim.report.policy: True for claim in claims}
    checks.append(Check("every_claim_once", "Compare the list with what arrived.", "listed", listed, True))
    if level == 8:
        totals = {c.queue: sum(o.amount for o in claims if o.queue == c.queue) for c in claims}
        checks.append(Check("totals", "Add up each queue again.", "totals", totals, True, 0.005))
    return Draft(
        _INSTRUCTION.format(
            company=company, twist=_TWISTS.get(level, ""), shape=_BY_QUEUE if level == 8 else _LIST
        ),
        {**_inbox(level, arrived, rng, cast), "archive/last_month_review.csv": review},
        checks,
    )


def _claim(level: int, rng: Random, cast: Cast, peril: str, lag: int) -> Claim:
    holder, happened = cast.person(), date(2025, level + 1, rng.randint(1, 27))
    amount = cast.amount(rng.randrange(1100, 9000))
    event, received = rng.choice(_EVENTS[peril]), happened + timedelta(lag)
    report = Report(cast.identifier("POL"), holder, cast.email(holder), happened, received, event, amount)
    return Claim(report, peril, amount, happened)


def _cases(level: int, rng: Random, cast: Cast, broker: str) -> dict[str, list[Claim]]:
    def claim(peril: str, lag: int = 0) -> Claim:
        return _claim(level, rng, cast, peril, lag or rng.randint(1, 3))

    plain, in_time = claim("water"), claim("fire", 30)
    if level in (3, 6, 7, 8):
        amount, day = cast.amount(int(plain.amount) + 400), in_time.happened + timedelta(1)
        fixed = f"The final bill is EUR {amount:,}, not EUR {plain.amount:,}."
        plain = replace(plain, amount=amount, replies=((3, fixed), (35, "Any news? I am still waiting.")))
        moved = f"Sorry, I was a day out. It happened on {day.day} {day:%B %Y}."
        in_time = replace(in_time, happened=day, replies=((4, moved),))
    cases = {
        "plain_claims": [plain],
        "timing": [in_time, replace(claim("theft", rng.randint(31, 45)), queue="late")],
        "perils": [claim("storm")],
    }
    if level >= 2:
        vague = claim("fire")
        upper = cast.amount(int(vague.amount) + 900)
        cases["estimates"] = [replace(vague, report=replace(vague.report, upper=upper))]
    if level >= 3:
        sent, other = claim("water"), cases["perils"][0]
        cases["senders"] = [replace(sent, report=replace(sent.report, broker=broker), queue="priority")]
        cases["perils"] = [replace(other, report=replace(other.report, broker=cast.organisation()))]
    if level >= 5:
        theft = claim("theft")
        report = replace(theft.report, cash=rng.randrange(300, 950, 50))
        cases["thefts"] = [replace(theft, report=report, amount=theft.amount + 200)]
    return cases


def _expected(group: list[Claim]) -> dict[str, Value]:
    expected: dict[str, Value] = {}
    for claim in group:
        fields: dict[str, Value] = {
            "claimant": claim.report.holder.name,
            "loss_date": str(claim.happened),
            "peril": claim.peril,
            "amount": claim.amount,
            "queue": claim.queue,
        }
        expected |= {f"{claim.report.policy} {key}": value for key, value in fields.items()}
    return expected


def _inbox(level: int, claims: list[Claim], rng: Random, cast: Cast) -> dict[str, bytes | str]:
    inbox: dict[str, bytes | str] = {}
    mails, calls, channels = [], [], _CHANNELS.get(level, ("mail",))
    unanswered = [claim.report for claim in claims if not claim.replies]
    for claim in claims:
        report = claim.report
        channel = "mail" if claim.replies else channels[unanswered.index(report) % len(channels)]
        if channel == "mail":
            first = documents.first_mail(report, rng, cast, casual=level in (5, 7, 8))
            mails += [first, *(documents.reply(first, *answer) for answer in claim.replies)]
        elif channel == "call":
            calls.append(documents.call_note(report, cast))
        else:
            inbox[f"inbox/{cast.file_name('form_{}.pdf', report.holder.name)}"] = documents.form(report, cast)
    if calls:
        query = f"{cast.person().name}, {cast.identifier('POL')}, asks if bicycles are covered. No loss."
        inbox["inbox/calls.txt"] = "\n".join([*sorted(calls), f"--- call 2025-{level + 3:02d}-28\n{query}\n"])
    rng.shuffle(mails)
    return {**inbox, **documents.mail_files(mails, cast, as_mbox=level == 7)}


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
