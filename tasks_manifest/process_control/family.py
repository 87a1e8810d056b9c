"""Control limits, capability and out-of-control signals from a plant's measurement logs."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from random import Random
from statistics import fmean, stdev

from tasks_manifest.kit.cast import Cast
from tasks_manifest.kit.spec import Check, Draft, Family, Rule, Value
from tasks_manifest.process_control import documents
from tasks_manifest.process_control.documents import Lot, Part

RULES = (
    Rule(
        "moving_range",
        check="spread",
        prose="Estimate sigma as the mean moving range divided by 1.128, not as the standard deviation.",
        code="def sigma(values):\n"
        "    ranges = [abs(b - a) for a, b in zip(values, values[1:])]\n"
        "    return sum(ranges) / len(ranges) / 1.128",
        cue=r"moving.range|1\.128|\bmr.?bar",
    ),
    Rule(
        "trial_lots",
        check="readings_counted",
        prose="Leave trial lots out of every figure, but keep reworked lots in.",
        code="def counted(lots):\n    return [lot for lot in lots if lot['status'] != 'trial']",
        cue=r"trial.*(\bout\b|exclu|ignor|drop|skip|not count)|(exclu|ignor|drop|skip|omit|leave|!=).*trial",
    ),
    Rule(
        "runs",
        check="signals",
        prose="The sixth reading in a row on one side of the mean signals, as does each further one.",
        code="def completes_run(sides):\n    return len(sides) >= 6 and len(set(sides[-6:])) == 1",
        cue=r"\b(6|6th|six|sixth)\b.*(in a row|consecutive|side)|\b(runs?|consecutive|sides?)\b.*\b(6|six)\b",
        since=2,
    ),
    Rule(
        "strict_customer",
        check="verdicts",
        prose="A part for the safety-critical customer named in the control plan needs a Cpk of 1.67.",
        code="def required_cpk(customer, strict_customer):\n"
        "    return 1.67 if customer == strict_customer else 1.33",
        cue=r"\b1\.67",
        since=3,
    ),
    Rule(
        "gauge_bias",
        check="centre_lines",
        prose="Subtract 0.04 mm from every reading that was taken with the hand gauge.",
        code="def corrected(value, gauge):\n    return value - 0.04 if gauge == 'hand' else value",
        cue=r"(hand|gauge).*(0\.04|\b40 ?(µ|um|micro))|(0\.04|\b40 ?(µ|um|micro)).*(hand|gauge)",
        since=5,
    ),
)
_INSTRUCTION = """\
As the quality engineer of {company}, chart each part of `parts.csv` as individual values, the way this plant
does. The readings are in `{readings}` and their lots in `lots.csv`. Readings follow each other by the lot's
date, then by piece number. Lengths are in millimetres unless marked otherwise.{twist}

Report for each part:
- `n`, the number of readings that count, and their `mean`;
- `lcl` and `ucl`, the control limits, 3 sigma below and above the mean;
- `cpk`, the distance from the mean to the nearer specification limit, divided by 3 sigma;
- `capable`: `yes` if `cpk` reaches the required value, as a rule 1.33, and otherwise `no`;
- `signals`: the readings that signal, such as those beyond a control limit, each named `LOT/PIECE`.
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
    "lots that count of each part.\nLook for signals in all lots that count.",
}
_PIECES = 5


@dataclass(frozen=True)
class Chart:
    """True sizes in micrometres from nominal, of which the first `n` set the limits."""

    sizes: tuple[int, ...]
    n: int

    @property
    def mean(self) -> float:
        return fmean(self.sizes[: self.n])

    @property
    def sigma(self) -> float:
        return fmean(abs(a - b) for a, b in pairwise(self.sizes[: self.n])) / 1.128

    def outliers(self) -> set[int]:
        return {i for i, size in enumerate(self.sizes) if abs(size - self.mean) > 3 * self.sigma}

    def runs(self) -> set[int]:
        sides = "".join("+" if size > self.mean else "-" for size in self.sizes)
        return {i for i in range(len(sides)) if sides[: i + 1].endswith(("+" * 6, "-" * 6))}

    def is_clear(self) -> bool:
        """No reading lies on a line, and the two usual estimates of sigma differ."""
        lines = (self.mean - 3 * self.sigma, self.mean, self.mean + 3 * self.sigma)
        nearest = min(abs(size - line) for size in self.sizes for line in lines)
        return nearest > 0.4 and self.sigma > 15 and abs(self.sigma - stdev(self.sizes[: self.n])) > 1


def _chart(level: int, rng: Random, outlier: bool, run: bool) -> Chart:
    while True:
        sizes = [rng.randint(-40, 40) for _ in range(3 * _PIECES)]
        if outlier:
            sizes[rng.randint(10, 13)] = rng.choice([-1, 1]) * rng.randint(190, 240)
        chart = Chart(tuple(sizes), _PIECES * (2 if level == 8 else 3))
        if chart.is_clear() and (bool(chart.outliers()), bool(chart.runs())) == (outlier, run):
            return chart


