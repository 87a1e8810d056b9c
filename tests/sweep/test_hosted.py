"""A sweep against a provider that fails, charges and keeps keys."""

import json
from random import Random

import pytest

from fedskill import report
from fedskill.errors import BadInput, Halt, Outage
from fedskill.records.budget import Budget
from fedskill.records.store import RunStore
from fedskill.sweep.cell import faults
from tests.llm.test_faults import TRANSIENT, error
from tests.provider import provider, simulate
from tests.sweeps import resolved, run, sweep_of, tables, typed

PRICE = {"input": 0, "output": 100}


def finish(folder, roster, **options):
    [record] = run(sweep_of(folder, "hetero_cc", roster=roster, rounds=2, **options))
    report.write([folder])
    return record, tables(folder)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    with provider() as server:
        return folder, server, finish(folder, server.roster(price=PRICE))


def test_one_call_in_five_failing_changes_nothing(tmp_path, clean):
    draws, kinds = Random(0), [fault for name, fault in TRANSIENT.items() if name != "hang"]
    with provider(
        lambda request: draws.choice(kinds) if draws.random() < 0.2 else simulate(request)
    ) as server:
        assert finish(tmp_path, server.roster(price=PRICE)) == clean[2]
    assert len(server.requests) > len(clean[1].requests)


def test_an_outage_is_unscored_holds_up_the_merge_and_reruns(tmp_path, clean):
    with provider(
        lambda request: error(500) if request["model"] == "scripter" else simulate(request)
    ) as server:
        sweep = sweep_of(tmp_path, "hetero_cc", roster=server.roster(price=PRICE, retries=1), rounds=2)
        with pytest.raises(Outage):
            run(sweep)
        record = RunStore(tmp_path).cell(sweep.cells()[0]).record()
        assert (record.complete, record.syncs) == (False, ())
        assert [trial.outcome == "unscored" for trial in record.trials] == [False, False, True]
        assert "unscored" in faults(sweep, record)[0]
        server.answer = simulate
        assert finish(tmp_path, sweep.roster) == clean[2]
    assert len(server.requests) == len(clean[1].requests) + 2


def test_a_spent_budget_stops_the_run_and_a_higher_one_resumes_it(tmp_path, clean):
    with provider() as server:
        for _ in range(2):
            with pytest.raises(Halt, match="budget is spent"):
                finish(tmp_path, server.roster(price=PRICE), max_cost=0.5)
        assert len(server.requests) < len(clean[1].requests)
        assert finish(tmp_path, server.roster(price=PRICE), max_cost=100) == clean[2]
    assert len(server.requests) == len(clean[1].requests)
    record, spent = clean[2][0], Budget(RunStore(tmp_path), None).spent()
    assert spent["server"] == pytest.approx(sum(sync.usage.cost_usd for sync in record.syncs))
    assert spent["agent"] == pytest.approx(sum(trial.usage["agent"].cost_usd for trial in record.trials))


def test_a_replay_needs_no_provider_and_a_miss_calls_none(tmp_path, clean):
    with provider() as server:
        roster = server.roster(price=PRICE, api_key_env="NOT_SET_ANYWHERE")
        assert finish(tmp_path, roster, replay=clean[0]) == clean[2]
        with pytest.raises(Outage, match="holds no reply"):
            run(sweep_of(tmp_path, "hetero_cc", roster=roster, rounds=3, replay=clean[0]))
    assert server.requests == []


def test_a_bad_key_stops_the_run_with_one_line_and_is_written_nowhere(tmp_path):
    with provider(lambda request: error(401, message="Bad key sk-secret")) as server:
        roster = server.roster_file(tmp_path, api_key_env="MY_KEY")
        words = (f"--models={roster}", f"--run-dir={tmp_path}/run", "--sandbox=process")
        code, output = typed("pytest", "suites", "--family=lab_units", *words, env={"MY_KEY": "sk-secret"})
    assert (code, "refused the key" in output, len(server.requests) <= 3) == (4, True, True), output
    assert "sk-secret" not in output + "".join(
        p.read_text() for p in (tmp_path / "run").rglob("*") if p.is_file()
    )


def test_a_hosted_roster_needs_a_cap(monkeypatch):
    for name in ("DASHSCOPE_KEY", "MOONSHOT_KEY"):
        monkeypatch.setenv(name, "x")
    with pytest.raises(BadInput, match="--max-cost=USD"):
        resolved("--models=paper")


@pytest.mark.heavy
def test_ten_workers_keep_to_one_cap(tmp_path):
    costs = []

    def answer(request):
        reply = simulate(request)
        costs.append(reply["usage"]["completion_tokens"] * PRICE["output"] / 1e6)
        return reply

    with provider(answer) as server:
        roster = server.roster_file(tmp_path, price=PRICE, max_concurrency=4, api_key_env="MY_KEY")
        words = (f"--models={roster}", f"--run-dir={tmp_path}/run", "--sandbox=process", "--max-cost=6")
        code, output = typed("pytest", "-n", "10", "-k", "hetero_cc", *words, env={"MY_KEY": "sk-secret"})
    assert code != 0 and "budget is spent" in output, output
    assert 6 <= sum(costs) <= 6 + 4 * max(costs)
    assert sum(json.loads((tmp_path / "run/spent.json").read_text())["by_role"].values()) == pytest.approx(
        sum(costs)
    )
    assert "hetero_cc" in (tmp_path / "run/reward.csv").read_text()
    assert not any(b"sk-secret" in p.read_bytes() for p in (tmp_path / "run").rglob("*") if p.is_file())
