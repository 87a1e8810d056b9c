"""The commands of docs/frozen.md, cut down to one model and a few tasks of one family."""

import re
import shlex

import pytest

from fedskill import report
from fedskill.records.store import RunStore
from fedskill.sweep import launch
from fedskill.sweep.cell import faults, run_cell
from tests import sweeps
from tests.support import ROOT

COMMANDS = re.findall(r"^fedskill run (.*) -n auto$", (ROOT / "docs/frozen.md").read_text(), re.MULTILINE)
SMALL = ["--family=commission_tiers", "--repeats=1", "--evolver-option=max_rollouts=4"]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("place", "tasks", "condition", "trained_on"),
    [
        (0, 1, "skillevolver", "a twin"),
        (1, 1, "coevoskills *", "THE SCORED TASK"),
        (2, 3, "skilladaptor", "other tasks"),
    ],
)
def test_each_papers_command_makes_its_main_table(tmp_path, place, tasks, condition, trained_on):
    sweep = sweeps.resolved(
        *shlex.split(COMMANDS[place]), *SMALL, f"--rounds={tasks}", f"--run-dir={tmp_path}"
    )
    cells = [cell for cell in sweep.cells() if cell.setting in ("no_skill_sim_lister", "evolved_sim_lister")]
    plans = launch.start(sweep, cells, "fedskill run", "")
    records = [run_cell(sweep, cell) for cell in cells]
    assert not [fault for record in records for fault in faults(sweep, record)]
    final = [score for record in records for score in record.evaluation.scores if score.round is None]
    assert launch.trial_counts(plans.values())[0] == len(final) + len(records[1].trials)
    assert "Pass rate by condition (simulated)" in report.write([tmp_path])
    table = (tmp_path / "tables/conditions.md").read_text().replace("\\", "")
    assert re.search(rf"{re.escape(condition)}[^|]*\| {trained_on} .*\(\d+/\d+\) \|", table)
    assert (tmp_path / "figures/evolution.png").exists()

    private = RunStore(tmp_path).cell(cells[1]).private
    scored, trained = (
        {path.read_text() for path in private.glob(pattern)}
        for pattern in ("scored/*/truth/*/*", "truth/*/*")
    )
    assert scored and trained and bool(scored & trained) == (trained_on == "THE SCORED TASK")
