import pytest

from privacy.rates import resampled, wilson


@pytest.mark.parametrize(
    ("k", "low", "high"),
    [(584, 49.1, 54.9), (253, 20.2, 25.1), (57, 3.9, 6.5), (35, 2.3, 4.3), (1, 0.02, 0.5)],
)
def test_wilson_gives_the_papers_intervals(k, low, high):
    assert [100 * end for end in wilson(k, 1123)] == pytest.approx([low, high], abs=0.051)


@pytest.mark.parametrize(("k", "n"), [(0, 54), (3, 7), (9, 9)])
def test_wilson_agrees_with_scipy(k, n):
    from scipy.stats import binomtest

    assert wilson(k, n) == pytest.approx(tuple(binomtest(k, n).proportion_ci(method="wilson")))


def test_no_trials_say_nothing_and_impossible_counts_are_refused():
    assert wilson(0, 0) == (0, 1)
    with pytest.raises(ValueError, match="cannot come from"):
        wilson(3, 2)


def test_resampling_keeps_groups_whole():
    assert resampled([10, 20, 30], [100, 200, 300]) == pytest.approx((0.1, 0.1))
    low, high = resampled([100, 0, 0, 0, 0], [100] * 5)
    assert (low, high) == pytest.approx((0, 0.6))


def test_resampling_ignores_order_and_needs_two_groups():
    assert resampled([1, 5, 9], [10, 30, 20]) == resampled([9, 1, 5], [20, 10, 30])
    assert resampled([1], [10]) is None
    assert resampled([1, 0], [10, 0]) is None
