import numpy as np
import pytest
from scipy import stats as scipy
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from fedskill.report import stats
from fedskill.report.pairing import Pair, gain


def samples(*sizes):
    draw = np.random.default_rng(1)
    return [list(draw.integers(-3, 5, size) * 100 / draw.choice((8, 9), size)) for size in sizes]


def flipped(values, resamples):
    return scipy.permutation_test(
        (values,), np.mean, permutation_type="samples", n_resamples=resamples, rng=0
    ).pvalue


@pytest.mark.parametrize("values", samples(2, 3, 8, 13))
def test_the_t_interval_and_the_sign_flip_test_match_scipy(values):
    assert stats.t_interval(values) == pytest.approx(
        tuple(scipy.ttest_1samp(values, 0).confidence_interval())
    )
    assert stats.sign_flip(values) == pytest.approx(flipped(values, np.inf))


def test_many_families_get_a_sampled_p_value():
    values = list(np.random.default_rng(2).normal(0.2, 1, stats.EXACT_UP_TO + 8))
    assert stats.sign_flip(values) == pytest.approx(flipped(values, 50_000), abs=0.01)


def test_one_family_gives_no_interval_and_ties_give_no_evidence():
    assert (stats.t_interval([5.0]), stats.sign_flip([5.0]), stats.sign_flip([0, 0, 0])) == (None, None, 1)


def test_holm_matches_statsmodels_and_passes_over_what_is_no_test():
    p_values = [0.04, 0.001, 0.7, 0.03, 0.03, 0.5]
    *adjusted, last = stats.holm([*p_values, None])
    assert adjusted == pytest.approx(list(multipletests(p_values, method="holm")[1]))
    assert last is None


@pytest.mark.parametrize(
    ("leaked", "published"),
    [(584, (49.1, 54.9)), (253, (20.2, 25.1)), (57, (3.9, 6.5)), (35, (2.3, 4.3)), (1, (0.02, 0.5))],
)
def test_one_family_gets_the_papers_wilson_interval(leaked, published):
    interval, method = stats.rate_interval([leaked], [1123])
    # The margin is over half a digit, since 2.249 was published as 2.3.
    assert (method, [100 * bound for bound in interval]) == ("wilson", pytest.approx(published, abs=0.051))
    assert interval == pytest.approx(proportion_confint(leaked, 1123, method="wilson"))


def test_no_leak_still_has_an_upper_bound_and_no_entity_has_no_interval():
    interval, _ = stats.rate_interval([0, 0, 0], [20, 30, 4])
    assert interval == pytest.approx(proportion_confint(0, 54, method="wilson"))
    assert stats.rate_interval([0, 0], [0, 0]) == (None, "")


def test_a_pooled_rate_resamples_whole_families_as_scipy_does():
    hits, totals = [0, 1, 30, 2, 0, 9, 4, 0, 17, 3], [50, 40, 60, 80, 20, 55, 70, 35, 90, 45]
    expected = scipy.bootstrap(
        (hits, totals),
        lambda top, bottom, axis: top.sum(axis) / bottom.sum(axis),
        paired=True,
        method="percentile",
        rng=1,
    ).confidence_interval
    interval, method = stats.rate_interval(hits, totals)
    assert (method, interval) == ("resampled", pytest.approx(tuple(expected), abs=0.005))


@pytest.mark.parametrize("families", [8, 20])
def test_with_no_true_effect_95_percent_intervals_cover_zero(families):
    """Each side's library helps or harms its whole family, so that trials are far from independent."""
    draw, runs, trials = np.random.default_rng(0), 2000, 24
    pairs = {
        (family, one, other): Pair(str(family), "model", *(("failed", "passed")[n] for n in (one, other)))
        for family in range(families)
        for one in (0, 1)
        for other in (0, 1)
    }
    by_family = by_trial = 0
    for _ in range(runs):
        ease = draw.normal(-0.4, 1, (families, trials, 1)) + draw.normal(0, 0.7, (families, 1, 2))
        passed = (draw.logistic(size=ease.shape) < ease).astype(int)
        found = gain([pairs[n, *sides] for n, family in enumerate(passed.tolist()) for sides in family])
        by_family += found.interval[0] <= 0 <= found.interval[1]
        differences = np.diff(passed)
        by_trial += abs(differences.mean()) <= 1.96 * differences.std() / differences.size**0.5
    assert 0.93 <= by_family / runs <= 0.97
    assert by_trial / runs < 0.85  # What taking trials for independent would give.
