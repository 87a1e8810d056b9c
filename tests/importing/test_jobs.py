import io
import json
import tarfile

import pytest

from fedskill.cli import main
from fedskill.errors import BadInput
from fedskill.importing.cells import CHECKSUM_NOTE, ORDER_NOTE
from fedskill.importing.run import import_logs
from tests.importing import logs
from tests.importing.logs import imported, put
from tests.report import runs


@pytest.fixture
def root(tmp_path):
    return tmp_path / "logs"


def only_cell(root):
    (cell,) = imported(root)[0].values()
    return cell


def raised(name, **fields):
    return {"exception_info": {"exception_type": name, "exception_message": "Marta Okafor", **fields}}


def test_rounds_follow_the_clock_and_the_job_names_the_setting(root):
    logs.job(root / "With Skills", "10h")
    cell = only_cell(root)
    assert cell.cell.id == "with_skills-sales_tax-seed00"
    assert [(t.round, t.task, t.outcome) for t in cell.trials] == [
        (1, "task-9", "passed"),
        (2, "task-8", "failed"),
        (3, "task-7", "failed"),
    ]
    usage = cell.trials[0].usage["agent"]
    assert (usage.prompt_tokens, usage.cached_tokens, usage.cost_usd) == (100, 40, None)


@pytest.mark.parametrize(
    ("reward", "fields", "outcome"),
    [
        (1.0, raised("AgentTimeoutError"), "passed"),
        (0.0, raised("SomethingNew"), "failed"),
        (0.0, raised("ApiRateLimitError"), "unscored"),
        (0.0, raised("ApiRateLimitError", policy_override={"has_valid_reward": True}), "failed"),
        (0.0, {"step_results": [raised("VerifierTimeoutError")]}, "unscored"),
        (None, {}, "unscored"),
        (None, {"verifier_result": {"rewards": {"accuracy": 1}}}, "passed"),
        (None, {"verifier_result": {"rewards": {"accuracy": 1, "style": 0}}}, "unscored"),
    ],
)
def test_an_outage_is_not_a_zero(root, reward, fields, outcome):
    logs.trial(root / "job", "a", reward, **fields)
    cell = only_cell(root)
    assert cell.trials[0].outcome == outcome
    assert "Okafor" not in cell.model_dump_json()


def test_a_task_is_named_as_its_folder_even_where_its_path_is_redacted(root):
    logs.trial(root / "job", "first", 1, task_id={"path": "/tasks/Weighted-Ri<REDACTED>"})
    logs.trial(root / "job", "second", 1, task_id={"path": "/tasks/Weighted-Ri<REDACTED>"}, minute=1)
    logs.trial(root / "job", "acme/Third", 1, task_id={"path": "C:\\tasks\\third"}, minute=2)
    assert [trial.task for trial in only_cell(root).trials] == ["first", "second", "third"]


def test_a_second_attempt_is_a_second_seed(root):
    for minute, (task, reward) in enumerate([("a", 0), ("a", 1), ("b", 1), ("b", 1)]):
        logs.trial(root / "job", task, reward, minute=minute)
    cells, _ = imported(root)
    assert [[trial.reward for trial in cell.trials] for cell in cells.values()] == [[0, 1], [1, 1]]


def test_tasks_that_changed_or_came_in_another_order_are_noted(root):
    logs.job(root / "one", "11")
    assert only_cell(root).notes == ()
    logs.trial(root / "two", "task-8", 1, task_checksum="edited")
    logs.trial(root / "two", "task-9", 1, minute=1)
    assert {cell.notes for cell in imported(root)[0].values()} == {(ORDER_NOTE, CHECKSUM_NOTE)}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text) | {"new_field": "é"}, ensure_ascii=False).encode(),
    ],
)
def test_a_result_as_an_editor_saves_it_reads_the_same(root, saved):
    (path,) = logs.job(root / "job", "1")
    clean = only_cell(root)
    path.write_bytes(saved(path.read_text()))
    assert only_cell(root) == clean


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:90].encode(), "Invalid JSON"),
        (lambda text: text.encode("utf-16"), "not UTF-8"),
        (lambda text: text.replace('"reward": 1.0', '"reward": NaN').encode(), "rewards.reward"),
        (lambda text: text.replace('"reward": 1.0', '"reward": "Okafor"').encode(), "rewards.reward"),
    ],
)
def test_a_bad_result_costs_only_itself_and_is_named(root, spoil, cause):
    first, _ = logs.job(root / "job", "10")
    first.write_bytes(spoil(first.read_text()))
    cells, (skipped,) = imported(root)
    (cell,) = cells.values()
    assert (len(cell.trials), cell.complete) == (1, False)
    assert skipped.startswith("job/task-9__0/result.json") and cause in skipped and "Okafor" not in skipped


def test_the_command_reports_what_it_read_and_exits_1_for_the_rest(root, tmp_path, capsys):
    logs.job(root / "plain", "100")
    logs.job(root / "helped", "111")[2].write_text("")
    names = ["--setting", "plain=no_skills", "--setting", "helped=fixed_skills"]
    assert main(["import", str(root), "--run-dir", str(tmp_path / "run"), *names]) == 1
    said = capsys.readouterr()
    assert "skipped helped/task-7__2/result.json" in said.err
    assert "fixed_skills passed 2 and no_skills passed 1" in " ".join(said.out.split())
    assert "--setting plain=no_skills" in (tmp_path / "run/report.md").read_text()


def test_a_later_import_adds_cells_and_never_replaces_trials(root, tmp_path):
    logs.job(root / "one", "10")
    logs.job(tmp_path / "more/two", "11")
    logs.job(tmp_path / "other/one", "01")
    for folder in (root, root, tmp_path / "more"):
        import_logs(folder, tmp_path / "run")
    with pytest.raises(BadInput, match="holds other trials as one-sales_tax-seed00"):
        import_logs(tmp_path / "other", tmp_path / "run")
    passed = {row["setting"]: row["passed"] for row in runs.tables_of(tmp_path / "run")["success"].rows}
    assert passed == {"one": 1, "two": 2}


def test_bad_input_is_refused_with_its_cause_and_nothing_is_written(root, tmp_path, capsys):
    logs.job(root / "job", "1")
    (tmp_path / "empty").mkdir()
    with tarfile.open(tmp_path / "escapes.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../outside"), io.BytesIO())
    sweep = runs.save(tmp_path / "sweep", [])
    for words, cause in [
        ([tmp_path / "absent"], "neither a folder nor a file"),
        ([tmp_path / "empty"], "holds no trial"),
        ([put(tmp_path / "notes.txt", "words")], "not a whole tar archive"),
        ([tmp_path / "escapes.tar"], "cannot be unpacked safely"),
        ([root, "--setting", "jbo=no_skills"], "names no folder of the logs: jbo"),
        ([root, "--ner", "en_core_web_sm"], "needs --tasks"),
        ([root, "--run-dir", sweep], "holds a sweep"),
    ]:
        assert main(["import", "--run-dir", str(tmp_path / "run"), *map(str, words)]) == 2
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
