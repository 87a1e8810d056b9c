import shutil

import pytest

from fedskill.cli import main
from tests.importing import logs
from tests.importing.logs import CC, imported, put
from tests.report.runs import rows, tables_of
from tests.support import ROOT, shared

FAMILY = "sales_tax"


def test_the_real_logs_give_the_known_figures(tmp_path, capsys):
    assert main(["import", str(shared("data/paper_logs.tar.xz")), "--run-dir", str(tmp_path)]) == 0
    assert "996 trials as 40 cells" in capsys.readouterr().out
    reward, comparison = ((tmp_path / name).read_text() for name in ("reward.csv", "comparison.csv"))
    known = {
        "qwen3.6-plus": (166, 61, 72, 6.60, 2.66, 10.53),
        "glm-5": (166, 62, 72, 5.90, 0.40, 11.41),
        "kimi-k2.5": (166, 60, 68, 4.86, -1.78, 11.50),
        "all": (498, 183, 212, 5.79, 2.30, 9.27),
    }
    for backbone, (tasks, alone, federated, *gain) in known.items():
        own = {} if backbone == "all" else {"backbone": backbone}
        for setting, passed in (("self_evolve", alone), ("hetero_cc", federated)):
            found = rows(reward, setting=setting, **own)
            assert [sum(int(row[name]) for row in found) for name in ("tasks", "passed")] == [tasks, passed]
        (row,) = rows(comparison, setting="hetero_cc", backbone=backbone)
        assert [round(float(row[name]), 2) for name in ("gain_points", "ci_low", "ci_high")] == gain
    published = (ROOT / "reports/published/paper_logs.md").read_text("utf-8")
    assert (tmp_path / "tables/comparison.md").read_text("utf-8") in published
    assert {row["seed"] for row in rows(reward)} == {"0"}
    (health,) = rows((tmp_path / "tables/health.csv").read_text(), setting="hetero_cc")
    assert (health["merges"], health["fallbacks"], health["patches_truncated"]) == ("498", "45", "27")
    (cost,) = rows((tmp_path / "tables/cost.csv").read_text(), setting="self_evolve", role="agent")
    assert cost["tokens"] == ""  # Most of one model's baseline lacks its counts.


def test_all_four_settings_in_both_layouts(tmp_path):
    root = tmp_path / "logs"
    logs.job(root / "1_se/glm-5/F", "1000", learns=True, model="anthropic/glm-5")
    logs.job(root / "1_se/kimi/F", "0000", model="kimi")
    logs.federation(root / "1_se/qwen/F", [("qwen", CC, "1100")])
    logs.federation(root / "2_any_name/F", [("glm-5", CC, marks) for marks in ("1100", "1110", "1000")])
    mixed = [("qwen", "qwen-code", "1111"), ("glm-5", CC, "0h00"), ("kimi", "kimi-cli", "1000")]
    for n, (model, _, _) in enumerate(mixed):
        same = [(model, CC, "1100") for model, _, _ in mixed]
        logs.federation(root / f"3_fed_hetero_cc/{model}/F", same, only=n)
        logs.federation(root / f"4_fed_hetero_mixed_cli/{model}/F", mixed, only=n)
    cells, skipped = imported(root)
    assert (len(cells), skipped) == (4, [])
    assert all(cell.complete and len(cell.clients) == 3 for cell in cells.values())
    comparison = tables_of(tmp_path / "run")["comparison"]
    assert {(row["setting"], row["backbone"]): row["gain_points"] for row in comparison.rows} == {
        ("homo_cc", "glm-5"): 25,
        ("homo_cc", "all"): 25,
        ("hetero_cc", "glm-5"): 25,
        ("hetero_cc", "kimi"): 50,
        ("hetero_cc", "qwen"): 0,
        ("hetero_cc", "all"): 25,
        ("hetero_mixed", "glm-5"): -25,
        ("hetero_mixed", "kimi"): 25,
        ("hetero_mixed", "qwen"): 50,
        ("hetero_mixed", "all"): pytest.approx(100 / 6),
    }
    assert "hetero_mixed over self_evolve: in 8 pairs the baseline ran on another CLI" in comparison.caption


