"""Plan a production line's hours week by week, with changeovers, holidays, overtime and backlog."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tasks_manifest.capacity_plan import documents
from tasks_manifest.capacity_plan.documents import Order, Product
from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule

RULES = (
    Rule(
        "shared_changeover",
        check="changeovers",
        prose="Orders for the same product in one week share a single changeover.",
        code="def changeover_hours(orders, changeover):\n"
        "    return sum(changeover[product] for product in {order['product'] for order in orders})",
        cue=r"(change.?over|set.?up).*(\bonce\b|per (distinct )?product|same product|for product in)"
        r"|(same product|distinct product|\bone\b|single|share).*(change.?over|set.?up)",
    ),
    Rule(
        "overtime_blocks",
        check="overtime_booked",
        prose="Book overtime in whole blocks of 4 hours, rounding up.",
        code="def booked(hours):\n    blocks = -(-hours // 4)\n    return 4 * blocks",
        cue=r"(block|multiple|increment).*\b(4|four)h?\b|\b(4|four)[ -]?(h\b|hour).*(block|increment)",
    ),
    Rule(
        "bridge_day",
        check="regular_hours",
        prose="When a holiday falls on a Thursday, the plant is closed on the Friday as well.",
        code="def bridge_days(holidays):\n"
        "    return {day + timedelta(1) for day in holidays if day.weekday() == 3}",
        cue=r"thursday.*friday|friday.*thursday|bridge.?day",
        since=2,
    ),
    Rule(
        "inspected_customer",
        check="run_times",
        prose="Orders of the customer who inspects on the line, named in the chat, run 25 percent longer.",
        code="def run_hours(hours, customer, inspecting_customer):\n"
        "    return hours * 1.25 if customer == inspecting_customer else hours",
        cue=r"\b25 ?(%|percent)|\b1\.25|quarter (longer|more)",
        since=3,
    ),
    Rule(
        "rest_week",
        check="busy_stretch",
        prose="After two weeks in a row with overtime, the next week has none.",
        code="def may_book(earlier):\n"
        "    two_weeks_of_overtime = len(earlier) >= 2 and all(earlier[-2:])\n"
        "    return not two_weeks_of_overtime",
        cue=r"(\btwo|\b2\b|three|third).*(weeks?|in a row|consecutive).*overtime"
        r"|overtime.*\b(two|2|three|third)\b.*(weeks?|in a row|consecutive)",
        since=5,
    ),
)
_INSTRUCTION = """\
As the production planner of {company}, plan the six weeks from Monday {start}. The orders
are in `{orders}`, the products in `products.csv`, and the holidays in `{holidays}`.
A line works 16 regular hours a day from Monday to Friday, except on holidays.{twist}

Work out for each week, in hours:
- `load`: the run time and the changeover time of the orders that are due in it (Monday to Sunday);
- `regular`: the regular hours available;
- `overtime`: what is booked to cover the load and the previous week's backlog, where the regular hours do
  not; at most 12;
- `backlog`: the work still undone at the week's end.

A line starts with {carried} hours of backlog, and had no overtime in the week before. Backlog needs no
further changeover. Nothing is made ahead of its week, so spare hours are lost. What the plant has agreed on,
as its files show, comes before this outline.

{output}
"""
_AS_TABLE = """\
Write `plan.csv` with the header `week,load,regular,overtime,backlog` and one row per week. `week` is the date
of its Monday, as YYYY-MM-DD."""
_AS_JSON = """\
Write `plan.json`, an object from each line's name to a list with one object per week. Each has those four
numbers and `week`, the date of its Monday as YYYY-MM-DD."""
_CHANGES = "\nCustomers have since changed some orders, in `inbox/`. Their mail prevails."
_LINES = "\nEach product runs on one of two lines. Plan each line by itself."
_STOPS = "\nThe stops in `maintenance.csv` come off their line's regular hours."
_TWISTS = {
    3: "\nSpeeds are given in minutes per unit.",
    4: "\nCancelled orders are not made.",
    5: _CHANGES,
    6: _LINES,
    7: f"\nA blanket order has several call-offs, each of which is an order of its own.{_STOPS}",
    8: _LINES + _STOPS + _CHANGES,
}
_CARRIED = 6


@dataclass(frozen=True)
class Week:
    line: str
    monday: date
    load: int
    regular: int
    overtime: int
    backlog: int
    orders: tuple[Order, ...]


def _outcomes(level: int, rng: Random) -> list[tuple[int, int, int]]:
    """Each week's load above its regular hours, its overtime, and its backlog."""
    behind, more, last = rng.randint(3, 9), rng.randint(1, 5), rng.randint(1, 3)
    # A third heavy week in a row, which may have no overtime, or else a light one.
    fifth = (more, 0, behind + more) if level >= 5 else (-behind - more, 0, 0)
    return [
        (-rng.randint(1, 5), 0, 0) if level < 4 else (-_CARRIED + last, 4, 0),
        (-rng.randint(1, 9), 0, 0),
        (rng.randint(5, 7), 8, 0),
        (12 + behind, 12, behind),
        fifth,
        (-rng.randint(15, 20), 0, 0),
    ]


