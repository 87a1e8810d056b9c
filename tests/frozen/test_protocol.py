"""The frozen protocol on the tiny tasks. Only the model follows a script."""

import shutil

import pytest

from fedskill import report
from fedskill.errors import BadInput, Halt
from fedskill.frozen.training import Training
from fedskill.records.store import RunStore
from fedskill.report import analysis, pools
from fedskill.sweep import runs
from fedskill.sweep.cell import faults, run_cell
from tests import sweeps
from tests.evolvers import ledgers
from tests.evolvers.stage import (
    COEVOSKILLS,
    RIGHT,
    SKILLADAPTOR,
    SKILLEVOLVER,
    WITH_REFUNDS,
    change,
    form_of,
    generated,
    library,
)

FORMS = SKILLEVOLVER | COEVOSKILLS | SKILLADAPTOR
FORMS |= {name: [{"changes": [change(RIGHT)]}] for name in ("SkillPatch", "WrittenSkill")}
SMALL = {
    "skillevolver": ["strategies=2", "refinements=1", "validations=1"],
    "skilladaptor": ["iterations=1"],
}
heavy = pytest.mark.heavy


@pytest.fixture
def stage(stage):
    stage.script(**FORMS)
    return stage


def only_february(stage):
    for month in ("1-january", "3-march"):
        shutil.rmtree(stage.tasks / month)
        shutil.rmtree(stage.twins / month)


def resolved(stage, *words, evolver="reflect"):
    sweep = sweeps.resolved(
        "--protocol=frozen",
        "--repeats=1",
        f"--tasks={stage.tasks}",
        f"--run-dir={stage.folder}/run",
        f"--models={stage.server.roster_file(stage.folder)}",
        "--sandbox=process",
        f"--evolver={evolver}",
        *(f"--evolver-option={option}" for option in SMALL.get(evolver, ())),
        *words,
    )
    return sweep.model_copy(update={"roster": sweep.roster.model_copy(update={"harness": "builtin-fenced"})})


def run(stage, conditions, *words, evolver="reflect"):
    """The records of the first model's cells."""
    sweep = resolved(stage, *words, evolver=evolver)
    cells = [
        cell for name in conditions.split() for cell in sweep.cells() if cell.setting == f"{name}_sim_lister"
    ]
    runs.begin(sweep, cells, "pytest", "")
    records = [run_cell(sweep, cell) for cell in cells]
    assert records and not [fault for record in records for fault in faults(sweep, record)]
    return records


def scores(record):
    return [score for library in record.evaluation.libraries for score in library.scores]


def reached_the_evolver(stage, record):
    """Whether a scored ledger's first amount is in a question of the evolver's, or in what it ran."""
    private = RunStore(stage.folder / "run").cell(record.cell).private
    ran = [path.read_text() for path in private.glob("trajectory/*/*.json")]
    asked = [str(request) for request in stage.server.requests if form_of(request) != "agent"]
    assert ran and asked
    marks = {str(ledgers.amounts("tasks", score.task)[0]) for score in scores(record)}
    return any(mark in text for mark in marks for text in (*ran, *asked))


def says_so(stage):
    report_of = analysis.analyse(pools.load([stage.folder / "run"])[0])
    [line] = report_of.tables["conditions"].shown
    return line["Trained on"] == "THE SCORED TASK"


def training(stage, source):
    if source == "split":
        manifest = stage.folder / "split.yaml"
        manifest.write_text("train: [2-february]\nvalidation: [1-january]\ntest: [3-march]\n")
        return [f"--split={manifest}"]
    only_february(stage)
    return [f"--twins={stage.twins}", f"--train-on={source}"]


@pytest.mark.parametrize(
    ("condition", "evolver", "source"),
    [
        ("evolved", "skillevolver", "twins"),
        ("evolved", "coevoskills", "scored"),
        ("evolved", "skilladaptor", "split"),
        pytest.param("evolved", "coevoskills", "twins", marks=heavy),
        pytest.param("evolved", "skillevolver", "split", marks=heavy),
        pytest.param("guided", "reflect", "twins", marks=heavy),
        pytest.param("one_shot", "reflect", "scored", marks=heavy),
    ],
)
def test_no_scored_instance_reaches_an_evolver_unless_the_table_says_so(stage, condition, evolver, source):
    [record] = run(stage, condition, *training(stage, source), evolver=evolver)
    assert reached_the_evolver(stage, record) == says_so(stage) == (source == "scored")
    assert [score.reward for score in scores(record)] == [1]


def test_that_check_fails_when_a_scored_instance_does_reach_an_evolver(stage, monkeypatch):
    monkeypatch.setattr(Training, "task", lambda self, *where: self.whole.task(*where))
    [record] = run(stage, "evolved", *training(stage, "twins"))
    assert reached_the_evolver(stage, record) and not says_so(stage)


