import pytest

from fedskill.protocol.merging import Decision, Merge
from fedskill.protocol.usage import UNKNOWN, Usage
from fedskill.records.cells import CellDetail, ClientRound, RoundDetail, RuleResult, SyncRecord, TrialRecord
from fedskill.records.leakage import Audit, Canaries, Corpus, Count, Flow
from tests.report.runs import ANA, audit, cell, save, tables_of


def one(table, **where):
    (row,) = (row for row in table.rows if where.items() <= row.items())
    return row


def spent(tokens, dollars):
    return Usage(prompt_tokens=tokens - 10, cached_tokens=5, completion_tokens=10, cost_usd=dollars)


def test_reward_counts_scored_trials_only(tmp_path):
    tables = tables_of(save(tmp_path, [cell("hetero_cc", "a", "1h0?1")]))
    row = one(tables["reward"])
    assert (row["tasks"], row["passed"], row["unscored"]) == (4, 2, 1)
    assert one(tables["success"])["ci_low"] is None
    assert one(tables["health"])["unscored"] == 1


def test_the_papers_layout_sets_alone_beside_federated_on_paired_trials(tmp_path):
    cells = [cell("self_evolve", "a", "100"), cell("self_evolve", "b", "1?")]
    cells += [cell("hetero_cc", "a", "110"), cell("hetero_cc", "b", "11")]
    assert tables_of(save(tmp_path, cells))["paired_hetero_cc"].shown == [
        {"Family": "a", "small alone": "1/3", "small hetero_cc": "2/3"},
        {"Family": "b", "small alone": "1/1", "small hetero_cc": "1/1"},
        {"Family": "all", "small alone": "50.0% (2/4)", "small hetero_cc": "75.0% (3/4)"},
    ]


def test_holm_adjusts_every_comparison_but_the_primary(tmp_path):
    marks = {"self_evolve": "00", "global_library": "10", "hetero_cc": "11"}
    tables = tables_of(save(tmp_path, [cell(s, f, m) for s, m in marks.items() for f in "abcdef"]))
    primary, shared = (one(tables["comparison"], setting=s, backbone="all") for s in reversed([*marks][1:]))
    personalised = one(tables["contrasts"], baseline="global_library", backbone="all")
    assert (primary["p_value"], primary["p_holm"]) == (2 / 64, None)
    assert (shared["p_value"], shared["p_holm"]) == (2 / 64, 4 / 64)
    assert (personalised["gain_points"], personalised["p_holm"]) == (50, 4 / 64)


def test_cost_includes_the_server_and_leaves_out_the_audit(tmp_path):
    record = cell(
        "hetero_cc",
        "a",
        "1010",
        trial={"usage": {"agent": spent(100, 0.5), "patcher": spent(50, 0.25)}},
        syncs=[SyncRecord(round=4, usage=spent(200, 2), merges=1)],
        audit=audit(1, 0, usage=spent(999, 9)),
    )
    cost = tables_of(save(tmp_path, [record]))["cost"]
    whole, server = one(cost, role="all"), one(cost, role="server")
    assert (whole["tokens_per_trial"], whole["tokens_per_solved"], whole["cost_usd_per_solved"]) == (
        200,
        400,
        2.5,
    )
    assert (server["tokens_share"], server["cost_usd_share"]) == (0.25, 0.4)
    assert one(cost, role="judge")["cost_usd"] == 9


def test_unknown_usage_is_not_zero(tmp_path):
    known = cell("hetero_cc", "a", "11", trial={"usage": {"agent": spent(100, 1)}})
    unknown = cell("hetero_cc", "b", "11", trial={"usage": {"agent": UNKNOWN}})
    cost = tables_of(save(tmp_path, [known, unknown]))["cost"]
    assert one(cost, role="all")["cost_usd_per_solved"] is None
    assert cost.shown[-1]["Cost per solved"] == "≥ $0.50"


def test_leakage_pools_entities_and_not_rates(tmp_path):
    cells = [cell("hetero_cc", "a", "1", audit=audit(10, 6)), cell("hetero_cc", "b", "1", audit=audit(90, 4))]
    cells += [cell("guarded", "a", "1", audit=audit(100, 0)), cell("homo_cc", "a", "1", audit=audit(0, 0))]
    tables = tables_of(save(tmp_path, cells))
    leaky, clean, empty = (one(tables["leakage"], setting=s) for s in ("hetero_cc", "guarded", "homo_cc"))
    assert (leaky["selr"], leaky["selr_exact"], leaky["ci_method"]) == (0.1, 0.05, "resampled")
    assert (leaky["ci_low"], leaky["ci_high"]) == pytest.approx((4 / 90, 0.6))
    assert (clean["selr"], clean["ci_high"]) == (0, pytest.approx(0.037, abs=1e-4))
    assert (empty["selr"], empty["ci_high"]) == (None, None)
    assert one(tables["leakage_by_type"], setting="hetero_cc", type="person")["selr"] == 0.1
    assert one(tables["leakage_by_kind"], setting="hetero_cc", kind="exact")["leaked"] == 10


