"""Comparisons by name, the verdict's choice among them, grids, and the tables as DataFrames."""

import pandas as pd
import pytest

from fedskill import report
from fedskill.cli import main
from fedskill.errors import BadInput
from fedskill.records.cells import TrialRecord
from fedskill.report import figures
from fedskill.report.frames import load
from tests.report.runs import ANA, analyses, audit, cell, save
from tests.report.test_folders import SYNC

BEN = ANA.model_copy(update={"id": "c1", "seat": 1})


def only(frame, **where):
    (row,) = (row for row in frame.to_dict("records") if where.items() <= row.items())
    return row


def exam(client, *rewards):
    return [TrialRecord(client=client.id, round=2, task=f"e{n}", reward=r) for n, r in enumerate(rewards)]


def test_any_two_settings_are_contrasted_on_the_trials_that_both_have(tmp_path):
    cells = [
        cell("mine", "a", "11", exam=exam(ANA, 1, 1), audit=audit(10, 1), syncs=SYNC),
        cell("mine", "b", "10", audit=audit(10, 3), syncs=SYNC),
        cell("mine", "c", "111", audit=audit(10, 10), syncs=SYNC),
        cell("theirs", "a", {ANA: "00", BEN: "11"}, exam=exam(ANA, 1, 0), audit=audit(20, 10), syncs=SYNC),
        cell("theirs", "b", "10", audit=audit(10, 5), syncs=SYNC),
        cell("theirs", "c", "11", audit=audit(10, 0), syncs=SYNC),
    ]
    assert load(save(tmp_path, cells)).contrasts.empty
    results = load(tmp_path, [("mine", "theirs")])
    rounds, examined = (only(results.contrasts, phase=phase) for phase in ("rounds", "exam"))
    assert (rounds["gain_points"], examined["gain_points"]) == (pytest.approx(100 / 3), 50)
    assert (rounds["pairs"], rounds["unpaired"], rounds["baseline_unpaired"]) == (6, 1, 2)
    leaks = only(results.leakage_contrasts)
    assert (leaks["difference_points"], leaks["leaked"], leaks["baseline_leaked"]) == (-30, 4, 15)
    assert (leaks["cells_left_out"], leaks["pairs_of_unlike_clients"]) == (2, 1)
    assert results.verdict.startswith("Does mine beat theirs?")
    assert "Against theirs, the mean difference over families is -30.00 points" in results.verdict


