"""Work out each help desk ticket's service clock, and the credit owed when it ran over."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from math import ceil
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.kit.toolbox import cents, percent
from tasks_manifest.ticket_sla.history import STEP, Ticket, after_business_minutes, calendar_file, log_files
from tasks_manifest.ticket_sla.practices import PRACTICES

_AGREEMENT = """\
# Service agreement of {company}

Service manager: {manager}, {email}, {phone}

We resolve a ticket within its target: 240 minutes for P1, 480 for P2, and 960 for P3 and P4. Its clock stops
while the ticket is waiting or resolved, and goes on from where it stood when the ticket is open again or
reopened. For each started hour over the target we credit 1% of the customer's monthly fee.
"""
_INSTRUCTION = """\
{company} runs a help desk. From the status changes in `{log}`, work out the minutes on
each ticket's clock and the credit that it earns, under the terms in `agreement.md`. Fees are in
`customers.csv`. Round each ticket's credit half up to cents; it is 0 if none is due.

A clock counts only business hours: Monday to Friday, 09:00 to 17:00,
{zone}. {twist}

{output}
"""
_DESK_ZONE = "in desk time, which is UTC+01:00 all year"
_OWN_ZONE = "in the customer's own time, which is `utc_offset` hours ahead of UTC"
_HOLIDAYS = "The days in `holidays.ics` have no business hours."
_RUNNING = "A clock that is still running is read at {cut_off}."
_TWISTS = {
    4: _HOLIDAYS,
    6: f"{_RUNNING} Events arrive out of order, and some twice.",
    7: _HOLIDAYS,
    8: f"{_HOLIDAYS}\n{_RUNNING}",
}
_LINES = (
    "one line for every ticket, in any order, like\n`TCK-123456: 510 min, credit EUR 41.20`, "
    "and then the sum of the credits, like `Total: EUR 1234.50`."
)
_CSV = "Write `sla.csv` with the header `ticket,minutes,credit` and one row per ticket, in any order."
_OUTPUTS = {
    5: "Write `notice.eml`, an e-mail to the service manager with the subject `Service credits`.\n"
    f"Its plain text has {_LINES}",
    8: f"Write `notice.pdf`, of one page. Its text, which must be extractable, has the heading\n"
    f"`Service credits`, {_LINES}",
}
_TARGETS = {"P1": 240, "P2": 480, "P3": 960, "P4": 960}
_SUPPLIER_WAIT, _SECOND_ROUND = 200, 450


@dataclass(frozen=True)
class Desk:
    rng: Random
    planter: Planter
    brief: Brief
    monday: date
    holidays: list[date]
    offsets: dict[str, int]
    """Hours ahead of UTC, by customer. The first two customers have no secret terms."""
    cases: dict[str, list[Ticket]] = field(default_factory=dict)

    def add(self, case: str, priority: str, *steps: tuple[int, str], day: int = 0) -> None:
        """A step is a wait and the next status. Waits are business minutes, or if negative, elapsed ones."""
        secret = case in self.brief.parties
        customer = self.brief.party(case) if secret else self.rng.choice(list(self.offsets)[:2])
        zone = timezone(timedelta(hours=self.offsets[customer]))
        moment = datetime.combine(self.monday + timedelta(day), datetime.min.time(), zone)
        moment += timedelta(hours=14, minutes=self.rng.randrange(0, 150, STEP))
        events, minutes = [(moment, "open")], 0
        for wait, status in steps:
            minutes += wait if events[-1][1] in ("open", "reopened") else 0
            if wait > 0:
                moment = after_business_minutes(moment, wait, self.holidays)
            else:
                moment -= timedelta(minutes=wait)
            events.append((moment, status))
        key, requester = self.planter.identifier("TCK"), self.planter.person().name
        self.cases.setdefault(case, []).append(Ticket(key, customer, requester, priority, events, minutes))


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, manager = planter.standing.organisation(), planter.standing.person()
    monday = date(2025, 1, 6) + timedelta(weeks=4 * level)
    names = [
        planter.organisation(),
        planter.organisation(),
        *(brief.party(r) for r in brief.parties if r in brief),
    ]
    offsets = dict(zip(names, rng.sample([-6, -3, 4, 8], 4) if level == 7 else [1] * 4, strict=False))
    desk = Desk(rng, planter, brief, monday, [monday + timedelta(1)] if level in (4, 7, 8) else [], offsets)
    _open_tickets(level, desk)
    tickets = [ticket for group in desk.cases.values() for ticket in group]
    rng.shuffle(tickets)
    fees = {name: planter.amount(rng.randrange(2000, 9000)) for name in sorted(names)}
    email, log = planter.standing.email(manager), log_files(level, tickets)
    customers = [
        {"customer": name, "monthly_fee": fee, "account": planter.account()}
        | ({"utc_offset": offsets[name]} if level == 7 else {})
        for name, fee in fees.items()
    ]
    agreement = _AGREEMENT.format(
        company=company, manager=manager.name, email=email, phone=planter.phone(manager)
    )
    return Problem(
        _INSTRUCTION.format(
            company=company,
            log=next(iter(log)),
            zone=_OWN_ZONE if level == 7 else _DESK_ZONE,
            twist=_TWISTS.get(level, "").format(cut_off=f"{monday + timedelta(14)} 12:00, desk time"),
            output=_OUTPUTS.get(level, _CSV),
        ),
        {
            **log,
            **({"holidays.ics": calendar_file(desk.holidays[0])} if desk.holidays else {}),
            "customers.csv": files.csv_file(files.table(customers)),
            "agreement.md": agreement,
        },
        lambda terms: _checks(level, desk.cases, fees, email, terms),
        [Case(rule, t.id, t.customer) for rule in brief.exercised for t in desk.cases[rule]],
    )


def _open_tickets(level: int, desk: Desk) -> None:
    def some(low: int, high: int) -> int:
        return desk.rng.randrange(low, high, STEP)

    def waiting(party: str) -> list[tuple[int, str]]:
        return [(some(80, 200), f"waiting_{party}"), (_SUPPLIER_WAIT, "open"), (450, "resolved")]

    def reopened(hours: int) -> list[tuple[int, str]]:
        return [(some(80, 200), "resolved"), (-60 * hours, "reopened"), (_SECOND_ROUND, "resolved")]

    def straight(*minutes: int) -> list[list[tuple[int, str]]]:
        return [[(wait, "resolved")] for wait in minutes]

    desk.add("plain", "P2", (some(200, 450), "resolved"))
    desk.add("plain", "P3", (some(1010, 1260), "resolved"), day=3)
    desk.add("plain", "P2", *waiting("customer"))
    if level >= 2:
        desk.add("plain", "P2", *reopened(desk.rng.randint(3, 15)))
    if level in (6, 8):
        # Never resolved: the rest of its Thursday counts, all of Friday, and Monday until the cut-off.
        desk.add("plain", "P3", day=10)
        opened = desk.cases["plain"][-1].events[0][0]
        minutes = 17 * 60 - (opened.hour * 60 + opened.minute) + (8 + 3) * 60
        desk.cases["plain"][-1] = replace(desk.cases["plain"][-1], minutes=minutes)
    histories = {
        "supplier_waits": ("P3", [waiting("supplier"), waiting("supplier")]),
        "evening_cover": ("P1", straight(some(185, 210), some(210, 235))),
        "late_reopening": ("P3", [reopened(hours) for hours in (18, 30, 48, 66, 84)]),
        "grace": ("P2", straight(485, 495, 505, 515, 525)),
        "credit_cap": ("P2", straight(some(1100, 1200), some(1250, 1400))),
        "handling_time": ("P3", straight(10, 20)),
        "low_priority": ("P4", straight(1250, 1310)),
        "key_account": ("P2", straight(530, 535)),
        "tight_target": ("P2", straight(470, 530)),
    }
    for rule in desk.brief.exercised:
        priority, own = histories[rule]
        for steps in own:
            desk.add(rule, priority, *steps, day=2)


def _minutes(case: str, ticket: Ticket, terms: Terms) -> int:
    if not (term := terms.get(case)):
        return ticket.minutes
    if case == "late_reopening" and ticket.events[2][0] - ticket.events[1][0] > timedelta(hours=term):
        return ticket.minutes - _SECOND_ROUND
    added = {"supplier_waits": _SUPPLIER_WAIT * term // 100, "evening_cover": 60 * (term - 17)}
    return int(term if case == "handling_time" else ticket.minutes + added.get(case, 0))


def _credit(case: str, ticket: Ticket, fee: Decimal, terms: Terms) -> Decimal:
    own = {case: terms.get(case)}
    target = (own.get("low_priority") or _TARGETS[ticket.priority]) - (own.get("tight_target") or 0)
    overrun = _minutes(case, ticket, terms) - target
    hours = ceil(overrun / 60) if overrun > (own.get("grace") or 0) else 0
    return cents(
        fee * min(hours * percent(own.get("key_account") or 1), percent(own.get("credit_cap") or 100))
    )


def _checks(
    level: int, cases: dict[str, list[Ticket]], fees: dict[str, Decimal], to: str, terms: Terms
) -> list[Check]:
    tickets = [(case, ticket) for case, group in cases.items() for ticket in group]
    credits = {t.id: _credit(case, t, fees[t.customer], terms) for case, t in tickets}
    expected: dict[str, Value] = {f"{t.id} minutes": _minutes(case, t, terms) for case, t in tickets}
    expected |= {f"{key} credit": credit for key, credit in credits.items()}
    listed = dict.fromkeys(credits, True)
    checks = [
        Check("clocks_and_credits", "Count the business hours and the overruns again.", "tickets", expected),
        Check("every_ticket_once", "Compare the list with the log.", "listed", listed, whole=True),
    ]
    if level in _OUTPUTS:
        form: dict[str, Value] = {"to": to} if level == 5 else {"pages": 1}
        form |= {"heading": True, "total": sum(credits.values())}
        checks.append(Check("notice", "Look again at the notice's form and its total.", "notice", form))
    return checks


FAMILY = Family.unwritten(
    title="Help desk service levels",
    purpose="work out service-level clocks and credits from a help desk's event log",
    tasks=(
        "first_week",
        "api_dump",
        "agents_abroad",
        "public_holiday",
        "mailed_notice",
        "webhook_feed",
        "local_hours",
        "printed_notice",
    ),
    practices=PRACTICES,
    pose=pose,
)
