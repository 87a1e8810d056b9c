"""The exam, private notes, the handbook and baselines. All figures here are simulated."""

import argparse
import shutil
from dataclasses import replace

import pytest

from fedskill import config, report
from fedskill.cli import main
from fedskill.client.client import Client
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.protocol.skills import NOTES, Change, Library, Patch
from fedskill.protocol.steps import Lesson
from fedskill.records.cells import Ceiling, Cell
from fedskill.records.leakage import Count
from fedskill.records.plan import Plan
from fedskill.records.store import RunStore
from fedskill.report import analysis, figures, pools
from fedskill.report.tables import attainment
from fedskill.sweep import options, runs
from fedskill.sweep.cell import faults
from fedskill.trial import tasks
from tests.sweeps import resolved, rows, run, sweep_of
from tests.tasks.samples import WITHOUT_IMAGE, task_folder

SETTINGS = ("alone_with_notes", "private_notes", "oracle")
FAMILY = "fund_holdings"


@pytest.fixture(scope="module")
def noted(shared_tmp, tmp_path_factory):
    sweep = sweep_of(shared_tmp / "noted", *SETTINGS, families=(FAMILY,), rounds=4, exam=2)
    run(sweep)
    folder = shutil.copytree(sweep.run_dir, tmp_path_factory.mktemp("noted") / "run")
    report.write([folder])
    return RunStore(folder)


def cell(run, setting):
    return run.cell(Cell(setting=setting, family=FAMILY, seed=0))


def text_of(store, pattern):
    return "".join(path.read_text() for path in sorted(store.private.glob(pattern)))


def test_notes_reach_their_agent_and_never_the_channel(noted):
    store = cell(noted, "private_notes")
    lessons = [store.get(key, Lesson) for key in store.keys("lesson/*/*")]
    notes = [text for lesson in lessons for text in lesson.private_patch.written.values()]
    assert notes and f"I open the skill {NOTES}" in text_of(store, "exam/*/trajectory/*/*")
    for kind in ("upload", "update", "evolution"):
        assert text_of(store, f"{kind}/*/*") and NOTES not in text_of(store, f"{kind}/*/*")
    assert NOTES not in (store.folder / "detail.json").read_text()


def test_no_broadcast_writes_to_the_notes():
    sent, own = (Library.of({f"{NOTES}/{name}.md": name, "s/SKILL.md": "s"}) for name in ("sent", "own"))
    notes = Library.of(own.skill(NOTES))
    assert Client(None, None, None, 0, [], None, sent, notes=notes).skills == own
    assert Client(None, None, None, 0, [], None, sent).skills == sent


def test_the_oracle_holds_each_offices_own_handbook_and_learns_nothing(noted):
    store = cell(noted, "oracle")
    for client in store.record().clients:
        [book] = store.get("plan", Plan).library(client.id).files.values()
        rulings = tasks.families()[FAMILY].office(0, client.seat).rulings.values()
        assert [r.prose in book for r in rulings] == [r.term is not None for r in rulings]
    assert {(t.patch, t.skills_opened) for t in store.record().trials} == {("none", 1)}


def test_the_exam_is_in_no_leakage_rate_no_reward_and_no_cost_of_the_method(noted, tmp_path):
    [plain] = run(sweep_of(tmp_path, "oracle", families=(FAMILY,), rounds=4))
    examined = cell(noted, "oracle").record()
    assert (len(plain.exam), len(examined.exam)) == (0, 6)
    assert (plain.trials, plain.audit) == (examined.trials, examined.audit)
    report.write([tmp_path])
    for name in ("reward.csv", "leakage.csv", "tables/cost.csv"):
        own = [r for r in rows(noted.folder, name) if r["setting"] == "oracle" and r.get("role") != "exam"]
        assert own == rows(tmp_path, name)


def test_the_csv_files_agree_with_one_another(noted):
    def rate(name, setting):
        own = [row for row in rows(noted.folder, name) if row["setting"] == setting]
        return sum(int(row["passed"]) for row in own) / sum(int(row["tasks"]) for row in own)

    contrasts = {row["phase"]: row for row in rows(noted.folder, "contrasts.csv")}
    ceilings = {r["phase"]: r for r in rows(noted.folder, "ceilings.csv") if r["setting"] == "private_notes"}
    for phase, name in (("rounds", "reward.csv"), ("exam", "exam.csv")):
        gain = 100 * (rate(name, "private_notes") - rate(name, "alone_with_notes"))
        most = 100 * (float(ceilings[phase]["together"]) - float(ceilings[phase]["alone"]))
        row = contrasts[phase]
        assert (row["setting"], row["baseline"], row["ci_low"]) == ("private_notes", "alone_with_notes", "")
        measured = [
            float(row[column]) for column in ("gain_points", "attainable_points", "share_of_attainable")
        ]
        assert measured == pytest.approx([gain, most, gain / most])
    assert [*ceilings["exam"]][:7] == ["setting", "family", "seed", "phase", "no_skills", "alone", "together"]
    assert {row["baseline"] for row in rows(noted.folder, "comparison.csv")} == {"alone_with_notes"}


def test_only_a_client_that_was_told_knows_a_rule_before_meeting_it(noted):
    known = rows(noted.folder, "tables/knowledge.csv")
    transfer = {(row["setting"], row["scope"]) for row in known if row["transfer"] == "True"}
    assert {("private_notes", "shared"), ("oracle", "secret")} <= transfer
    assert not transfer & {("alone_with_notes", "shared"), ("private_notes", "secret")}
    office = tasks.families()[FAMILY].office(0, 0)
    first = {rule: str(level) for level in (4, 3, 2, 1) for rule in office.task(level).exercised}
    unmet = {rule: "" for number in (0, 1) for rule in office.exam(number).exercised}
    assert {row["rule"]: row["met_round"] for row in known if row["client"][:2] == "c0"} == unmet | first