def test_the_command_prints_the_contrast_and_says_what_was_left_out(tmp_path, capsys):
    cells = [
        cell("a", "f", "11", audit=audit(4, 1)),
        cell("b", "f", {ANA: "10", BEN: "11"}, audit=audit(8, 4)),
    ]
    assert main(["report", str(save(tmp_path, cells)), "--compare=a:b", "--compare=b:a"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "a over b: left out 2 trials that only the baseline has" in said
    assert "b over a: left out 2 trials that the baseline lacks" in said
    assert "Difference in leakage" in said and "the clients or their tasks differ" in said
    assert list(pd.read_csv(tmp_path / "contrasts.csv").gain_points) == [50, -50]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a", "must name two settings"),
        ("a:b:c", "must name two settings"),
        ("a:a", "two different settings"),
        ("a:typo", "no cell of typo. It has a, b"),
        ("a:b", "nothing to pair"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(tmp_path, capsys, text, cause):
    run = save(tmp_path, [cell("a", "f", "1"), cell("b", "g", "1")])
    assert main(["report", str(run), f"--compare={text}"]) == 2
    assert cause in capsys.readouterr().err
    assert not (run / "report.html").exists()


@pytest.mark.parametrize(
    ("marks", "compare", "chosen"),
    [
        ({"aaa": "10", "zzz": "11"}, [], "zzz over self_evolve"),
        ({"aaa": "11", "zzz": "10", "guarded": "11"}, [], "aaa over self_evolve"),
        ({"aaa": "11", "hetero_cc": "10"}, [], "hetero_cc over self_evolve"),
        ({"guarded": "11", "homo_cc": "10"}, [], "homo_cc over self_evolve"),
        (
            {"aaa": "11", "hetero_cc": "10"},
            [("hetero_cc", "aaa"), ("aaa", "self_evolve")],
            "hetero_cc over aaa",
        ),
    ],
)
def test_the_verdict_names_its_comparison_and_does_not_go_by_alphabet(tmp_path, marks, compare, chosen):
    cells = [cell("self_evolve", "f", "00"), *(cell(s, "f", own, syncs=SYNC) for s, own in marks.items())]
    assert f"These answers are about {chosen}:" in load(save(tmp_path, cells), compare).verdict


def test_the_best_of_several_is_judged_by_the_adjusted_p_value(tmp_path):
    def verdict(*settings):
        cells = [cell("self_evolve", family, "000") for family in "abcdef"]
        cells += [cell(s, f, "111" if f < "d" else "110", syncs=SYNC) for s in settings for f in "abcdef"]
        return load(save(tmp_path / str(len(settings)), cells)).verdict

    assert "help? Yes." in verdict("one")
    assert "help? Perhaps." in verdict("one", "two")


def test_a_grids_fields_are_columns_and_each_has_its_figure(tmp_path):
    cells = [cell("self_evolve", "f", "0000")]
    for clients, marks in (("10", "1110"), ("2", "1000")):
        for seed in ("low", "high"):
            varied = {"clients": clients, "seed": seed}
            cells.append(cell(f"mine__clients_{clients}__{seed}", "f", marks, grid="mine", varied=varied))
    results = load(save(tmp_path, cells))
    assert list(results.contrasts[["clients", "gain_points"]].values.flat) == [2, 25, 2, 25, 10, 75, 10, 75]
    assert list(results.reward.seed) == [0] * 5
    assert list(results.reward.varied_seed.fillna("")) == ["", "high", "low", "high", "low"]
    drawn = figures.draw_all(analyses(tmp_path)[0])
    assert drawn["grid_mine_clients"].svg.index(">2<") < drawn["grid_mine_clients"].svg.index(">10<")
    assert "clients 10, rounds" in drawn["grid_mine_seed"].svg


def test_pooled_data_is_neither_private_nor_learning_alone(tmp_path):
    ceiling = {"ceiling": {"no_skills": False, "alone": False, "together": True}}
    cells = [
        cell(name, "f", "10", trial=ceiling, audit=audit(4, 1, sent=False), pooled=name == "pooled")
        for name in ("self_evolve", "pooled")
    ]
    run = save(tmp_path, [*cells, cell("hetero_cc", "f", "11", trial=ceiling, audit=audit(4, 1), syncs=SYNC)])
    contrasts = load(run, [("hetero_cc", "pooled")]).contrasts.query("setting == 'hetero_cc'")
    assert contrasts.set_index("baseline").attainable_points.dropna().to_dict() == {"self_evolve": 100}
    assert figures.draw_all(analyses(run)[0])["privacy_reward"].caption.endswith("Not measured: pooled.")


def test_absent_clients_and_a_newcomer_with_only_an_exam(tmp_path):
    def sparse(setting, rewards, **fields):
        record = cell(setting, "f", {ANA: "101", BEN: ""}, exam=exam(BEN, *rewards), **fields)
        return record.model_copy(update={"trials": record.trials[::2]})

    empty = cell("idle", "f", {BEN: ""}, exam=exam(BEN, 1, 0))
    report.write([save(tmp_path, [sparse("self_evolve", (0, 0)), sparse("mine", (1, 1), syncs=SYNC), empty])])
    results = load(tmp_path)
    assert only(results.reward, setting="mine", client="c1")["tasks"] == 0
    assert only(results.contrasts, setting="mine", phase="exam")["gain_points"] == 100
    assert only(results.contrasts, setting="mine", phase="rounds")["pairs"] == 2


def test_the_frames_equal_the_files_and_loading_writes_nothing(small_run, small_report):
    before = sorted(small_run.run_dir.iterdir())
    results = load(str(small_run.run_dir))
    assert sorted(small_run.run_dir.iterdir()) == before
    for path in small_report.glob("*.csv"):
        frame = getattr(results, path.stem) if hasattr(results, path.stem) else results.tables.get(path.stem)
        if frame is not None:
            pd.testing.assert_frame_equal(frame, pd.read_csv(path))
    pd.testing.assert_frame_equal(results.tables["flow"], pd.read_csv(small_report / "tables/flow.csv"))
    assert (
        (results.trials.query("phase == 'rounds'").outcome == "passed").sum()
        == results.reward.passed.sum()
        > 0
    )
    with pytest.raises(BadInput, match=r"no run\.json"):
        load(small_report)
