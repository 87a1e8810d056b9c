import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedskill.config.schedule import partition, syncs


@given(
    st.sampled_from(["round_robin", "block", "random"]), st.integers(1, 30), st.integers(1, 12), st.integers()
)
def test_a_split_deals_each_task_once_evenly_and_in_order(policy, tasks, seats, seed):
    shares = partition(policy, tasks, seats, seed)
    assert sorted(task for share in shares for task in share) == list(range(tasks))
    assert all(share == sorted(share) for share in shares)
    assert len(shares) == seats
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
    assert shares == partition(policy, tasks, seats, seed)


def test_the_four_partitions():
    assert partition("replicate", 3, 2, 0) == [[0, 1, 2], [0, 1, 2]]
    assert partition("round_robin", 8, 3, 0) == [[0, 3, 6], [1, 4, 7], [2, 5]]
    assert partition("block", 8, 3, 0) == [[0, 1, 2], [3, 4, 5], [6, 7]]
    assert partition("random", 8, 3, 0) != partition("random", 8, 3, 1)


@pytest.mark.parametrize(("schedule", "rounds"), [(1, [1, 2, 3, 4, 5]), (2, [2, 4, 5]), ("end", [5])])
def test_the_last_round_always_syncs(schedule, rounds):
    assert [round for round in range(1, 6) if syncs(schedule, round, 5)] == rounds
