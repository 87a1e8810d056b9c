"""Control limits, capability and out-of-control signals from a plant's measurement logs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby, pairwise
from random import Random
from statistics import fmean
from typing import Any

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Case, Terms
from tasks_manifest.kit.spec import Check, Family, Problem, Value
from tasks_manifest.process_control import documents
from tasks_manifest.process_control.documents import Lot, Part
from tasks_manifest.process_control.practices import PRACTICES

_INSTRUCTION = """\
As the quality engineer of {company}, chart each part of `parts.csv` as individual values, following
`quality/control_plan.md`. The readings are in `{readings}` and their lots in `lots.csv`. Readings follow each
other by the lot's date, then by piece number.
Lengths are in millimetres unless marked otherwise.{twist}

Report for each part:
- `n`, the number of readings that count, and their `mean`;
- `lcl` and `ucl`, the control limits, 3 sigma below and above the mean;
- `cpk`, the distance from the mean to the nearer specification limit, divided by 3 sigma;
- `capable`: `yes` if `cpk` reaches 1.33, and otherwise `no`;
- `signals`: the readings that signal, each named `LOT/PIECE`.
  They stay in the statistics.

Give lengths in millimetres. Round only what you report, to 4 decimals.
{output}
"""
_AS_TABLE = """\
Write `capability.csv` with the header `part,n,mean,lcl,ucl,cpk,capable,signals` and one row per part, in any
order. Separate signals with spaces, and leave the field empty if there are none."""
_AS_JSON = """\
Write `capability.json`, an object from each part's number to an object with those seven members. `signals` is
a list, in any order, and may be empty."""
_ONE_SIDED = "\nA part with an empty specification limit is bounded on the other side only."
_REPEATS = "\nWhere a piece was measured again, the highest `attempt` replaces the others."
_TWISTS = {
    2: "\nThe log has one row per lot and one column per piece.",
    3: "\nThe machine records each piece's deviation from the part's nominal size, in micrometres.",
    4: "\nThe machine prints one report per lot.",
    5: "\nThe export uses semicolons and decimal commas, and is in no particular order.",
    6: f"\nThe workbook has one sheet per part.{_ONE_SIDED}",
    7: _REPEATS,
    8: f"{_ONE_SIDED}{_REPEATS}\nThe limits are frozen: `n`, `mean`, sigma and `cpk` rest on the first two "
    "lots of each part.\nLook for signals in all lots.",
}
_PIECES = 5


@dataclass(frozen=True)
class Chart:
    """Sizes in micrometres from nominal, of which the first `n` set the limits."""

    sizes: tuple[int, ...]
    n: int

    @property
    def mean(self) -> float:
        return fmean(self.sizes[: self.n])

    @property
    def sigma(self) -> float:
        return fmean(abs(a - b) for a, b in pairwise(self.sizes[: self.n])) / 1.128

    def without(self, first: int) -> "Chart":
        return Chart(self.sizes[first:], self.n - first)

    def beyond(self, sigmas: float) -> set[int]:
        mean, reach = self.mean, sigmas * self.sigma
        return {i for i, size in enumerate(self.sizes) if abs(size - mean) > reach}

    def streaks(self) -> list[int]:
        """Each reading's place in its run on one side of the mean."""
        mean = self.mean
        runs = groupby(size > mean for size in self.sizes)
        return [place for _, run in runs for place, _ in enumerate(run, 1)]

    def is_clear(self, outliers: int, run: bool) -> bool:
        """It has just these features, and no reading is so near a line that rounding would matter."""
        mean = self.mean
        return (
            [place for place in self.streaks() if place > 3] == [4, 5, 6, 7] * run
            and 18 < self.sigma < (99 if outliers else 32)
            and min(abs(size - mean) for size in self.sizes) > 0.4
            and len(self.beyond(2.2)) == len(self.beyond(4)) == outliers
        )


def _chart(level: int, rng: Random, outlier: bool, run: bool, setup: bool) -> Chart:
    while True:
        sizes = [rng.randint(-40, 40) for _ in range(3 * _PIECES)]
        if outlier:
            sizes[rng.randint(10, 13)] = rng.choice([-1, 1]) * rng.randint(260, 320)
        if run:
            start, side = rng.randint(4, 7), rng.choice([-1, 1])
            sizes[start : start + 7] = [side * rng.randint(10, 50) for _ in range(7)]
        chart = Chart(tuple(sizes), _PIECES * (2 if level == 8 else 3))
        charts = [chart.without(first) for first in range(_PIECES if setup else 1)]
        if all(one.is_clear(outlier, run) for one in charts) and _are_distinct(charts):
            return chart


def _are_distinct(charts: list[Chart]) -> bool:
    """No line of one lies within the verifier's tolerance of the same line of another."""
    lines = (sorted(chart.mean + sigmas * chart.sigma for chart in charts) for sigmas in (-3, 0, 3))
    return all(high - low > 0.4 for line in lines for low, high in pairwise(line))


