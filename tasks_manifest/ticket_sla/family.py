"""Work out each help desk ticket's service clock, and the credit owed when it ran over."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from math import ceil
from random import Random

from tasks_manifest.kit import files
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value
from tasks_manifest.ticket_sla.history import STEP, Ticket, after_business_minutes, calendar_file, log_files

RULES = (
    Rule(
        "supplier_waits",
        check="pauses",
        prose="Keep the clock running while a ticket waits on a supplier; only the customer can pause it.",
        code="def clock_runs(status):\n"
        "    return status in ('open', 'reopened', 'waiting_supplier')  # running",
        cue=r"supplier.*(\brun|count|(not|n't|never) (pause|stop))|(running|keeps?|counts?\b).*supplier"
        r"|only.*customer.*(pause|stop)",
    ),
    Rule(
        "round_the_clock",
        check="urgent_tickets",
        prose="Count P1 tickets around the clock, not only in business hours.",
        code="def around_the_clock(priority):\n    return priority == 'P1'  # 24/7",
        cue=r"\bP1\b.*(round.the.clock|24.?7|calendar|wall.?clock|all hours|nights)"
        r"|(round.the.clock|24.?7|wall.?clock).*\bP1\b",
    ),
    Rule(
        "reopening",
        check="second_rounds",
        prose="Ignore a reopening, and all after it, that comes more than 48 hours after the resolution.",
        code="def reopening_counts(resolved, reopened):\n"
        "    return (reopened - resolved).total_seconds() <= 48 * 3600",
        cue=r"re-?open.*(\b48|(two|2) days)|(\b48|(two|2) days).*re-?open",
        since=2,
    ),
    Rule(
        "key_account",
        check="special_customers",
        prose="Double the credits of the key account that the agreement's footnotes name.",
        code="def credit_for(customer, key_account, credit):\n"
        "    return 2 * credit if customer == key_account else credit  # double",
        cue=r"(double|twice|\b2x).*credit|credit.*(double|twice|\b2x)",
        since=3,
    ),
    Rule(
        "grace",
        check="near_misses",
        prose="An overrun of 15 minutes or less is within the grace period and earns no credit.",
        code="def chargeable(overrun):\n    return overrun if overrun > 15 else 0  # grace",
        cue=r"(grace|overrun|no credit).*\b15\b|\b15.?min.*(grace|credit|over|forgiv)",
        since=5,
    ),
)
_AGREEMENT = """\
# Service agreement of {company}

Service manager: {manager}, {email}, {phone}

We resolve a ticket within its target: 240 minutes for P1 [1], 480 for P2 and 960 for P3. Its clock stops
while the ticket is waiting [2] or resolved, and goes on from where it stood when the ticket is open again or
reopened [3]. For each started hour over the target [4] we credit 1% of the customer's monthly fee [5].

---
[1] A P1 clock counts every minute, including nights, weekends and holidays.
[2] On the customer, that is. Our suppliers are our own problem, and the clock runs on while we wait for them.
[3] Within 48 elapsed hours of its resolution. A later reopening and all that follows it are ignored.
[4] An overrun of 15 minutes or less earns nothing. A longer one counts in full.
[5] {favoured} negotiated double credits: 2% per started hour.
"""
_INSTRUCTION = """\
{company} runs a help desk. From the status changes in `{log}`, work out the minutes on
each ticket's clock and the credit that it earns, under the terms in `agreement.md`. Fees are in
`customers.csv`. Round each ticket's credit half up to cents; it is 0 if none is due.

Unless the terms say otherwise, a clock counts only business hours: Monday to Friday, 09:00 to 17:00,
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
_HINTS = {
    "plain_tickets": "Count the business hours again.",
    "pauses": "Look again at what each ticket was waiting for.",
    "urgent_tickets": "Look again at the most urgent tickets.",
    "second_rounds": "Look again at tickets that were resolved more than once.",
    "special_customers": "One customer's terms differ from the rest.",
    "near_misses": "Look again at tickets that only just missed their target.",
}
_TARGETS = {"P1": 240, "P2": 480, "P3": 960}


