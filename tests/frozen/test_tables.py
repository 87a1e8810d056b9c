"""The papers' tables from records whose right figures were worked out by hand."""

import pytest
from scipy import stats

from fedskill.protocol.usage import Usage
from fedskill.records.cells import Cell, CellRecord, RunRecord, TrialRecord
from fedskill.records.frozen import Evaluation, Extent, FrozenLibrary, Score
from fedskill.records.leakage import Audit, Corpus, Count
from fedskill.report import verdict
from fedskill.report.analysis import analyse
from fedskill.report.pools import Pool
from fedskill.report.warnings import warnings

REWARDS = {
    "no_skill": {"a": "00", "b": "10", "c": "00", "d": "11"},
    "curated": {"a": "11", "b": "10", "c": "11"},
    "evolved": {"a": "11", "b": "11", "c": "01", "d": "11"},
}


def cell(condition, rewards, family="f", author="m", rounds=(), users=(), trained_on="twins"):
    """`rounds` and `users` hold further rewards by task. `?` is an unscored trial."""
    tokens = 80 if condition == "evolved" else 100

    def scores(task, table, **fields):
        return [
            Score(
                **{
                    "task": task,
                    "domain": "early" if task < "c" else "late",
                    "user": author,
                    "repeat": repeat,
                }
                | fields,
                reward=None if reward == "?" else float(reward),
                usage=Usage(prompt_tokens=tokens),
            )
            for repeat, reward in enumerate(table.get(task, ""))
        ]

    libraries = [
        FrozenLibrary(
            client=task,
            scores=[
                *scores(task, rewards),
                *(one for n, table in enumerate(rounds, 1) for one in scores(task, table, round=n)),
                *(one for user, table in users for one in scores(task, table, user=user)),
            ],
            leaked_by_round=[n for n, table in enumerate(rounds, 1) if task in table],
        )
        for task in rewards
    ]
    extent = Extent(tasks=4, repeats=len(rewards["a"]), users=(author, *dict(users)), by_round=bool(rounds))
    paid = {"agent": Usage(cost_usd=1), "patcher": Usage(cost_usd=2), "rollout": Usage(cost_usd=5)}
    count = Count(entities=50, leaked=2 * (condition == "evolved"))
    return CellRecord(
        cell=Cell(setting=f"{condition}_{author}", family=family, seed=0),
        clients=(),
        rounds=4,
        trials=[TrialRecord(client="a", round=1, task="a", reward=0, usage=paid)],
        audit=Audit(detector="", planted=True, corpora=[Corpus(name="library", total=count)]),
        evaluation=Evaluation(
            condition=condition,
            author=author,
            trained_on=trained_on if condition == "evolved" else "nothing",
            extent=extent,
            libraries=libraries,
        ),
    )


def analysed(*cells, tasks="folder"):
    run = RunRecord(version="", roster="", simulated=True, tasks=tasks, protocol="frozen")
    return analyse(Pool("", (run,), cells or tuple(cell(*item) for item in REWARDS.items()), {}, ()))


def column(analysis, table, *names):
    return [pytest.approx([row[name] for name in names]) for row in analysis.tables[table].rows]


def test_rates_gains_wins_and_costs():
    found = analysed()
    assert column(found, "conditions", "pass_rate", "pass_at_k", "pass_all_k", "selr") == [
        [3 / 8, 2 / 4, 1 / 4, 0],
        [5 / 6, 1, 2 / 3, 0],
        [7 / 8, 1, 3 / 4, 0.04],
    ]
    names = ("pairs", "gain_points", "relative_gain", "wins", "ties", "losses")
    assert column(found, "condition_gains", *names) == [[3, 200 / 3, 4, 0, 0, 0], [4, 50, 4 / 3, 1, 1, 1]]
    interval = stats.ttest_1samp([100, 50, 50, 0], 0).confidence_interval()
    assert column(found, "condition_gains", "gain_low", "gain_high")[1] == [
        interval.low,
        min(interval.high, 100),
    ]
    assert column(found, "downstream", "tokens", "tokens_change", "seconds")[2] == [80, -0.2, None]
    assert column(found, "making", "cost_per_task_usd") == [[0], [0], [2]]
    assert column(found, "domains", "pass_rate", "gain_points")[-2:] == [[1, 75], [0.75, 25]]
    assert "+50.00 points" in verdict.answers(found)[0].finding


def test_every_shown_row_has_its_leakage_and_the_mark_of_a_scored_training_task():
    evolved = cell(
        "evolved", REWARDS["evolved"], rounds=[REWARDS["evolved"]], users=[("n", {})], trained_on="scored"
    )
    found = analysed(evolved)
    tables = [table for name in ("Reward", "Cost") for table in found.sections[name] if table.shown]
    assert len(tables) == 7
    for table in tables:
        assert all(line["Condition"].endswith(" *") and "Leaked" in list(line)[-1] for line in table.shown)
        assert "no held-out result" in table.caption
    assert "Not held out" in [warning.topic for warning in warnings(found)]
    assert "*" not in str([table.shown for table in analysed().tables.values()])


def test_one_built_in_family_has_no_interval_and_several_are_the_units():
    assert column(analysed(tasks="built-in"), "conditions", "ci_low") == [[None]] * 3
    rewards = [{"a": "10", "b": "10"}, {"a": "10", "b": "00"}, {"a": "11", "b": "00"}, {"a": "00", "b": "01"}]
    found = analysed(*(cell("no_skill", own, family) for own, family in zip(rewards, "fghi", strict=True)))
    interval = stats.ttest_1samp([0.5, 0.25, 0.5, 0.25], 0).confidence_interval()
    assert column(found, "conditions", "ci_low", "ci_high") == [list(interval)]


def test_an_unscored_trial_is_no_failure_and_extra_repeats_wait_for_the_others():
    found = analysed(cell("no_skill", {"a": "1?", "b": "00", "c": "??"}), cell("evolved", {"a": "110"}))
    assert column(found, "conditions", "tasks", "pass_rate", "pass_at_k") == [[2, 0.5, 0], [1, 1, 1]]
    assert found.tables["health"].rows[0]["unscored"] == 3
    assert "Unequal repeats" in [warning.topic for warning in warnings(found)]


def test_an_evolver_that_stopped_early_keeps_its_last_version_and_a_user_is_paired_with_itself():
    rounds = [{"a": "11", "b": "00"}, {"b": "10"}]
    found = analysed(
        cell("no_skill", {"a": "00", "b": "10"}),
        cell("evolved", {"a": "11", "b": "10"}, rounds=rounds, users=[("n", {"a": "11", "b": "11"})]),
        cell("no_skill", {"a": "11", "b": "10"}, author="n"),
    )
    assert column(found, "evolution", "round", "pass_rate", "leaked_per_library") == [
        [0, 0.25, 0],
        [1, 0.5, 1],
        [2, 0.75, 1.5],
    ]
    assert column(found, "transfer", "pass_rate", "gain_points") == [[0.75, 50], [1, 25]]


def test_units_that_all_agree_claim_no_certainty():
    found = analysed(cell("no_skill", {"a": "00", "b": "00"}), cell("evolved", {"a": "10", "b": "01"}))
    wilson = stats.binomtest(0, 2).proportion_ci(method="wilson")
    assert column(found, "conditions", "ci_high") == [[wilson.high], [None]]
    assert column(found, "condition_gains", "gain_points", "gain_low") == [[50, None]]
