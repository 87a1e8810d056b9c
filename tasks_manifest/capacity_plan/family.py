"""Plan a production line's hours week by week, with changeovers, holidays, overtime and backlog."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from math import ceil
from random import Random

from tasks_manifest.capacity_plan import documents
from tasks_manifest.capacity_plan.documents import Order, Product
from tasks_manifest.capacity_plan.practices import PRACTICES
from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem

_INSTRUCTION = """\
As the production planner of {company}, plan the six weeks from Monday {start}. The orders
are in `{orders}`, the products in `products.csv`, and the holidays in `{holidays}`.
A line works 16 regular hours a day from Monday to Friday, and none on any of those holidays.{twist}

Work out for each week, in hours:
- `load`: the run time and the changeover time of the orders that are due in it (Monday to Sunday). Every
  order, of whatever kind, runs at its product's speed and has a full changeover of its own;
- `regular`: the regular hours available;
- `overtime`: as much of the load and the previous week's backlog as the regular hours do not cover, but
  at most 12;
- `backlog`: the work still undone at the week's end, which is never below 0.

A line starts with {carried} hours of backlog. Backlog needs no further changeover. Nothing is made ahead of
its week, so spare hours are lost. Write plain numbers, exact to two decimals.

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
_STOPPED = {3: 4, 5: 3}
"""Hours of maintenance, by the week on whose Monday they fall."""
_HOLIDAYS = {
    "bridge_day": ((3, "Harvest festival"), (3, "Charter day")),
    "training_day": ((1, "Training day"), (2, "Training day")),
}
"""The weekday and name of each case."""


@dataclass
class Week:
    """One line's week. Unless it is meant to be busy, it has hours to spare under any terms."""

    line: str
    monday: date
    stopped: int
    holiday: tuple[int, str] | None
    orders: list[Order] = field(default_factory=list)

    @property
    def open_hours(self) -> int:
        return 80 - self.stopped - 16 * bool(self.holiday and self.holiday[0] < 5)

    def regular(self, terms: Terms) -> float:
        weekday, name = self.holiday or (None, "")
        short_friday = 16 - (terms["bridge_day"] or 16) if weekday == 3 else 0
        return (
            self.open_hours - short_friday + ((terms["training_day"] or 0) if name == "Training day" else 0)
        )

    def load(self, terms: Terms, brief: Brief) -> float:
        total = 0.0
        for number, order in enumerate(self.orders):
            run = max(order.quantity / order.product.per_hour, terms["shortest_run"] or 0)
            repeated = any(earlier.product == order.product for earlier in self.orders[:number])
            total += run + order.product.changeover * (
                (terms["shared_changeover"] or 100) / 100 if repeated else 1
            )
            extras = {
                "rush": order.kind == "rush",
                "trial": (order.kind == "trial") * run / 100,
                "inspected": (order.customer == brief.party("inspected")) * run / 100,
                "clean_down": order.customer == brief.party("clean_down"),
            }
            total += sum((terms[rule] or 0) * weight for rule, weight in extras.items())
        return total


