"""A run folder is extended by what fits it, and refuses what does not."""

from collections import Counter
from unittest.mock import Mock

import pytest

from fedskill import report
from fedskill.audit import audit_cell
from fedskill.cli import main
from fedskill.client.client import Client
from fedskill.common import prompts
from fedskill.config.setting import Setting
from fedskill.errors import BadInput, DamagedRecord, Outage
from fedskill.protocol.steps import BARRED
from fedskill.records.store import RunStore
from fedskill.sweep import runs
from fedskill.sweep.cell import faults, run_cell
from fedskill.trial.tasks.builtin import BuiltIn
from privacy import Detector
from tests.provider import provider, says, simulate
from tests.survival.watching import calls
from tests.sweeps import rows, run, sweep_of, tables


def alone(folder, **options):
    sweep = sweep_of(folder, "self_evolve", **{"rounds": 1, **options})
    single = sweep.settings["self_evolve"].model_copy(update={"clients": 1})
    return sweep.model_copy(update={"settings": {"self_evolve": single}})


def test_more_rounds_seeds_and_families_extend_a_run(tmp_path):
    more = {"rounds": 2, "seeds": 2, "families": ("invoice_audit", "lab_units")}
    for folder, sweeps in {"grown": [{}, more, {}], "whole": [more]}.items():
        for options in sweeps:
            run(alone(tmp_path / folder, **options))
        report.write([tmp_path / folder])
    assert tables(tmp_path / "grown") == tables(tmp_path / "whole")
    assert calls(tmp_path / "grown") == calls(tmp_path / "whole")


def test_a_changed_roster_prompt_or_task_is_refused_by_name(tmp_path, monkeypatch):
    run(sweep := alone(tmp_path))
    edited = prompts.identity() | {"prompt client/prompts/reflect.md": "edited"}
    monkeypatch.setattr(prompts, "identity", lambda: edited)
    monkeypatch.setattr(BuiltIn, "digest", lambda self: "edited")
    with pytest.raises(
        BadInput, match=r"Changed: roster, prompt client/prompts/reflect\.md, family invoice_audit"
    ):
        run(alone(tmp_path, roster=sweep.roster.model_copy(update={"max_turns": 3})))


def test_a_guard_with_another_detector_is_refused(tmp_path):
    for setting in ("hetero_cc", "guarded"):
        runs.begin(sweep := sweep_of(tmp_path, setting), sweep.cells(), "pytest", "")
    runs.begin(sweep := sweep_of(tmp_path, "hetero_cc", ner="en_core_web_lg"), sweep.cells(), "pytest", "")
    with pytest.raises(BadInput, match="Changed: the guard's detector"):
        runs.begin(sweep := sweep_of(tmp_path, "guarded", ner="en_core_web_lg"), sweep.cells(), "pytest", "")


def test_a_verifier_that_times_out_gets_one_more_try(tmp_path):
    assert main(["tasks", "export", str(tmp_path / "tasks"), "--family=invoice_audit"]) == 0
    task = tmp_path / "tasks/invoice_audit/first_batch"
    (task / "tests/test.sh").write_text("sleep 60")
    (task / "task.toml").write_text((task / "task.toml").read_text().replace("= 120", "= 0.2"))
    sweep = alone(tmp_path / "run", tasks=tmp_path / "tasks")
    with pytest.raises(Outage, match="once more"):
        run(sweep)
    [record] = run(sweep)
    assert (record.complete, [trial.outcome for trial in record.trials]) == (True, ["unscored"])


def test_a_damaged_record_is_named_costs_one_cell_and_is_made_again_for_nothing(tmp_path):
    first, second = run(sweep := alone(tmp_path, seeds=2))
    paid, damaged = calls(tmp_path), tmp_path / "cells" / first.cell.id / "cell.json"
    damaged.write_text("{")
    with pytest.raises(DamagedRecord, match=f"{damaged} is damaged"):
        run_cell(sweep, first.cell)
    assert run_cell(sweep, second.cell) == second
    assert first.cell.id in report.write([tmp_path])
    assert len(tables(tmp_path)["reward.csv"].splitlines()) == 2
    for path in damaged.parent.rglob("*.json"):
        path.unlink()
    assert (run(sweep), calls(tmp_path)) == ([first, second], paid)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, Outage("down"), ZeroDivisionError("Ana Ortiz")])
