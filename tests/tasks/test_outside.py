"""Reading a user's folder of Harbor tasks."""

import json
import re

import pytest

from fedskill.errors import BadInput
from fedskill.trial import tasks
from fedskill.trial.tasks.harbor import load_task
from fedskill.trial.tasks.outside import RANKING
from tests.tasks.samples import task_folder

OLD = """version = "1.0"
[agent]
timeout_sec = 900.0
[environment]
cpus = 2
memory = "2G"
storage = "10G"
allow_internet = false
"""
NEW = """schema_version = "1.4"
[task]
name = "org/answer"
[agent]
timeout_sec = 900
[environment]
cpus = 2
memory_mb = 2048
network_mode = "no-network"
"""


def load(tmp_path, changes):
    return load_task(task_folder(tmp_path / "task", changes), "family")


def test_old_and_new_spellings_and_a_file_from_windows_give_one_task(tmp_path):
    task = load(tmp_path, {"task.toml": NEW})
    assert (task.agent_timeout, task.environment.cpus, task.environment.memory_mb) == (900, 2, 2048)
    assert not task.environment.network
    assert task == load(tmp_path, {"task.toml": OLD})
    assert task == load(tmp_path, {"task.toml": "\ufeff" + OLD.replace("\n", "\r\n")})
    assert load(tmp_path, {}).environment.network


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<!-- harbor-canary GUID 26b5 -->\r\n # Canary string\r\n\r\nDo it.", "Do it."),
        ("# Deploy\n# canary hosts first", "# Deploy\n# canary hosts first"),
    ],
)
def test_only_leading_canary_lines_are_kept_from_the_agent(tmp_path, written, shown):
    assert load(tmp_path, {"instruction.md": written}).instruction == shown


def test_an_image_without_a_dockerfile_gets_the_environments_files(tmp_path):
    changes = {"task.toml": '[environment]\ndocker_image = "a"', "environment/given.txt": "6 x 7"}
    assert load(tmp_path / "built", changes).environment.files is None
    files = load(tmp_path, changes | {"environment/Dockerfile": None}).environment.files
    assert (files / "given.txt").is_file()


def test_what_only_looks_like_a_heredoc_and_one_in_a_prebuilt_image_are_accepted(tmp_path):
    plain = "FROM a\n# RUN <<EOF\nRUN echo 'a <<EOF' $((1 <<N)) && cat <<<word && pip install --link x\n"
    assert load(tmp_path, {"environment/Dockerfile": plain}).environment.context
    changes = {"task.toml": '[environment]\ndocker_image = "a"', "environment/Dockerfile": "RUN <<EOF\nEOF"}
    assert load(tmp_path, changes).environment.image == "a"


def test_a_folder_whose_name_no_record_can_hold_is_refused(tmp_path):
    task_folder(tmp_path / "f/caf\udce9")
    with pytest.raises(BadInput, match="caf\ufffd is not UTF-8"):
        tasks.families(tmp_path)


def test_a_task_gets_a_variables_default_and_never_the_hosts_value(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    assert load(tmp_path, {"task.toml": '[verifier.env]\nA = "${KEY:-none}"'}).verifier_env == {"A": "none"}


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("task.toml", '[[steps]]\nname = "one"', "support steps"),
        ("task.toml", "[environment]\ngpus = 1", "environment.gpus"),
        ("task.toml", '[environment]\nos = "windows"', "environment.os = 'windows'"),
        ("task.toml", '[environment]\nnetwork_mode = "allowlist"', "allowlist"),
        ("task.toml", '[[environment.mcp_servers]]\nname = "x"', "environment.mcp_servers"),
        ("task.toml", '[agent]\nnetwork_mode = "no-network"', "agent.network_mode"),
        ("task.toml", '[verifier]\nenvironment_mode = "separate"', "verifier.environment_mode"),
        ("task.toml", '[environment.env]\nA = "${KEY}"', "${KEY}"),
        ("task.toml", '[environment]\nmemory = "1G"\nmemory_mb = 5', "disagree"),
        ("task.toml", '[agent]\ntimeout_sec = "soon"', "agent.timeout_sec"),
        ("task.toml", '[metadata.fedskill]\nworkspace = ".."', "inside the task"),
        ("task.toml", "version =", "not valid TOML"),
        ("task.toml", OLD.encode("utf-16"), "not UTF-8"),
        ("environment/docker-compose.yaml", "", "docker-compose.yaml"),
        ("environment/Dockerfile", "FROM a\r\nRUN ls \\\r\n && python - <<'PY'\r\nP", "never ends"),
        ("environment/Dockerfile", "FROM a\nrun --mount=type=cache,target=/c ls", "--mount"),
        ("task.toml", '[environment.env]\nA = "\\u0000"', "environment.env.A"),
        ("task.toml", '[environment]\nworkdir = "//a"', "environment.workdir"),
        ("task.toml", "[environment]\ncpus = inf", "environment.cpus"),
        ("environment/Dockerfile", None, "neither environment/Dockerfile"),
        ("instruction.md", " \n", "instruction.md is empty"),
        ("tests/test.sh", None, "no tests/test.sh"),
        ("tests/test.sh", "#!/bin/bash\r\n", "Windows line endings"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_what_cannot_be_run_is_refused_by_name(tmp_path, file, content, named):
    with pytest.raises(BadInput, match=re.escape(named)):
        load(tmp_path, {file: content})


@pytest.fixture
def family(tmp_path):
    folder = tmp_path / "test_tasks" / "Stock & Cash"
    for name in ("task 10", "task 2", "task 1"):
        task_folder(folder / name)
    return folder


def test_tasks_run_in_the_rankings_order_or_else_a_persons(tmp_path, family):
    for given in (tmp_path, family.parent, family):
        assert tasks.families(given)["stock_cash"].task_names == ("task 1", "task 2", "task 10")
    (family / RANKING).write_text(json.dumps(["task 10", "task 1"]), encoding="utf-8-sig")
    assert tasks.families(tmp_path)["stock_cash"].task_names == ("task 10", "task 1", "task 2")


@pytest.mark.parametrize(
    ("ranking", "named"),
    [('["task 3"]', "task 3"), ('["task 1", "task 1"]', "more than once"), ("{}", "a list"), ("[", "JSON")],
)
def test_a_wrong_ranking_is_refused(family, ranking, named):
    (family / RANKING).write_text(ranking)
    with pytest.raises(BadInput, match=named):
        tasks.families(family)


def test_a_familys_digest_follows_its_files_and_not_their_litter(family):
    def digest():
        return tasks.families(family)["stock_cash"].digest()

    before = digest()
    (family / "task 1/.DS_Store").write_text("x")
    assert digest() == before
    (family / "task 1/tests/test.sh").write_text("true")
    assert digest() != before