def _lines(
    level: int,
    ranges: list[list[Product]],
    start: date,
    company: str,
    rng: Random,
    planter: Planter,
    brief: Brief,
) -> tuple[list[list[Week]], list[Case]]:
    """Each rule has two weeks to itself. The first two are busy ones, unless a third rule needs them."""
    busy = len(brief.exercised) < 3
    free = rng.sample(range(2 * busy, 6), 2 * len(brief.exercised))
    held = {week: (brief.exercised[place // 2], place % 2) for place, week in enumerate(free)}
    holidays = {0: (5, "Town fair"), 1: (0, "Founders' day")} if busy else {}
    holidays |= {week: _HOLIDAYS[rule][nth] for week, (rule, nth) in held.items() if rule in _HOLIDAYS}
    customers, lines, cases = [planter.organisation(), planter.organisation()], [], []

    def book(week: Week, product: Product, run: float, customer: str, kind: str = "standard") -> None:
        due, value = week.monday + timedelta(rng.randrange(5)), planter.amount(1000 + int(run * 120))
        quantity = int(run * product.per_hour)
        week.orders.append(Order(planter.identifier("SO"), customer, product, quantity, due, value, kind))

    for products in ranges:
        # Overtime is 0 or the limit in all weeks but the cases of its own rule.
        backlogs = [_CARRIED * (level >= 4), busy * rng.randint(4, 9), busy * rng.randint(1, 3), 0, 0, 0]
        line = []
        for number in range(6):
            stopped = _STOPPED.get(number, 0) * (level >= 7)
            week = Week(products[0].line, start + timedelta(weeks=number), stopped, holidays.get(number))
            rule, nth = held.get(number, ("", number % 2))
            rule = rule if products is ranges[0] else ""
            one, other = products[nth], products[nth - 1]
            run, rest = rng.choice(((10, 11, 12), (15, 16))[nth]), float(rng.randint(10, 16))
            spare = week.open_hours - backlogs[number] - run - one.changeover - other.changeover
            if busy and number < 2:
                rest = spare + 12 + backlogs[number + 1]
            elif rule == "overtime_blocks":
                rest = spare + (1.5, 7)[nth]
            customer = brief.party(rule) if rule in brief.parties else customers[nth]
            kind = rule if rule in ("rush", "trial") else "standard"
            book(week, one, 2 + nth if rule == "shortest_run" else run, customer, kind)
            book(week, other, rest, customers[1 - nth])
            if rule == "shared_changeover":
                for _ in range(1 + nth):
                    book(week, one, 9, customers[1 - nth])
            if rule:
                whose = company if rule in (*_HOLIDAYS, "overtime_blocks") else customer
                cases.append(Case(rule, str(week.monday), whose))
            line.append(week)
        lines.append(line)
    return lines, cases


def _checks(lines: list[list[Week]], carried: int, terms: Terms, brief: Brief) -> list[Check]:
    hours: dict[str, float] = {}
    listed = {}
    for line in lines:
        backlog = float(carried)
        for week in line:
            load, regular = week.load(terms, brief), week.regular(terms)
            uncovered, block = max(backlog + load - regular, 0), terms["overtime_blocks"]
            overtime = min(block * ceil(uncovered / block) if block else uncovered, 12)
            backlog = max(uncovered - overtime, 0)
            key = f"{week.line} {week.monday}" if len(lines) > 1 else str(week.monday)
            found = {"load": load, "regular": regular, "overtime": overtime, "backlog": backlog}
            hours |= {f"{key} {name}": round(value, 2) for name, value in found.items()}
            listed[key] = True
    return [
        Check("hours", "Go through each week's orders, days and backlog.", "hours", hours, tolerance=0.011),
        Check("every_week_once", "Compare with the weeks asked for.", "listed", listed, whole=True),
    ]


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, manager, planner = (
        planter.standing.organisation(),
        planter.standing.person(),
        planter.standing.person(),
    )
    start, carried = date(2025, 3, 3) + timedelta(weeks=4 * level), _CARRIED * (level >= 4)
    names = {"press": ("hinge", "bracket", "latch"), "lathe": ("spindle", "bush")}
    ranges = [
        [
            Product(name, line, rng.choice([10, 12, 20, 30]), changeover)
            for name, changeover in zip(names[line], rng.sample(range(2, 6), 3), strict=False)
        ]
        for line in list(names)[: 2 if level in (6, 8) else 1]
    ]
    lines, cases = _lines(level, ranges, start, company, rng, planter, brief)
    booked = [order for line in lines for week in line for order in week.orders]
    rng.shuffle(booked)
    holidays = [(w.monday + timedelta(w.holiday[0]), w.holiday[1]) for w in lines[0] if w.holiday]
    stops = [(week.line, week.monday, week.stopped) for line in lines for week in line if week.stopped]
    orders, calendar = documents.orders(level, booked, planter), documents.calendar(level, holidays, stops)
    chat = documents.CHAT.format(
        manager=manager.name, planner=planner.name, phone=planter.standing.phone(manager)
    )
    instruction = _INSTRUCTION.format(
        company=company,
        start=start,
        orders=next(iter(orders)),
        holidays=next(iter(calendar)),
        twist=_TWISTS.get(level, ""),
        carried=carried,
        output=_AS_JSON if len(lines) > 1 else _AS_TABLE,
    )
    sources = {**orders, **calendar, "products.csv": documents.products(level, ranges)}
    sources["exports/planning_chat.txt"] = chat
    return Problem(instruction, sources, lambda terms: _checks(lines, carried, terms, brief), cases)


FAMILY = Family.unwritten(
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
    practices=PRACTICES,
    pose=pose,
)