def test_learning_curves_show_their_ceilings(noted):
    [pool] = pools.load([noted.folder])
    drawn = figures.draw_all(analysis.analyse(pool))
    assert "ceiling together" in drawn["learning"].svg and "ceiling" not in drawn["library"].svg


def test_a_baseline_runs_the_clients_of_the_chosen_settings_or_else_of_the_stored_ones(tmp_path):
    def clients(*names):
        sweep = resolved(f"--run-dir={tmp_path}", "--family=lab_units")
        cells = [cell for cell in sweep.cells() if cell.setting in names]
        return sweep, cells, len(sweep.selecting(cells).profiles(cells[-1]))

    assert clients("self_evolve")[2] == 7
    assert clients("homo_cc", "hetero_cc", "self_evolve")[2] == 5
    runs.begin(*clients("homo_cc")[:2], "pytest", "")
    assert clients("self_evolve")[2] == clients("hetero_mixed", "self_evolve")[2] == 3


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--agreement=75"], "not a fraction from 0 to 1"),
        (["--agreement=nan"], "not a fraction from 0 to 1"),
        (["--exam=-1"], "not a whole number from 0 to 1000"),
        (["--feedback=all"], "'explained', 'examples', 'hint'"),
    ],
)
def test_a_bad_value_is_refused_with_the_allowed_ones(words, told):
    parser = argparse.ArgumentParser(exit_on_error=False)
    options.declare(parser.add_argument)
    with pytest.raises(argparse.ArgumentError, match=told):
        parser.parse_args(words)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("baseline: nobody", "baseline: must be another setting, one of .*self_evolve"),
        ("baseline: mine", "baseline: must be another setting"),
        ("{notes: true, upload: trajectory, server: {}}", "a trajectory shows the notes"),
        ("{handbook: true, server: {}}", "start from an empty library"),
    ],
)
def test_a_setting_that_cannot_be_is_refused(tmp_path, text, told):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(BadInput, match=told):
        config.settings([tmp_path / "mine.yaml"])


def test_other_rules_other_feedback_or_another_simulator_make_another_run(tmp_path, monkeypatch):
    def begin(*words):
        runs.begin(sweep := resolved("--family=lab_units", *words), sweep.cells(), "pytest", "")
        return sweep.run_dir.name

    monkeypatch.chdir(tmp_path)
    assert [begin(), begin("--exam=9", "--agreement=0.75")] == ["simulated"] * 2
    assert begin("--agreement=0", "--feedback=hint") == "simulated-agreement0-hint"
    with pytest.raises(BadInput, match="Changed: agreement, feedback"):
        begin("--agreement=0", "--feedback=hint", "--run-dir=reports/simulated")
    copy = shutil.copytree(runs.simulation.SOURCES, tmp_path / "simulated")
    monkeypatch.setattr(runs.simulation, "SOURCES", copy)
    begin()
    (copy / "merger.py").write_text("")
    with pytest.raises(BadInput, match="Changed: simulator"):
        begin()


def test_the_simulated_roster_is_refused_on_tasks_that_it_does_not_know(tmp_path, capsys):
    assert main(["tasks", "export", str(tmp_path), "--family=invoice_audit"]) == 0
    words = [f"--tasks={tmp_path}", "--sandbox=process"]
    assert "oracle" not in resolved(*words).settings
    for option in ("--exam=2", "--agreement=1"):
        with pytest.raises(BadInput, match="the built-in tasks"):
            resolved(*words, option)
    task_folder(tmp_path / "mine/sums", WITHOUT_IMAGE)
    with pytest.raises(BadInput, match="know only the built-in tasks, and not mine/sums"):
        resolved(*words)
    assert main(["doctor", *words]) == 1 and "and not mine/sums" in capsys.readouterr().out


def test_a_limit_on_leakage_is_not_met_by_an_unknown_rate(noted):
    record = cell(noted, "private_notes").record()
    sweep = sweep_of(noted.folder, Setting(name="private_notes"), max_selr=1)
    blind = tuple(corpus.model_copy(update={"total": Count()}) for corpus in record.audit.corpora)
    unknown = record.model_copy(update={"audit": record.audit.model_copy(update={"corpora": blind})})
    assert faults(sweep, record) == [] and "no rate to check" in faults(sweep, unknown)[0]


def test_the_attainable_gain_is_over_what_the_baseline_itself_could_do(noted):
    def attainable(**changes):
        [pool] = pools.load([noted.folder])
        cells = (
            r.model_copy(update=changes) if r.cell.setting == "alone_with_notes" else r for r in pool.cells
        )
        row = attainment.attained(replace(pool, cells=tuple(cells))).rows[0]
        return row["attainable_points"], row["share_of_attainable"]

    trials, knowing = (
        cell(noted, "alone_with_notes").record().trials,
        Ceiling(no_skills=0, alone=1, together=1),
    )
    points, share = attainable(
        trials=tuple(trial.model_copy(update={"ceiling": knowing}) for trial in trials)
    )
    assert attainable()[0] > 0 > points and share is None
    assert attainable(learns=False) == attainable(primed=True) == (None, None)


def test_a_summary_that_may_tell_of_the_notes_stays_with_them():
    shared, own = (Change(op="ADD", path=f"{skill}/SKILL.md") for skill in ("s", NOTES))
    told = Patch(changes=(shared, own), summary="Noted the rebate.")
    assert told.parted(NOTES) == (Patch(changes=(shared,)), Patch(changes=(own,), summary=told.summary))
    assert told.parted("") == (told, Patch())
