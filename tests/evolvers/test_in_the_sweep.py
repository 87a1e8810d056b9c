import re

import pytest

from fedskill import config
from fedskill.client import evolvers
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.sweep import runs
from fedskill.sweep.cell import faults
from tests import sweeps
from tests.compatibility.test_stated_rules import late_fees  # noqa: F401 - a fixture
from tests.evolvers.stage import RIGHT, WITH_REFUNDS, change, learn, library
from tests.support import ROOT
from tests.sweeps import resolved

SMALL = {"strategies": "2", "refinements": "1", "validations": "1", "iterations": "1", "held_out": "1"}
NEW = ["skillevolver", "coevoskills", "skilladaptor"]


def finished(tmp_path, setting, evolver, rounds, family="ticket_sla"):
    """In this family the simulated backbones fail their first tasks, so each evolver has work."""
    chosen = {"families": (family,), "evolvers": (evolver,), "evolver_options": SMALL}
    sweep = sweeps.sweep_of(tmp_path, setting, rounds=rounds, **chosen)
    [record] = sweeps.run(sweep)
    assert not faults(sweep, record) and not record.notes
    assert {trial.patch for trial in record.trials} == {"ok"}
    assert any(trial.rollouts and trial.usage["rollout"].calls >= trial.rollouts for trial in record.trials)
    return record


def test_a_twins_values_count_in_the_audit(tmp_path):
    alone = Setting(name="alone", clients=1)
    [plain] = sweeps.run(sweeps.sweep_of(tmp_path / "plain", alone, families=("ticket_sla",), rounds=1))
    with_twins = finished(tmp_path / "twins", alone, "skillevolver", 1)
    assert with_twins.trials[0].reward == plain.trials[0].reward
    before, after = (record.audit.corpora[0].total.entities for record in (plain, with_twins))
    assert after > 1.5 * before


@pytest.mark.heavy
@pytest.mark.parametrize("setting", ["self_evolve", "hetero_cc"])
@pytest.mark.parametrize("evolver", NEW)
def test_each_evolver_runs_alone_and_federated(request, tmp_path, evolver, setting):
    family = "ticket_sla"
    if evolver == "coevoskills":  # It sees no feedback, so it needs rules that the task's files state.
        request.getfixturevalue(family := "late_fees")
    record = finished(tmp_path, setting, evolver, 2, family)
    assert any(trial.skills_opened for trial in record.trials)
    assert any(trial.broadcast_bytes for trial in record.trials) == (setting == "hetero_cc")


def test_the_default_sweep_uses_reflect_alone():
    assert {cell.evolver for cell in resolved().cells()} == {"reflect"}


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--evolver-option", "strategies=3"], "no option of reflect: choose from max_calls, max_rollouts"),
        (["--evolver=skillevolver", "--evolver-option=refinements=4"], "refinements: .* less than or equal"),
        (["--evolver-option=max-calls=many"], "max_calls: .* valid integer"),
        (["--evolver=pathlib:Path"], "has no method evolve"),
        (["--twins=."], "goes with --tasks"),
        (["--skills=.", "--evolver=reflect"], "takes no evolver"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(words, told):
    with pytest.raises(BadInput, match=told):
        resolved(*words)


def test_a_run_folder_refuses_other_options_twins_or_skills(stage, tmp_path):
    tasks, twins = stage.tasks, stage.twins
    models = f"--models={stage.server.roster_file(tmp_path)}"
    library("One.").write(tmp_path / "one")
    library("Two.").write(tmp_path / "two")

    def begin(*words):
        sweep = resolved(f"--run-dir={tmp_path}/run", f"--tasks={tasks}", models, "--sandbox=process", *words)
        runs.begin(sweep, sweep.cells(), "pytest", "")

    begin("--evolver=skillevolver")
    begin("--evolver=skillevolver", "--evolver-option=strategies=4", "--evolver=coevoskills")
    begin(f"--skills={tmp_path}/one")
    for words, changed in [
        (["--evolver=skillevolver", "--evolver-option=strategies=3"], "evolver skillevolver"),
        ([f"--twins={twins}"], "family tasks"),
        ([f"--skills={tmp_path}/two"], "setting fixed_skills"),
    ]:
        with pytest.raises(BadInput, match=f"Changed: {changed}\\."):
            begin(*words)


def test_a_fixed_library_is_measured_against_no_skills(stage):
    stage.script()
    library(RIGHT).write(stage.folder / "skills")
    roster = stage.server.roster().model_copy(update={"harness": "builtin-fenced"})
    words = [f"--{name}={stage.folder / name}" for name in ("tasks", "skills", "run-dir")]
    words.append(f"--models={stage.server.roster_file(stage.folder)}")
    sweep = resolved(*words, "--rounds=1", "--sandbox=process").model_copy(update={"roster": roster})
    assert sweep.settings["no_skills"] == config.settings()["no_skills"]
    rewards = {r.cell.setting: [(t.reward, t.patch) for t in r.trials] for r in sweeps.run(sweep)}
    assert rewards == {"fixed_skills": [(1, "none")] * 3, "no_skills": [(0, "none")] * 3}


@pytest.mark.parametrize(("text", "kept"), [(RIGHT, True), (WITH_REFUNDS, False)])
def test_the_evolver_in_the_docs_runs(stage, monkeypatch, text, kept):
    [source] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/evolvers.md").read_text(), re.DOTALL)
    assert len(source.splitlines()) < 40
    (stage.folder / "careful.py").write_text(source)
    monkeypatch.syspath_prepend(stage.folder)
    stage.script(SkillPatch=[{"changes": [change(text)]}])
    lesson = learn(stage.client("careful:Careful", tries=1))
    assert (bool(lesson.patch.changes), lesson.rollouts) == (kept, 2)


def test_a_plain_class_gets_typed_options_that_count_in_the_runs_identity(tmp_path, monkeypatch):
    source = "class Plain:\n    def __init__(self, tries: int = 2): self.tries = tries\n    evolve = print\n"
    (tmp_path / "plain_evolver.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    name = "plain_evolver:Plain"
    assert evolvers.evolver(name, {"tries": "3", "max_calls": "9"}).tries == 3
    default, same, other = (evolvers.identity(name, given) for given in ({}, {"tries": "2"}, {"tries": "3"}))
    assert default == same != other
    with pytest.raises(BadInput, match=r"tries: .* valid integer"):
        evolvers.check([name], {"tries": "many"})
