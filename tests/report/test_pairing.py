import pytest

from fedskill.protocol.messages import Profile
from fedskill.report.pairing import compare
from tests.report.runs import ANA, cell

BEN = Profile(id="c1", seat=1, backbone="large", harness="builtin")


def test_families_weigh_alike_and_only_a_full_reward_passes():
    found = compare(
        [cell("fed", "a", "11"), cell("fed", "b", "hhhh1111"), cell("fed", "c", "0001")],
        [cell("alone", "a", "00"), cell("alone", "b", "00001111"), cell("alone", "c", "0011")],
    )
    assert found.points == pytest.approx((100 + 0 - 25) / 3)
    assert (found.wins, found.ties, found.losses) == (1, 1, 1)
    assert (found.pairs, found.passed, found.baseline_passed) == (14, 7, 6)


def test_a_pair_with_an_unscored_or_absent_side_is_left_out_and_counted():
    found = compare([cell("fed", "a", "1?111")], [cell("alone", "a", "01?1")])
    assert (found.points, found.pairs, found.dropped, found.unpaired) == (50, 2, 2, 1)
    assert (found.interval, found.p_value) == (None, None)


def test_seeds_are_pooled_within_a_family_and_never_crossed():
    treated = [cell("fed", "a", "11", seed=0), cell("fed", "a", "00", seed=1), cell("fed", "a", "11", seed=2)]
    found = compare(treated, [cell("alone", "a", "10", seed=0), cell("alone", "a", "00", seed=1)])
    assert (found.points, found.families, found.unpaired) == (25, 1, 2)


def test_a_client_is_paired_with_its_own_seat_and_model():
    other_seat = BEN.model_copy(update={"id": "b", "seat": 0})
    alone = [cell("alone", "a", {other_seat: "11", ANA: "11", BEN: "00"})]
    treated = [cell("fed", "a", {ANA: "10", BEN: "11"})]
    assert [compare(treated, alone, name).points for name in ("small", "large", None)] == [-50, 100, 25]


def test_another_clis_baseline_serves_only_where_the_clients_own_is_absent():
    codex = ANA.model_copy(update={"id": "c0-codex", "harness": "codex"})
    treated = [cell("fed", "a", {codex: "11"})]
    own = compare(treated, [cell("alone", "a", {ANA: "00", codex: "10"})])
    other = compare(treated, [cell("alone", "a", {ANA: "00"})])
    assert [(found.points, found.other_harness) for found in (own, other)] == [(50, 0), (100, 2)]


def test_an_evolver_is_compared_with_itself_alone():
    alone = [cell("alone", "a", "00"), cell("alone", "a", "10", evolver="coevoskills")]
    assert compare([cell("fed", "a", "11", evolver="coevoskills")], alone).points == 50