def _line(
    level: int, products: list[Product], start: date, customers: list[str], rng: Random, cast: Cast
) -> list[Week]:
    """Built backwards: the week's last order takes the hours that its load has left."""
    inspecting, *others = customers
    regular = [80, 80 if level == 1 else 48, 80, 80, 64, 80 - 7 * (level >= 7)]
    weeks = []
    for i, (excess, overtime, backlog) in enumerate(_outcomes(level, rng)):
        monday, load = start + timedelta(weeks=i), regular[i] + excess
        one, other = rng.sample(products, 2)
        other = one if i == 2 else other
        inspected, hours = level >= 3 and i == 5, rng.choice([12, 16, 20])
        left = load - hours - hours // 4 * inspected - sum(p.changeover for p in {one, other})
        orders = tuple(
            Order(
                cast.identifier("SO"),
                customer,
                product,
                run * product.per_hour,
                monday + timedelta(rng.randrange(5)),
                cast.amount(1000 + run * 120),
            )
            for customer, product, run in [
                (inspecting if inspected else rng.choice(others), one, hours),
                (rng.choice(others), other, left),
            ]
        )
        weeks.append(Week(one.line, monday, load, regular[i], overtime, backlog, orders))
    return weeks


_GROUPS = (
    ("loads", "Add up each week's orders again.", "load", (0, 1, 3, 4)),
    ("changeovers", "Look again at what is made in the same week.", "load", (2,)),
    ("run_times", "Look again at whose orders these are.", "load", (5,)),
    ("regular_hours", "Look again at the days on which the plant works.", "regular", range(6)),
    ("overtime_booked", "Look again at how overtime is booked here.", "overtime", (0, 1, 2, 3, 5)),
    ("busy_stretch", "Look again at what came before this week.", "overtime", (4,)),
    ("backlogs", "Carry undone work from week to week.", "backlog", range(6)),
)


def _checks(lines: list[list[Week]]) -> list[Check]:
    def key(week: Week) -> str:
        return f"{week.line} {week.monday}" if len(lines) > 1 else str(week.monday)

    checks = [
        Check(
            name,
            hint,
            "hours",
            {f"{key(line[i])} {field}": getattr(line[i], field) for line in lines for i in weeks},
            tolerance=0.01,
        )
        for name, hint, field, weeks in _GROUPS
    ]
    listed = {key(week): True for line in lines for week in line}
    return [*checks, Check("every_week_once", "Compare with the weeks asked for.", "listed", listed, True)]


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, inspecting = cast.standing.organisation(), cast.standing.organisation()
    manager, planner = cast.standing.person(), cast.standing.person()
    start = date(2025, 3, 3) + timedelta(weeks=4 * level)
    names = {"press": ("hinge", "bracket", "latch"), "lathe": ("spindle", "bush")}
    ranges = [
        [Product(name, line, rng.choice([12, 15, 20, 30]), rng.randint(2, 5)) for name in names[line]]
        for line in list(names)[: 2 if level in (6, 8) else 1]
    ]
    customers = [inspecting, cast.organisation(), cast.organisation()]
    lines = [_line(level, products, start, customers, rng, cast) for products in ranges]
    booked = [order for line in lines for week in line for order in week.orders]
    rng.shuffle(booked)
    orders, calendar = documents.orders(level, booked, cast), documents.calendar(level, start, ranges)
    chat = documents.CHAT.format(
        manager=manager.name, planner=planner.name, inspecting=inspecting, phone=cast.standing.phone(manager)
    )
    instruction = _INSTRUCTION.format(
        company=company,
        start=start,
        orders=next(iter(orders)),
        holidays=next(iter(calendar)),
        twist=_TWISTS.get(level, ""),
        carried=_CARRIED if level >= 4 else 0,
        output=_AS_JSON if len(lines) > 1 else _AS_TABLE,
    )
    sources = {**orders, **calendar, "products.csv": documents.products(level, ranges)}
    return Draft(instruction, {**sources, "exports/planning_chat.txt": chat}, _checks(lines))


FAMILY = Family(
    title="Production capacity plan",
    purpose="plan production capacity week by week, with its load, overtime and backlog",
    tasks=(
        "six_weeks",
        "shared_calendar",
        "cycle_times",
        "carried_backlog",
        "changed_orders",
        "second_line",
        "blanket_orders",
        "whole_plant",
    ),
    rules=RULES,
    generate=generate,
)