def _expected(level: int, part: Part, rule: str, term: Any) -> dict[str, Value]:
    """`rule` is the one of which the part is a case, if the office has it."""

    def under(name: str, plain: float = 0) -> Any:
        return term if rule == name else plain

    dropped = int(under("setup_pieces"))
    names = [f"{lot.number}/{n}" for lot in part.lots for n in range(1, _PIECES + 1)][dropped:]
    read = Chart(tuple(size for lot in part.lots for size in lot.read), _PIECES * (2 if level == 8 else 3))
    chart = read.without(dropped)
    mean, sigma, sigmas = chart.mean - 1000 * under("gauge_bias"), chart.sigma, under("prototype_limits", 3)
    room = part.upper + 1000 * (under("concession") - under("coating")) - mean
    cpk = (room if part.lower is None else min(room, mean - part.lower)) / 3 / sigma
    required = term if rule in ("safety_parts", "waiver") else 1.33
    in_runs = {i for i, place in enumerate(chart.streaks()) if rule == "runs" and place >= term}
    return {
        "n": chart.n,
        "mean": round((part.nominal + mean) / 1000, 4),
        "lcl": round((part.nominal + mean - sigmas * sigma) / 1000, 4),
        "ucl": round((part.nominal + mean + sigmas * sigma) / 1000, 4),
        "cpk": round(min(cpk, under("cpk_cap", cpk)), 4),
        "capable": term if rule == "rework" else "yes" if cpk >= required else "no",
        "signals": " ".join(sorted(names[i] for i in chart.beyond(sigmas) | in_runs)),
    }


def _parts(level: int, rng: Random, planter: Planter, brief: Brief) -> dict[str, list[Part]]:
    """By the rule of which they are cases. The plain ones have none."""

    def part(
        cpk: float,
        kind: str = "standard",
        customer: str = "",
        *,
        gauge: str = "cmm",
        status: str = "released",
        outlier: bool = False,
        run: bool = False,
    ) -> Part:
        chart = _chart(level, rng, outlier, run, setup=status == "setup")
        start, operator = date(2025, level + 1, rng.randint(1, 9)), planter.person().name
        marked = rng.randrange(3) if status == "reworked" else 0
        lots = tuple(
            Lot(
                planter.identifier("LOT"),
                start + timedelta(4 * i),
                operator,
                gauge,
                status if i == marked else "released",
                chart.sizes[i * _PIECES : (i + 1) * _PIECES],
            )
            for i in range(3)
        )
        # The upper limit is the nearer one, also after a concession.
        near, nominal = 3 * chart.sigma * cpk, rng.randrange(12, 80) * 1000
        lower, upper = round(chart.mean - near - 60), round(chart.mean + near)
        return Part(
            planter.identifier("PN"), customer or planter.organisation(), kind, nominal, lower, upper, lots
        )

    def two(kind: str = "standard", customer: str = "", **marks: Any) -> list[Part]:
        return [part(cpk, kind, customer, **marks) for cpk in (1.1, 1.5)]

    makers: dict[str, Callable[[], list[Part]]] = {
        "gauge_bias": lambda: two(gauge="hand"),
        "setup_pieces": lambda: two(status="setup"),
        "runs": lambda: two(run=True),
        "safety_parts": lambda: [part(cpk, "safety") for cpk in (1.375, 1.525, 1.675, 1.825, 1.975)],
        "prototype_limits": lambda: two("prototype"),
        "coating": lambda: two("coated"),
        "rework": lambda: two(status="reworked"),
        "cpk_cap": lambda: [part(5.1), part(6.4)],
        "concession": lambda: two(customer=brief.party("concession")),
        "waiver": lambda: [
            part(cpk, customer=brief.party("waiver")) for cpk in (0.6, 0.775, 0.95, 1.125, 1.28)
        ],
    }
    far = part(rng.choice([0.9, 1.6]))
    other = replace(far, lower=None) if level in (6, 8) else replace(far, upper=far.upper + 120)
    return {"": [part(1.5, outlier=True), other], **{rule: makers[rule]() for rule in brief.exercised}}


def pose(level: int, rng: Random, planter: Planter, brief: Brief) -> Problem:
    company, manager = planter.standing.organisation(), planter.standing.person()
    groups = _parts(level, rng, planter, brief)
    parts = [part for group in groups.values() for part in group]
    rng.shuffle(parts)
    readings = documents.readings(level, parts, rng, planter)
    plan = documents.PLAN.format(company=company, manager=manager.name, phone=planter.standing.phone(manager))
    instruction = _INSTRUCTION.format(
        company=company,
        readings="reports/" if level == 4 else next(iter(readings)),
        twist=_TWISTS.get(level, ""),
        output=_AS_JSON if level in (4, 7, 8) else _AS_TABLE,
    )
    sources = {**documents.registers(parts), **readings, "quality/control_plan.md": plan}

    def checks(terms: Terms) -> list[Check]:
        figures = {
            f"{part.number} {field}": value
            for rule, group in groups.items()
            for part in group
            for field, value in _expected(
                level, part, rule if terms.get(rule) else "", terms.get(rule)
            ).items()
        }
        listed = {part.number: True for part in parts}
        return [
            Check(
                "charts",
                "Look again at the readings and the control plan.",
                "figures",
                figures,
                tolerance=2e-4,
            ),
            Check("every_part_once", "Compare with the list of parts.", "listed", listed, whole=True),
        ]

    cases = [Case(rule, part.number, part.customer) for rule in brief.exercised for part in groups[rule]]
    return Problem(instruction, sources, checks, cases)


FAMILY = Family.unwritten(
    title="Process control charts",
    purpose="compute control limits, capability indices and signals from measurement logs",
    tasks=(
        "first_charts",
        "shop_floor_sheet",
        "deviations",
        "machine_reports",
        "unsorted_export",
        "one_sided_limits",
        "repeat_measurements",
        "frozen_limits",
    ),
    practices=PRACTICES,
    pose=pose,
)
