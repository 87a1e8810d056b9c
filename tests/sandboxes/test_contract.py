"""What every sandbox promises. Each misbehaving command here is bounded, in case a limit fails."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes.base import DISK, SKILLS, Limits, Mount
from tests.sandboxes.machines import CONFINED, EVERY, available, write
from tests.support import ROOT

BYTES = bytes(range(256)) * 40
SMALL = Limits(processes=40, memory_mb=200, disk_mb=20, read_mb=1)


@pytest.fixture(params=EVERY)
def name(request):
    return request.param


@pytest.fixture
def environment(tmp_path):
    files = {"data/Zoë's file.bin": BYTES, "note.txt": "hello"}
    return Environment(workspace=write(tmp_path / "workspace", files), env={"FROM_TASK": "a b"})


@pytest.fixture
def box(name, environment):
    with available(name, SMALL).open(environment) as box:
        yield box


def say(box, command, **options):
    output = box.run(command, timeout=60, **options)
    assert output.exit_code == 0, output
    return output.text


def sleeper():
    """A command that can be told from every other process on the machine."""
    mark = uuid.uuid4().hex
    return f"(exec -a {mark} sleep 120)", mark


def running(mark):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.read_bytes().startswith(mark.encode()):
                return True
    return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_commands_run_in_the_workspace_and_files_last(box, environment):
    output = box.run(
        "pwd; cat note.txt; echo ' there' >&2; echo new >note.txt; read line; exit 7", timeout=60
    )
    assert (output.text, output.exit_code) == ("/app\nhello there\n", 7)
    assert say(box, "cat /app/note.txt") == "new\n"
    assert (environment.workspace / "note.txt").read_text() == "hello"
    assert box.get("/app/data/Zoë's file.bin") == BYTES
    assert say(box, f"wc -c <<'END'\n{'x' * 200_000}\nEND").strip() == "200001"
    assert say(box, r"printf 'a\377b\0c'") == "a\ufffdb\0c"
    assert box.run("kill -9 $$", timeout=60).exit_code == 137


def test_a_command_sees_the_tasks_variables_and_none_of_the_hosts(name, environment, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    with available(name).open(environment) as box:
        text = say(box, 'echo "$FROM_TASK|$MINE|$SOME_API_KEY|$TZ"', env={"MINE": "it's $(x)\n"})
    assert text == "a b|it's $(x)\n||UTC\n"


def test_python_has_the_promised_packages_and_no_more(box):
    say(box, "python3 -I -c 'import openpyxl, docx, pptx, pypdf'")
    for module in ("pandas", "tasks_manifest"):
        assert "ModuleNotFoundError" in box.run(f"python3 -c 'import {module}'", timeout=60).text


def test_put_replaces_a_folder_and_get_returns_only_a_file_within_the_limit(box, tmp_path):
    box.put(write(tmp_path / "old", {"stale": "x"}), "/tests")
    box.put(write(tmp_path / "new", {"deep/a.bin": BYTES, "empty": ""}), "/tests")
    assert [box.get(f"/tests/{n}") for n in ("stale", "deep/a.bin", "empty")] == [None, BYTES, b""]
    say(box, "mkfifo pipe; head -c 1100000 /dev/zero >large")
    assert [box.get(f"/app/{n}") for n in ("pipe", "large", "data", "absent")] == [None] * 4


def test_a_command_ends_at_its_time_limit_or_its_last_line_with_all_that_it_started(box):
    command, mark = sleeper()
    output = box.run(f"echo begun; {command} & {command}", timeout=3)
    assert (output.text, output.timed_out, output.exit_code) == ("begun\n", True, None)
    seen = []
    output = box.run(
        f"echo one; echo two; {command}", timeout=60, until=lambda s: seen.append(s) or s == "two"
    )
    assert (seen, output.timed_out, output.exit_code) == (["one", "two"], False, None)
    assert say(box, f"{command} & echo left") == "left\n"
    eventually(lambda: not running(mark))


def test_a_flood_of_output_is_cut(box):
    output = box.run("yes | head -c 200000000", timeout=60, max_output=5000)
    assert (output.flooded, output.exit_code, output.text) == (True, None, "y\n" * 2500)
    assert say(box, "echo alive") == "alive\n"


def test_forking_past_the_limit_ends_the_command(box):
    command, mark = sleeper()
    output = box.run(f"for i in {{1..120}}; do {command} & done; wait", timeout=60)
    assert (output.overran, output.exit_code) == ("processes", None)
    eventually(lambda: not running(mark))
    assert say(box, "echo alive") == "alive\n"


def test_using_too_much_memory_ends_the_command(box):
    output = box.run("python3 -c 'import time; x = b\"x\" * (400 << 20); time.sleep(30)'", timeout=60)
    assert output.overran == "memory"
    assert say(box, "echo alive") == "alive\n"


def test_a_filled_folder_loses_its_largest_files_and_keeps_the_work(box):
    output = box.run("echo 42 >answer; for i in {1..8}; do head -c 6M /dev/zero >junk$i; done", timeout=60)
    assert output.overran == DISK
    assert say(box, "cat answer; ls junk* | wc -l").split() == ["42", "3"]


def test_a_link_is_never_followed_on_the_host(box, tmp_path):
    outside = write(tmp_path / "outside", {"verifier/reward.txt": "1"})
    say(box, f"ln -s {outside}/verifier/reward.txt link; ln -s {outside} folder")
    say(box, f"rm -r /logs/verifier; ln -s {outside}/verifier /logs/verifier")
    assert box.get("/app/link") is box.get("/app/folder/verifier/reward.txt") is None
    assert box.get("/logs/verifier/reward.txt") is None
    fresh = write(tmp_path / "fresh", {"a": "b"})
    for target in ("/logs/verifier", "/app/folder/verifier"):
        box.put(fresh, target)
        assert box.get(f"{target}/a") == b"b"
    assert [path.name for path in outside.rglob("*")] == ["verifier", "reward.txt"]


def test_a_box_outlasts_the_loss_of_its_folders(box):
    box.run("chmod 000 data; rm -rf /app /logs", timeout=60)
    assert say(box, "pwd") == "/app\n"


def test_mounts_show_a_folder_a_file_and_a_live_socket(name, environment, tmp_path):
    skills = write(tmp_path / "skills", {"s/SKILL.md": "advice"})
    client = "import socket; s = socket.socket(socket.AF_UNIX); s.connect('/opt/door/sock'); s.send(b'hi')"
    with tempfile.TemporaryDirectory() as door, socket.socket(socket.AF_UNIX) as server:
        file = Mount(skills / "s/SKILL.md", "/opt/tool/one")
        with available(name).open(
            environment, [Mount(skills, SKILLS), Mount(Path(door), "/opt/door"), file]
        ) as box:
            server.bind(f"{door}/sock")
            server.listen()
            assert say(box, f'cat {SKILLS}/s/SKILL.md /opt/tool/one; python3 -c "{client}"') == "advice" * 2
            with server.accept()[0] as connection:
                assert connection.recv(2) == b"hi"
            box.run(f"echo spoilt >{SKILLS}/s/SKILL.md", timeout=60)
    assert (skills / "s/SKILL.md").read_text() == "advice"


def test_a_box_that_cannot_start_is_an_outage(name, environment, tmp_path):
    with (
        pytest.raises(Outage, match="absent"),
        available(name).open(environment, [Mount(tmp_path / "absent", "/opt/x")]),
    ):
        pass


@pytest.mark.parametrize("name", CONFINED)
def test_a_confined_box_has_only_its_own_loopback_and_none_of_the_users_files(box, tmp_path):
    secret = write(tmp_path, {"secret": "x"}) / "secret"
    assert say(box, f"ls {secret} {ROOT}/tasks_manifest/kit 2>/dev/null | wc -l").strip() == "0"
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert "refused" in box.run(f"echo >/dev/tcp/127.0.0.1/{port}", timeout=60).text
    assert say(box, "tail -n +2 /proc/net/route") == ""


@pytest.mark.parametrize("name", CONFINED)
def test_a_mount_in_the_workspace_can_be_neither_changed_nor_moved_out(name, environment, tmp_path):
    skills, outside = write(tmp_path / "skills", {"a": "advice"}), write(tmp_path / "outside", {"b": ""})
    with available(name).open(environment, [Mount(skills, "/app/.cli/skills")]) as box:
        assert "Read-only" in box.run("echo x >.cli/skills/a", timeout=60).text
        box.run(f"mv .cli moved && ln -s {outside} .cli", timeout=60)
        assert say(box, "cat .cli/skills/a moved/skills/a 2>/dev/null; true") == "advice"
    assert [path.name for path in outside.iterdir()] == ["b"]


def test_nothing_outlives_a_killed_run(name, environment):
    available(name)
    command, mark = sleeper()
    program = f"""
from fedskill.trial import sandboxes
from fedskill.protocol.tasks import Environment
with sandboxes.sandbox({name!r}).open(Environment(workspace={str(environment.workspace)!r})) as box:
    box.run("{command} & wait", timeout=120)"""
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"TMPDIR": scratch}
        if name != "docker":
            env["DOCKER_HOST"] = f"unix://{scratch}/no-engine"

        def clean():
            subprocess.run([sys.executable, "-m", "fedskill", "clean"], env=env, cwd=ROOT, check=True)
            return [path for path in Path(scratch).iterdir() if path.is_dir()]

        with subprocess.Popen([sys.executable, "-c", program], env=env, cwd=ROOT) as run:
            try:
                eventually(lambda: running(mark))
                assert len(clean()) == (name != "docker")
                assert running(mark)
            finally:
                run.kill()
        eventually(lambda: not running(mark))
        if name == "docker":
            from fedskill.trial.sandboxes.docker import engine

            with engine.connect() as api:
                owner = {"label": f"fedskill.owner={socket.gethostname()}:{run.pid}"}
                eventually(lambda: not api.containers(all=True, filters=owner))
        assert clean() == []
