import json

import pytest

from fedskill.common.parallel import concurrently
from fedskill.trial import sandboxes
from fedskill.trial.tasks.harbor import load_task
from fedskill.trial.verifier import verify
from tests.tasks.samples import WITHOUT_IMAGE, task_folder


def verdict(folder, script, before="", **changes):
    task = load_task(task_folder(folder, WITHOUT_IMAGE | {"tests/test.sh": script}), "family")
    with sandboxes.sandbox("process").open(task.environment) as box:
        box.run(before, timeout=60)
        return verify(box, task.model_copy(update=changes))


def writing(files):
    return "".join(f"cat >\"$VERIFIER_LOGS/{name}\" <<'END'\n{text}\nEND\n" for name, text in files.items())


@pytest.mark.parametrize(
    ("files", "reward", "outcome"),
    [
        ({"reward.txt": "1"}, 1, "passed"),
        ({"reward.txt": " 0.979\r"}, 0.979, "failed"),
        ({"reward.json": '{"reward": 1, "style": 0}'}, 1, "passed"),
        ({"reward.json": '{"accuracy": 0.5}', "reward.txt": "1"}, 0.5, "failed"),
    ],
)
def test_either_reward_file_counts_whatever_the_exit_code(tmp_path, files, reward, outcome):
    found = verdict(tmp_path, writing(files) + "exit 3")
    assert (found.reward, found.outcome) == (reward, outcome)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "neither"),
        ({"reward.txt": ""}, "empty"),
        ({"reward.txt": "0,5"}, "malformed"),
        ({"reward.txt": "nan"}, "finite"),
        ({"reward.json": '{"a": 1, "b": 0}'}, "among its keys"),
        ({"reward.json": '{"reward": true}'}, "finite"),
    ],
)
def test_no_usable_reward_is_unscored_even_beside_one_that_the_agent_wrote(tmp_path, files, cause):
    found = verdict(tmp_path, writing(files), before="echo 1 | tee /logs/verifier/reward.{txt,json}")
    assert found.outcome == "unscored" and cause in found.feedback


def test_a_verifier_that_is_cut_short_has_said_nothing(tmp_path):
    found = verdict(tmp_path, writing({"reward.txt": "0"}) + "sleep 60", verifier_timeout=0.5)
    assert found.outcome == "unscored" and "timed out" in found.feedback


def test_feedback_is_the_failed_checks_reasons(tmp_path):
    tests = [
        {"name": "sum", "status": "failed", "message": "stock words", "trace": "def f():\nE   assert 1 == 2"},
        {"name": "form", "status": "passed"},
        {"name": "later", "status": "skipped"},
    ]
    found = verdict(
        tmp_path, writing({"reward.txt": "0", "ctrf.json": json.dumps({"results": {"tests": tests}})})
    )
    assert (found.feedback, found.checks_passed) == ("sum: assert 1 == 2", 0.5)


def test_a_script_runs_under_its_own_interpreter_while_other_threads_start_programs(tmp_path):
    script = (
        "#!/usr/bin/env python3\nimport os\nopen(os.environ['VERIFIER_LOGS'] + '/reward.txt', 'w').write('1')"
    )
    rewards = concurrently(lambda n: verdict(tmp_path / str(n), script).reward, range(12))
    assert rewards == [1] * 12