def test_an_interrupted_extension_takes_nothing_away_and_is_not_run_unasked(tmp_path, monkeypatch, stop):
    def stopped(self, experience, round, learn=Client.learn):
        if round == 3:
            raise stop
        return learn(self, experience, round)

    [finished] = run(short := alone(tmp_path, exam=1))
    with monkeypatch.context() as patched, pytest.raises((KeyboardInterrupt, Outage, ZeroDivisionError)):
        patched.setattr(Client, "learn", stopped)
        run(alone(tmp_path, rounds=3, exam=1))
    paid, store = calls(tmp_path), RunStore(tmp_path).cell(finished.cell)
    assert store.record().model_copy(update={"error": ""}) == finished
    assert bool(store.record().error) == (stop is not KeyboardInterrupt) and "Ana" not in store.record().error
    assert audit_cell(store, finished, Detector(), None) == finished
    assert (run(short), calls(tmp_path)) == ([finished], paid)
    [longer] = run(alone(tmp_path, rounds=3, exam=1))
    assert (len(longer.trials), [trial.round for trial in longer.exam]) == (3, [3])


def test_a_command_runs_only_its_own_clients_rounds_and_exam(tmp_path):
    def grown(clients, **asked):
        others = Setting(name="other", clients=clients, server={})
        sweep = sweep_of(tmp_path / str(clients), "self_evolve", others, **asked)
        record = run_cell(sweep.model_copy(update={"run_dir": tmp_path}), sweep.cells()[0])
        return [sorted(Counter(t.client[:2] for t in part).items()) for part in (record.trials, record.exam)]

    assert grown(1, rounds=2, exam=1) == [[("c0", 2)], [("c0", 1)]]
    assert grown(2, rounds=1, exam=2) == [[("c0", 2), ("c1", 1)], [("c0", 1), ("c1", 2)]]
    assert grown(1, rounds=2, exam=2) == [[("c0", 2), ("c1", 1)], [("c0", 2), ("c1", 2)]]


def test_a_baseline_that_went_further_still_has_the_exam_of_a_shorter_cell(tmp_path):
    def exam_pairs(setting, **asked):
        sweep = sweep_of(tmp_path, setting, exam=1, **asked)
        run(sweep)
        said = report.write([tmp_path])
        found = [row["pairs"] for row in rows(tmp_path, "contrasts.csv") if row["phase"] == "exam"]
        return found, "-k self_evolve" in said

    lone, served = Setting(name="self_evolve", clients=1), Setting(name="served", clients=1, server={})
    exam_pairs(lone, rounds=2)
    assert exam_pairs(served, rounds=1) == (["0"], True)
    assert exam_pairs(lone, rounds=1) == (["1"], False)
    assert [row["tasks"] for row in rows(tmp_path, "exam.csv")] == ["1", "1"]


@pytest.mark.parametrize("kind", [KeyError, SystemExit])
def test_an_unexpected_exception_leaves_a_record_of_the_rounds_that_are_done(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(Client, "sit_exam", Mock(side_effect=kind("Ana Ortiz")))
    with pytest.raises(kind):
        run(sweep := alone(tmp_path, rounds=2, exam=1))
    record = RunStore(tmp_path).cell(sweep.cells()[0]).record()
    assert (record.complete, len(record.trials)) == (False, 2)
    assert kind.__name__ in record.error and "Ana" not in record.error


def test_a_trial_that_the_output_limit_stops_twice_stays_unscored_and_the_cell_goes_on(tmp_path):
    def answer(request):
        is_first = "first batch" in request["messages"][-1]["content"] or "cut off" in str(
            request["messages"]
        )
        return says("I wonder.", "length") if is_first and request.get("tools") else simulate(request)

    with provider(answer) as server:
        sweep = alone(tmp_path, roster=server.roster(), rounds=2)
        with pytest.raises(Outage, match=r"cut off at the limit.*once more"):
            run(sweep)
        [record] = run(sweep)
    assert [(trial.reward is None, trial.ending) for trial in record.trials] == [
        (True, BARRED),
        (False, "finished"),
    ]
    assert record.complete and BARRED in faults(sweep, record)[0]