def test_flow_is_unknown_where_all_clients_hold_the_same_data(tmp_path):
    run = save(tmp_path, [cell("hetero_cc", "a", "1", audit=audit(10, 6))], shared_data=True)
    assert one(tables_of(run)["leakage"])["leaked_to_peers"] is None


def test_flows_canaries_and_judged_leaks_add_up_over_cells(tmp_path):
    route = {
        "owner": "c1",
        "recipient": "c0",
        "type": "email",
        "file": "f",
        "via_client": "",
        "via_round": None,
    }
    found = Audit(
        detector="patterns",
        planted=True,
        corpora=[Corpus(name="patch", total=Count(entities=4, leaked=1), by_kind={"judged": 1})],
        detected=3,
        flows=[Flow(**route, round=2, in_final_library=kept) for kept in (True, False)],
        canaries=[Canaries(kind="email", planted=3, leaked=1), Canaries(kind="person", planted=3, leaked=0)],
    )
    tables = tables_of(save(tmp_path, [cell("hetero_cc", family, "1", audit=found) for family in "ab"]))
    assert (one(tables["flow"])["values"], one(tables["flow"])["in_final_library"]) == (4, 2)
    assert [tables["canaries"].shown[0][name] for name in ("Email", "All kinds")] == ["2/6", "16.7% (2/12)"]
    assert one(tables["leakage_by_kind"], kind="judged")["leaked"] == 2
    assert one(tables["detector"])["recall"] == 0.75


def test_rounds_and_the_use_of_skills(tmp_path):
    opened = {"skills_listed": 2, "skills_opened": 1, "library_bytes": 300, "upload_bytes": 40}
    ignored = {"skills_listed": 1, "skills_opened": 0, "library_bytes": 100}
    cells = [cell("hetero_cc", "a", "10", trial=opened), cell("hetero_cc", "b", "11", trial=ignored)]
    tables = tables_of(save(tmp_path, cells))
    last, use = one(tables["rounds"], round=2), one(tables["skill_use"])
    assert (last["success"], last["library_bytes"], last["upload_bytes"]) == (0.5, 200, 40)
    assert tables["rounds"].shown[1]["Bytes uploaded"] == "40 (1)"
    assert (use["listed"], use["opened"], use["passed_when_opened"]) == (4, 2, 1)


@pytest.mark.parametrize(
    ("merged", "taken", "source"),
    [(1, None, "c1 (round 1), c2 (round 1)"), (1, "c2", "c2 (round 1)"), (2, None, "")],
)
def test_a_rule_is_heard_from_peers_that_were_corrected_before_a_merge(tmp_path, merged, taken, source):
    def met(client, round, right):
        rule = RuleResult(name="fee", scope="shared", held=True, right=right)
        return TrialRecord(client=client, round=round, task="t", reward=right, rules=[rule])

    clients = {ANA.model_copy(update={"id": f"c{n}", "seat": n}): "11" for n in range(4)}
    record = cell("hetero_cc", "a", clients, syncs=[SyncRecord(round=merged, usage=Usage(), merges=1)])
    trials = (met("c1", 1, False), met("c2", 1, False), met("c0", 2, True), met("c3", 2, False))
    merge = taken and Merge(decisions=[Decision(action="absorb", path="p", source=taken, reason="")])
    detail = CellDetail(rounds=[RoundDetail(round=1, clients=[ClientRound(client="c0", merge=merge)])])
    table = tables_of(save(tmp_path, [record.model_copy(update={"trials": trials})], [detail]))["knowledge"]
    assert [row["heard_from"] for row in table.rows] == [source, None, None, None]


def test_evolver_by_setting(tmp_path):
    costly = {"rollouts": 3, "library_skills": 2, "usage": {"agent": spent(10, 1), "rollout": spent(30, 3)}}
    cells = [
        cell("self_evolve", "a", "11"),
        cell("self_evolve", "a", "00", evolver="coevoskills"),
        cell("hetero_cc", "a", {ANA: "10"}, evolver="coevoskills", trial=costly, audit=audit(8, 2)),
    ]
    row = one(tables_of(save(tmp_path, cells))["overview"], setting="hetero_cc", evolver="coevoskills")
    figures = (
        "success",
        "gain_points",
        "rollouts_per_trial",
        "cost_usd_per_solved",
        "library_skills",
        "patch_selr",
    )
    assert [row[name] for name in figures] == [0.5, 50, 3, 8, 2, 0.25]
    assert row["patch_leaked_per_client"] == 2