def test_a_twin_that_is_a_copy_of_its_task_is_refused_before_any_model_sees_it(stage):
    only_february(stage)
    shutil.copytree(stage.tasks, stage.twins, dirs_exist_ok=True)
    with pytest.raises(BadInput, match="has the instruction and the files of the scored task 2-february"):
        run(stage, "evolved", f"--twins={stage.twins}")
    assert not stage.server.requests


def test_a_curated_skill_serves_its_own_condition_alone_and_is_audited(stage):
    shutil.rmtree(stage.tasks / "1-january")
    library(f"{RIGHT}\nAsk Marta Okafor.", "curated-totals").write(
        stage.tasks / "2-february/environment/skills"
    )
    bare, written = run(stage, "no_skill one_shot", "--train-on=scored")
    assert "curated-totals" not in str(stage.server.requests)
    [curated] = run(stage, "curated", "--train-on=scored")
    assert [(score.task, score.reward) for score in scores(curated)] == [("2-february", 1)]
    assert [score.reward for record in (bare, written) for score in scores(record)] == [0, 0, 1, 1]
    assert [record.audit.corpus("library").total.leaked for record in (bare, written, curated)] == [0, 0, 1]


@heavy
def test_rounds_are_scored_with_their_own_version_and_its_leakage(stage):
    only_february(stage)
    stage.script(
        **FORMS
        | {"SkillEdit": [{"changes": [change(t)]} for t in (f"{WITH_REFUNDS}\nAsk Ines Valverde.", RIGHT)]}
    )
    words = ["--by-round", "--evolver-option=refinements=2", "--evolver-option=auditor=false"]
    [record] = run(stage, "evolved", f"--twins={stage.twins}", *words, evolver="skillevolver")
    assert {score.round: score.reward for score in scores(record)} == {1: 0, 2: 1, None: 1}
    assert record.evaluation.libraries[0].leaked_by_round == (1, 0)


@heavy
def test_a_later_command_adds_repeats_and_users_and_evolves_nothing_again(stage):
    only_february(stage)
    stage.script(**FORMS | {"GeneratedSkill": [generated(RIGHT)]})

    def again(*words):
        stage.server.requests.clear()
        [record] = run(stage, "evolved", "--train-on=scored", *words, evolver="coevoskills")
        return record, {form_of(request) for request in stage.server.requests}

    first, asked = again()
    assert "GeneratedSkill" in asked
    more, asked = again("--repeats=2", "--transfer")
    assert asked == {"agent"} and scores(first)[0] in scores(more)
    assert len({(score.user, score.repeat) for score in scores(more)}) == 6
    assert again() == (more, set())


@heavy
def test_a_spent_budget_stops_a_cell_and_a_larger_one_finishes_it(stage):
    only_february(stage)
    sweep = resolved(stage, "--train-on=scored")
    priced = {"price": {"input": 1000, "output": 1000}}
    fields = sweep.roster.model_dump()
    roster = sweep.roster.model_validate(
        fields | {"models": {n: m | priced for n, m in fields["models"].items()}}
    )
    sweep = sweep.model_copy(update={"roster": roster, "max_cost": 0.001})
    [cell] = [cell for cell in sweep.cells() if cell.setting == "evolved_sim_lister"]
    runs.begin(sweep, [cell], "pytest", "")
    with pytest.raises(Halt, match="budget is spent"):
        run_cell(sweep, cell)
    assert "No cell has finished" in report.write([sweep.run_dir])
    assert [
        score.reward for score in scores(run_cell(sweep.model_copy(update={"max_cost": 1000}), cell))
    ] == [1]


def test_a_folder_holds_one_protocol_and_one_kind_of_training(stage):
    frozen = resolved(stage, f"--twins={stage.twins}")
    runs.begin(frozen, frozen.cells(), "pytest", "")
    scored = resolved(stage, f"--twins={stage.twins}", "--train-on=scored")
    with pytest.raises(BadInput, match="Changed: --train-on"):
        runs.begin(scored, scored.cells(), "pytest", "")
    federated = frozen.model_copy(update={"frozen": None})
    with pytest.raises(BadInput, match="frozen protocol"):
        runs.begin(federated, federated.cells(), "pytest", "")
    elsewhere = federated.model_copy(update={"run_dir": stage.folder / "other"})
    runs.begin(elsewhere, elsewhere.cells(), "pytest", "")
    assert len(pools.load([frozen.run_dir, elsewhere.run_dir])) == 2


def test_tasks_without_twins_are_refused(stage):
    with pytest.raises(BadInput, match="1-january has no twin"):
        resolved(stage)
