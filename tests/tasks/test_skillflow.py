"""`fedskill tasks fetch skillflow`, with the real client against a hub on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from fedskill.trial import tasks
from fedskill.trial.tasks.outside import RANKING
from tasks_manifest import skillflow
from tests.support import ROOT, shared
from tests.sweeps import typed
from tests.tasks.samples import FILES

AMPERSAND, OTHER = "Inventory-&-Finance-Integration", "Sales-Pivot-Analysis"
COMMIT = "c0" * 20


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = unquote(urlsplit(self.path).path), self.server.files
        name = path.partition(f"/datasets/{skillflow.DATASET}/resolve/{COMMIT}/")[2]
        if name in files and name not in self.server.refused:
            self.server.sent += [name] * (self.command == "GET")
            self.answer(200, files[name])
        elif path.startswith(f"/api/datasets/{skillflow.DATASET}/tree/"):
            tree = [{"type": "file", "path": n, "size": len(d), "oid": oid(d)} for n, d in files.items()]
            self.answer(200, json.dumps(tree).encode())
        elif path.startswith(f"/api/datasets/{skillflow.DATASET}"):
            info = {"id": skillflow.DATASET, "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            self.answer(200, json.dumps(info).encode())
        else:
            self.answer(403, b"")

    do_HEAD = do_GET

    def answer(self, status, body):
        self.send_response(status)
        for header in {
            "Content-Length": len(body),
            "ETag": f'"{oid(body)}"',
            "X-Repo-Commit": COMMIT,
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *_):
        pass


def oid(data):
    return hashlib.sha1(data).hexdigest()


def dataset(prefix):
    files = {}
    for family in (AMPERSAND, OTHER):
        names = skillflow.manifest()[family]
        files |= {f"{family}/{name}/{path}": text.encode() for name in names for path, text in FILES.items()}
        files[f"{family}/{RANKING}"] = json.dumps(names).encode()
        files[f"{family}/.DS_Store"] = b"\0"
        files[f"{family}/{names[0]}/environment/stock list.xlsx"] = bytes(range(256))
    return {prefix + name: data for name, data in files.items()}


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.sent, server.refused = [], []
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        server.fetch = lambda *words: typed(
            "fedskill", "tasks", "fetch", "skillflow", tmp_path / "my tasks", *words, env=env
        )
        yield server
        server.shutdown()


def test_a_broken_download_shows_no_family_and_the_same_command_finishes_it(hub, tmp_path):
    hub.files = dataset("test_tasks/")
    wanted = sorted(name for name in hub.files if AMPERSAND in name)
    hub.refused = wanted[-1:]
    code, output = hub.fetch("--family", "inventory_finance_integration")
    assert code == 2 and "the same command resumes" in output and "Traceback" not in output
    assert hub.sent and not (tmp_path / "my tasks" / AMPERSAND).exists()
    hub.refused = []
    code, output = hub.fetch("--family", AMPERSAND)
    assert code == 0, output
    assert sorted(hub.sent) == wanted
    (family,) = tasks.families(tmp_path / "my tasks").values()
    assert list(family.task_names) == skillflow.manifest()[AMPERSAND]
    assert (family.folders[0] / "environment/stock list.xlsx").read_bytes() == bytes(range(256))


def test_a_dataset_unlike_the_manifest_is_named(hub):
    order, lost = skillflow.manifest()[AMPERSAND], skillflow.manifest()[OTHER][2]
    hub.files = {n: d for n, d in dataset("").items() if f"/{lost}/" not in n}
    hub.files[f"{AMPERSAND}/{RANKING}"] = json.dumps(order[::-1]).encode()
    code, output = hub.fetch("--family", AMPERSAND, "--family", OTHER)
    assert code == 1
    assert f"its tasks run as {order[-1]}" in output and f"not in its folder: {lost}" in output
    code, output = hub.fetch()
    assert code == 2 and "no longer has the family Compensation-Scenario-Modeling" in output


def test_the_manifest_is_the_papers():
    assert (len(skillflow.manifest()), sum(map(len, skillflow.manifest().values()))) == (20, 166)
    assert skillflow.manifest() == json.loads(shared("data/skillflow_order.json").read_bytes())


def test_the_base_image_pins_the_clis_that_ci_tests():
    image, tested = (
        set(re.findall(r"@[\w/-]+@[\d.]+", path.read_text()))
        for path in (skillflow.DOCKERFILE, ROOT / ".ci/clis")
    )
    assert image == tested and len(image) == 4
