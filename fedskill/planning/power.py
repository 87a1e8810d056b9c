"""How many seeds it takes to see a gain: 80% power, at 5% on both sides, with the family as the unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from scipy.special import stdtrit

from fedskill.records.cells import CellRecord
from fedskill.report.pairing import pair
from fedskill.report.pools import grouped

DISAGREEING = 0.3
"""Without a pilot: the share of paired trials that end differently."""
ALIKE = 2
"""Without a pilot: so many trials of one cell tell as much as one that is independent."""


@dataclass(frozen=True)
class Spread:
    """Variances of a gain, in squared points."""

    between: float
    """Of the families' true gains. No number of seeds lessens it."""
    within: float
    """Of one family's gain from seed to seed, if the cell had one trial."""
    basis: str


ASSUMED = Spread(
    0,
    1e4 * DISAGREEING * ALIKE,
    f"assumes that {DISAGREEING:.0%} of paired trials disagree, and that all families gain alike",
)


def observed(treated: Sequence[CellRecord], baseline: Sequence[CellRecord]) -> Spread | None:
    gains: dict[str, list[float]] = {}
    sizes = []
    for family, records in grouped(treated, lambda record: record.cell.family).items():
        for record in records:
            if pairs := [one for one in pair([record], baseline) if one.scored]:
                moves = [(one.treated == "passed") - (one.baseline == "passed") for one in pairs]
                gains.setdefault(family, []).append(100 * fmean(moves))
                sizes.append(len(pairs))
    if len(gains) < 2:
        return None
    whole = variance(fmean(own) for own in gains.values())
    if not (repeated := [variance(own) for own in gains.values() if len(own) > 1]):
        basis = "from the pilot's one seed, so it assumes that all families gain alike"
        return Spread(0, whole * fmean(sizes), basis) if whole else None
    within = fmean(repeated)
    between = max(whole - within * fmean(1 / len(own) for own in gains.values()), 0)
    return Spread(between, within * fmean(sizes), "from the pilot") if whole or within else None


def seeds(spread: Spread, gain: float, families: int, trials: float) -> int | None:
    """`None` where no number of seeds is enough. `trials` is a cell's."""
    if families < 2 or not trials:
        return None
    width = float(stdtrit(families - 1, 0.975) + stdtrit(families - 1, 0.8))
    room = families * (gain / width) ** 2 - spread.between
    return max(math.ceil(spread.within / trials / room), 1) if room > 0 else None