@dataclass(frozen=True)
class Desk:
    rng: Random
    cast: Cast
    monday: date
    holidays: list[date]
    offsets: dict[str, int]
    """Hours ahead of UTC, by customer. The last customer is the favoured one."""
    cases: dict[str, list[Ticket]] = field(default_factory=dict)

    def add(self, case: str, priority: str, minutes: int, *steps: tuple[int, str], day: int = 0) -> None:
        """A step is a wait and the next status. Waits are business minutes, or if negative, elapsed ones."""
        *others, favoured = self.offsets
        customer = favoured if case == "special_customers" else self.rng.choice(others)
        zone = timezone(timedelta(hours=self.offsets[customer]))
        moment = datetime.combine(self.monday + timedelta(day), datetime.min.time(), zone)
        moment += timedelta(hours=14, minutes=self.rng.randrange(0, 150, STEP))
        events = [(moment, "open")]
        for wait, status in steps:
            if wait > 0:
                moment = after_business_minutes(moment, wait, self.holidays)
            else:
                moment -= timedelta(minutes=wait)
            events.append((moment, status))
        key, requester = self.cast.identifier("TCK"), self.cast.person().name
        self.cases.setdefault(case, []).append(Ticket(key, customer, requester, priority, events, minutes))


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, favoured = cast.standing.organisation(), cast.standing.organisation()
    manager, monday = cast.standing.person(), date(2025, 1, 6) + timedelta(weeks=4 * level)
    names = [cast.organisation(), cast.organisation(), favoured]
    offsets = dict(zip(names, rng.sample([-6, -3, 4, 8], 3) if level == 7 else [1, 1, 1], strict=True))
    desk = Desk(rng, cast, monday, [monday + timedelta(1)] if level in (4, 7, 8) else [], offsets)
    _open_tickets(level, desk)
    tickets = [ticket for group in desk.cases.values() for ticket in group]
    rng.shuffle(tickets)
    fees = {name: cast.amount(rng.randrange(2000, 9000)) for name in names}
    credits = {t.id: _credit(t, fees[t.customer] * (2 if t.customer == favoured else 1)) for t in tickets}
    email, log = cast.standing.email(manager), log_files(level, tickets)
    customers = [
        {"customer": name, "monthly_fee": fee, "account": cast.account()}
        | ({"utc_offset": offsets[name]} if level == 7 else {})
        for name, fee in fees.items()
    ]
    agreement = _AGREEMENT.format(
        company=company, manager=manager.name, email=email, phone=cast.phone(manager), favoured=favoured
    )
    return Draft(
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
        _checks(level, desk.cases, credits, email),
    )


def _open_tickets(level: int, desk: Desk) -> None:
    def some(low: int, high: int) -> int:
        return desk.rng.randrange(low, high, STEP)

    quick, slow, urgent, first, rest = some(200, 450), some(990, 1300), some(300, 600), some(60, 200), 450
    desk.add("plain_tickets", "P2", quick, (quick, "resolved"))
    desk.add("plain_tickets", "P3", slow, (slow, "resolved"), day=3)
    desk.add("urgent_tickets", "P1", urgent, (-urgent, "resolved"), day=4)
    for party, counted in (("customer", 0), ("supplier", 120)):
        steps = (first, f"waiting_{party}"), (120, "open"), (rest, "resolved")
        desk.add("pauses", "P2", first + counted + rest, *steps)
    if level >= 2:
        for hours, counted in ((desk.rng.randint(20, 47), rest), (desk.rng.randint(49, 70), 0)):
            steps = (first, "resolved"), (-60 * hours, "reopened"), (rest, "resolved")
            desk.add("second_rounds", "P2", first + counted, *steps)
    if level >= 3:
        desk.add("special_customers", "P2", slow - 400, (slow - 400, "resolved"), day=2)
    if level >= 5:
        for minutes in (495, 500):
            desk.add("near_misses", "P2", minutes, (minutes, "resolved"), day=3)
    if level in (6, 8):
        # Never resolved: the rest of its Thursday counts, all of Friday, and Monday until the cut-off.
        desk.add("plain_tickets", "P3", 0, day=10)
        ticket = desk.cases["plain_tickets"].pop()
        opened = ticket.events[0][0]
        minutes = 17 * 60 - (opened.hour * 60 + opened.minute) + (8 + 3) * 60
        desk.cases["plain_tickets"].append(replace(ticket, minutes=minutes))


def _credit(ticket: Ticket, fee: Decimal) -> Decimal:
    overrun = ticket.minutes - _TARGETS[ticket.priority]
    hours = ceil(overrun / 60) if overrun > 15 else 0
    return (fee * hours / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _checks(level: int, cases: dict[str, list[Ticket]], credits: dict[str, Decimal], to: str) -> list[Check]:
    checks = []
    for name, group in cases.items():
        expected: dict[str, Value] = {f"{ticket.id} minutes": ticket.minutes for ticket in group}
        expected |= {f"{ticket.id} credit": credits[ticket.id] for ticket in group}
        checks.append(Check(name, _HINTS[name], "tickets", expected))
    listed = dict.fromkeys(credits, True)
    checks.append(Check("every_ticket_once", "Compare the list with the log.", "listed", listed, whole=True))
    if level in _OUTPUTS:
        form: dict[str, Value] = {"to": to} if level == 5 else {"pages": 1}
        form |= {"heading": True, "total": sum(credits.values())}
        checks.append(Check("notice", "Look again at the notice's form and its total.", "notice", form))
    return checks


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
