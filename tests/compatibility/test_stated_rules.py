"""A family written for the first release, with its rules stated in its files, still works."""

from dataclasses import replace
from pathlib import Path

import pytest

import tasks_manifest
from fedskill import report
from fedskill.simulated import notes, prompt
from fedskill.sweep.cell import faults
from fedskill.trial.tasks import proof
from fedskill.trial.tasks.builtin import BuiltIn
from tests.sandboxes.machines import available
from tests.sweeps import rows, run, sweep_of


@pytest.fixture
def late_fees(monkeypatch):
    def forget():
        prompt._built_in.cache_clear()

    folder = str(Path(__file__).with_name("families"))
    monkeypatch.setattr(tasks_manifest, "__path__", [*tasks_manifest.__path__, folder])
    monkeypatch.setattr(tasks_manifest, "names", lambda: ["late_fees"])
    forget()
    yield tasks_manifest.family("late_fees")
    forget()


def test_it_is_sound_and_check_still_finds_its_faults(late_fees, monkeypatch):
    process, [grace] = available("process"), late_fees.rules
    assert proof.problems(BuiltIn("late_fees"), 1, 0, process) == []
    for rule, problem in (
        (replace(grace, check="very_late"), "breaking the rule grace does not fail its check"),
        (replace(grace, since=3), "a rule applies before its `since`"),
    ):
        monkeypatch.setattr(tasks_manifest, "family", lambda _, rule=rule: replace(late_fees, rules=(rule,)))
        assert problem in proof.problems(BuiltIn("late_fees"), 1, 0, process)[0]


def test_it_runs_with_no_exam_and_no_ceilings(late_fees, tmp_path):
    sweep = sweep_of(tmp_path, "hetero_cc", families=("late_fees",), rounds=3, exam=None)
    [record] = run(sweep)
    assert not faults(sweep, record) and not record.exam
    assert any(trial.reward for trial in record.trials) and any(t.skills_opened for t in record.trials)
    report.write([tmp_path])
    assert rows(tmp_path, "reward.csv") and not rows(tmp_path, "ceilings.csv")


def test_its_rule_is_followed_in_a_strangers_words(late_fees):
    text = "1. The grace is 3 days.\nfree = days <= 3\nBe careful."
    assert [statement.style for statement in notes.read(late_fees, text)] == ["list", "script"]