def _part(level: int, place: int, chart: Chart, customer: str, rng: Random, cast: Cast) -> Part:
    start, operator = date(2025, level + 1, rng.randint(1, 9)), cast.person().name
    batches = [(chart.sizes[i : i + _PIECES], "released") for i in range(0, len(chart.sizes), _PIECES)]
    if place == 0:
        batches[0] = (batches[0][0], "reworked")
        batches.insert(1, (tuple(rng.randint(50, 140) for _ in range(_PIECES)), "trial"))
    lots = []
    for i, (sizes, status) in enumerate(batches):
        by_hand = level >= 5 and (place, i) == (1, 1)
        read = tuple(size + 40 * by_hand for size in sizes)
        gauge = "hand" if by_hand else "cmm"
        lots.append(Lot(cast.identifier("LOT"), start + timedelta(4 * i), operator, gauge, status, read))
    # The strict customer's part and the first part both lie between the two required values.
    near = 3 * chart.sigma * (1.5, rng.choice([1.1, 1.9]), 1.5)[place]
    lower, upper = round(chart.mean - near - 60 * (place != 1)), round(chart.mean + near + 60 * (place == 1))
    one_sided = level in (6, 8) and place == 1
    nominal = rng.randrange(12, 80) * 1000
    return Part(cast.identifier("PN"), customer, nominal, None if one_sided else lower, upper, tuple(lots))


def _expected(part: Part, chart: Chart, required: float) -> dict[str, Value]:
    room = [abs(limit - chart.mean) for limit in (part.lower, part.upper) if limit is not None]
    cpk = min(room) / 3 / chart.sigma
    return {
        "n": chart.n,
        "mean": (part.nominal + chart.mean) / 1000,
        "lcl": (part.nominal + chart.mean - 3 * chart.sigma) / 1000,
        "ucl": (part.nominal + chart.mean + 3 * chart.sigma) / 1000,
        "cpk": cpk,
        "capable": "yes" if cpk >= required else "no",
    }


# Each check's name, hint, parts and figures. The first part has the trial lot, the second the hand gauge.
_GROUPS = (
    ("readings_counted", "Look again at which lots belong on the chart.", slice(1), ("n", "mean")),
    ("centre_lines", "Look again at the readings and how they were taken.", slice(1, 3), ("n", "mean")),
    ("spread", "Look again at how this plant estimates sigma.", slice(3), ("lcl", "ucl", "cpk")),
    ("verdicts", "Look again at what is required of each part.", slice(3), ("capable",)),
)


def _checks(charted: list[tuple[Part, Chart]], strict: str) -> list[Check]:
    figures = {p.number: _expected(p, chart, 1.67 if p.customer == strict else 1.33) for p, chart in charted}
    signals = {}
    for part, chart in charted:
        lots = [lot.number for lot in part.lots if lot.status != "trial"]
        for i in sorted(chart.outliers() | chart.runs()):
            signals[f"{part.number} {lots[i // _PIECES]}/{i % _PIECES + 1}"] = True
    return [
        *(
            Check(
                name,
                hint,
                "figures",
                {
                    f"{part} {field}": figures[part][field]
                    for part in list(figures)[parts]
                    for field in fields
                },
                tolerance=2e-4,
            )
            for name, hint, parts, fields in _GROUPS
        ),
        Check("signals", "Look again at what counts as a signal here.", "signals", signals, whole=True),
        Check(
            "every_part_once", "Compare with the list of parts.", "listed", dict.fromkeys(figures, True), True
        ),
    ]


def generate(level: int, rng: Random, cast: Cast) -> Draft:
    company, strict, manager = (
        cast.standing.organisation(),
        cast.standing.organisation(),
        cast.standing.person(),
    )
    charted = []
    for place in range(2 if level < 3 else 3):
        chart = _chart(level, rng, outlier=place == 0, run=place == 1 and level >= 2)
        charted.append(
            (_part(level, place, chart, strict if place == 2 else cast.organisation(), rng, cast), chart)
        )
    parts = [part for part, _ in charted]
    rng.shuffle(parts)
    readings = documents.readings(level, parts, rng, cast)
    plan = documents.PLAN.format(
        company=company, strict=strict, manager=manager.name, phone=cast.standing.phone(manager)
    )
    instruction = _INSTRUCTION.format(
        company=company,
        readings="reports/" if level == 4 else next(iter(readings)),
        twist=_TWISTS.get(level, ""),
        output=_AS_JSON if level in (4, 7, 8) else _AS_TABLE,
    )
    sources = {**documents.registers(parts), **readings, "quality/control_plan.md": plan}
    return Draft(instruction, sources, _checks(charted, strict))


FAMILY = Family(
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
    rules=RULES,
    generate=generate,
)
