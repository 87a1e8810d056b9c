"""What only the Docker sandbox has: images, users, a network and an engine."""

import json
import socket
import subprocess
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import docker
import pytest

from fedskill.cli import main
from fedskill.common.parallel import concurrently
from fedskill.errors import BadInput, Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial import sandboxes
from fedskill.trial.sandboxes.base import DISK, Limits
from fedskill.trial.sandboxes.docker import engine
from fedskill.trial.sandboxes.docker.box import Container
from fedskill.trial.sandboxes.docker.images import image_for
from tasks_manifest import skillflow
from tests.sandboxes.machines import available, write
from tests.tasks.samples import task_folder

BASE = "python:3.11-slim"


@pytest.fixture
def api():
    available("docker")
    with engine.connect() as api:
        yield api


def context(folder, *lines):
    return write(folder, {"Dockerfile": "\n".join([f"FROM {BASE}", *lines]), "data": uuid.uuid4().hex})


def test_a_missing_engine_is_named_and_no_lesser_sandbox_stands_in(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    with pytest.raises(BadInput, match="DOCKER_HOST"):
        sandboxes.choose(None, trusted=False, needs_image=True)
    with pytest.raises(BadInput, match="--sandbox=docker"):
        sandboxes.choose("process", trusted=False, needs_image=True)


@pytest.mark.heavy
def test_an_image_is_built_once_for_its_content(api, tmp_path, monkeypatch):
    builds, build = [], type(api).build
    monkeypatch.setattr(
        type(api), "build", lambda *given, **named: builds.append(1) or build(*given, **named)
    )
    environment = Environment(context=context(tmp_path, "COPY data /data"), image="harbor-prebuilt:task-1")
    (tag,) = set(concurrently(lambda _: image_for(api, environment), range(3)))
    assert len(builds) == 1
    write(tmp_path, {"data": uuid.uuid4().hex})
    assert image_for(api, environment) != tag
    assert image_for(api, environment.model_copy(update={"image": BASE})) == BASE


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("line", "seconds", "cause"),
    [
        ("RUN echo no such $((6 * 7)) package; exit 3", 600, "no such 42 package"),
        ("RUN sleep 20", 2, "2 s"),
    ],
)
def test_a_failed_build_is_an_outage_with_its_cause(api, tmp_path, line, seconds, cause):
    environment = Environment(context=context(tmp_path, line), build_timeout=seconds)
    with pytest.raises(Outage, match=cause), available("docker").open(environment):
        pass


@pytest.mark.heavy
def test_skillflows_base_image_is_never_pulled(api, tmp_path, monkeypatch):
    monkeypatch.setattr(skillflow, "BASE_IMAGES", ("localhost/not-built:1",))
    environment = Environment(context=context(tmp_path, "# FROM localhost/not-built:1"))
    with pytest.raises(Outage, match="fedskill tasks image skillflow"):
        image_for(api, environment)


@pytest.mark.heavy
def test_a_container_has_the_tasks_limits_network_and_label_and_is_removed(api):
    environment = Environment(image=BASE, cpus=0.5, memory_mb=300, network=True)
    with available("docker").open(environment) as box:
        found = api.inspect_container(box.id)
        assert "eth0" in box.run("cat /proc/net/route", timeout=60).text
    limits = [found["HostConfig"][key] for key in ("CpuQuota", "Memory", "PidsLimit")]
    assert limits == [50_000, 300 << 20, 1024]
    assert found["Config"]["Labels"]["fedskill"] == "box"
    assert not api.containers(filters={"id": box.id})


@pytest.mark.heavy
def test_an_outside_task_runs_with_its_images_folder_variables_and_users(api, tmp_path, capsys):
    changes = {
        "environment/Dockerfile": f"FROM {BASE}\nENV TZ=Asia/Tokyo\nWORKDIR /tmp\nUSER nobody\n",
        "task.toml": '[verifier]\nuser = "daemon"\n[solution.env]\nN = "42"',
        "solution/solve.sh": "[[ $(id -un)$PWD$TZ == nobody/tmpAsia/Tokyo ]] && echo $N >answer.txt",
        "tests/test.sh": "[[ $(id -un; cat *.txt) == daemon?42 ]]; echo $((!$?)) >/logs/verifier/reward.txt",
    }
    assert main(["tasks", "check", str(task_folder(tmp_path / "task", changes))]) == 0
    assert "1 of 1 tasks are sound in the docker sandbox" in capsys.readouterr().out


@pytest.mark.heavy
def test_a_task_with_an_image_and_no_dockerfile_finds_its_files(api, tmp_path):
    changes = {
        "task.toml": f'[environment]\ndocker_image = "{BASE}"\nworkdir = "/data"',
        "environment/Dockerfile": None,
        "environment/in/given.txt": "42",
        "solution/solve.sh": "cp in/given.txt answer.txt",
    }
    assert main(["tasks", "check", str(task_folder(tmp_path / "task", changes))]) == 0


@pytest.mark.heavy
def test_a_buildkit_flag_is_never_given_to_the_builder(api, tmp_path):
    with pytest.raises(Outage, match="docker build"):
        image_for(api, Environment(context=context(tmp_path, "RUN --mount=a ls"), image="not-built:1"))


@pytest.mark.parametrize(
    ("faults", "ended", "overrun"), [(2, False, DISK), (9, False, None), (2, True, DISK), (9, True, Outage)]
)
def test_a_file_that_vanishes_while_the_engine_measures_fails_no_command(faults, ended, overrun):
    raced = {"message": "snapshotter.Usage failed for db1a: lstat /fs/tmp/f17: no such file or directory"}
    replies = iter([(500, raced)] * faults + [(200, [{"Id": "db1a", "SizeRw": 2 << 20}])])

    class Engine(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = next(replies)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Engine) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        api = docker.APIClient(f"tcp://127.0.0.1:{server.server_port}", version="1.44")
        keeper = SimpleNamespace(census=lambda: (1, 0), trim=lambda excess: None)
        try:
            with engine.as_outage("run a command"):
                found = Container(api, "db1a", keeper, "/", "0", Limits(disk_mb=1))._overrun(ended=ended)
        except Outage:
            found = Outage
        server.shutdown()
    assert found == overrun


@pytest.mark.heavy
def test_clean_removes_a_dead_runs_container_and_no_other(api):
    with subprocess.Popen(["true"]) as ended:
        pass
    dead = {"fedskill.owner": f"{socket.gethostname()}:{ended.pid}"}
    made = [
        api.create_container(BASE, "true", labels=labels)["Id"]
        for labels in (dead, engine.container_labels(), {})
    ]
    try:
        assert main(["clean"]) == 0
        assert [bool(api.containers(all=True, filters={"id": id})) for id in made] == [False, True, True]
    finally:
        for container in made:
            engine.remove(api, container)