def test_a_manifest_tells_the_setting_unless_the_user_names_it(tmp_path):
    root = tmp_path / "logs"
    logs.federation(root / "a", [("x", CC, "1"), ("y", CC, "1")])
    logs.federation(root / "b", [("x", CC, "1"), ("y", "codex", "1")])
    logs.federation(root / "c", [("x", CC, "1"), ("y", CC, "1")], run="run-2")
    cells, _ = imported(root, settings={"c": "global_library"})
    assert {cell.cell.setting for cell in cells.values()} == {"hetero_cc", "hetero_mixed", "global_library"}


def test_failures_that_the_runner_hides_in_data_fields_are_counted(tmp_path):
    folder = tmp_path / "logs/F"
    logs.federation(folder, [("x", CC, "11"), ("y", CC, "10")])
    put(folder / "round_000/worker_0/patch.json", {"summary": "LLM call failed: x hit max_tokens limit."})
    put(folder / "round_001/worker_0/patch.json", {"summary": "[patcher failed: PermissionError]"})
    memory, agent = "__task_update_failed__:RuntimeError", "__cloud_skill_agent_failed__:RuntimeError"
    put(folder / "round_001/merged_for_u0/merged_patch.json", {"conflicts": [memory], "cost_usd": 0.25})
    put(folder / "round_001/merged_for_u1/merged_patch.json", {"conflicts": [memory, agent], "cost_usd": 0})
    imported(tmp_path / "logs")
    tables = tables_of(tmp_path / "run")
    (health,) = tables["health"].rows
    counted = ("patches_lost", "patches_truncated", "merges", "fallbacks", "memory_failures")
    assert [health[name] for name in counted] == [2, 1, 4, 1, 1]
    (server,) = (row for row in tables["cost"].rows if row["role"] == "server")
    assert (server["cost_usd"], server["cost_usd_logged"]) == (None, 0.75)


def test_a_library_is_measured_after_its_round(tmp_path):
    folder = tmp_path / "logs/F"
    logs.federation(folder, [("x", CC, "11"), ("y", CC, "10")])
    put(folder / "round_001/.snapshots/u0/first/SKILL.md", "abc")
    put(folder / "worker_skills/u0/Sales-&-Tax/first/SKILL.md", "abcd")
    put(folder / "worker_skills/u0/Sales-&-Tax/second/SKILL.md", "ef")
    (cell,) = imported(tmp_path / "logs")[0].values()
    sizes = [(trial.library_skills, trial.library_bytes) for trial in cell.trials]
    assert sizes == [(1, 3), (2, 6), (None, None), (None, None)]


def test_a_copy_counts_once_and_another_run_is_the_next_seed(tmp_path):
    root, workers = tmp_path / "logs", [("x", CC, "11"), ("y", CC, "10")]
    logs.federation(root / "a", workers)
    shutil.copytree(root / "a", root / "a copy")
    shutil.copytree(root / "a", root / "0 backup", ignore=shutil.ignore_patterns("round_001"))
    logs.federation(root / "b", workers, run="run-2")
    cells, _ = imported(root)
    assert {name: len(cell.trials) for name, cell in cells.items()} == {
        f"hetero_cc-{FAMILY}-seed00": 4,
        f"hetero_cc-{FAMILY}-seed01": 4,
    }


def test_missing_clients_and_rounds_make_a_cell_incomplete(tmp_path):
    logs.federation(tmp_path / "logs/F", [("x", CC, "111"), ("y", CC, "101")], only=0)
    shutil.rmtree(tmp_path / "logs/F/round_002")
    (cell,) = imported(tmp_path / "logs")[0].values()
    assert not cell.complete
    assert cell.error == "u0 has 2 of 3 trials; the logs hold 1 of its 2 clients"
