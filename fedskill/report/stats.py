"""Intervals and tests whose independent unit is the family."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from privacy.rates import resampled, wilson

Interval = tuple[float, float]
EXACT_UP_TO = 32
DRAWS = 100_000


def t_interval(values: Sequence[float]) -> Interval | None:
    """The 95% interval of the mean. One value has none."""
    if len(values) < 2:
        return None
    half = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - half, fmean(values) + half


def sign_flip(values: Sequence[float]) -> float | None:
    """The two-sided p-value of the mean, if each value were as likely to have the other sign."""
    if len(values) < 2:
        return None
    moved = sorted(abs(value) for value in values if value)
    # The margin keeps sums that equal the observed one, but for rounding, on its side.
    observed = abs(math.fsum(values)) - 1e-9 * math.fsum(moved)
    if observed <= 0:
        return 1.0
    if len(moved) > EXACT_UP_TO:
        draw = np.random.default_rng(0)
        sums = sum(value * draw.choice((-1, 1), DRAWS) for value in moved)
        return (int(np.sum(np.abs(sums) >= observed)) + 1) / (DRAWS + 1)
    # Meeting in the middle counts all 2**n patterns in 2**(n/2) steps.
    left, right = _signed_sums(moved[::2]), np.sort(_signed_sums(moved[1::2]))
    above = int(np.sum(len(right) - np.searchsorted(right, observed - left)))
    return 2 * above / (len(left) * len(right))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A comparison without a p-value is not a test."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def rate_interval(hits: Sequence[int], totals: Sequence[int]) -> tuple[Interval | None, str]:
    """The interval of a pooled rate, from one count per family, and its method's name.

    Wilson's serves where resampling has nothing to vary: one family, no hit, or the same rate everywhere.
    """
    if not sum(totals):
        return None, ""
    interval = resampled(hits, totals)
    if interval is None or math.isclose(*interval):
        return wilson(sum(hits), sum(totals)), "wilson"
    return interval, "resampled"


def ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom else None


def _signed_sums(values: Sequence[float]) -> NDArray[np.float64]:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return sums
