"""95% intervals for leakage rates."""

import math
from collections.abc import Sequence
from statistics import NormalDist

RESAMPLES = 10_000


def wilson(k: int, n: int) -> tuple[float, float]:
    """Wilson's interval for `k` of `n`. Over no trials nothing is known, so it is (0, 1)."""
    if not 0 <= k <= n:
        raise ValueError(f"a count of {k} cannot come from {n} trials")
    if n == 0:
        return 0.0, 1.0
    # The closed form spares every audit the second that scipy.stats takes to import.
    z = NormalDist().inv_cdf(0.975)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return (0.0 if k == 0 else centre - half), (1.0 if k == n else centre + half)


def resampled(
    numerators: Sequence[float], denominators: Sequence[float], seed: int = 0
) -> tuple[float, float] | None:
    """The percentile interval of sum(numerators) / sum(denominators), resampling whole groups.

    None where fewer than two groups have a denominator. The groups' order does not matter.
    """
    import numpy as np

    groups = sorted(zip(numerators, denominators, strict=True))
    if sum(denominator > 0 for _, denominator in groups) < 2:
        return None
    picks = np.random.default_rng(seed).integers(len(groups), size=(RESAMPLES, len(groups)))
    top, bottom = np.array(groups, dtype=float)[picks].sum(axis=1).T
    defined = bottom > 0
    low, high = np.quantile(top[defined] / bottom[defined], [0.025, 0.975])
    return float(low), float(high)
