"""Whatever stops a run, the same command finishes it, with the same tables and no call made twice."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from fedskill import report
from tests.provider import provider
from tests.support import ROOT, need
from tests.survival.watching import calls, has_synced, until
from tests.sweeps import run, start, sweep_of, tables, typed

pytestmark = pytest.mark.heavy

SMALL = (
    "-k",
    "hetero_cc",
    "--family=invoice_audit",
    "--family=lab_units",
    "--rounds=2",
    "--exam=1",
    "--sandbox=process",
)


@pytest.fixture(scope="module")
def undisturbed(shared_tmp):
    folder = shared_tmp / "undisturbed"
    code, output = typed("pytest", *SMALL, f"--run-dir={folder}")
    assert code == 0, output
    return tables(folder), calls(folder)


def test_seeded_kills(tmp_path):
    kills = os.environ.get("FEDSKILL_KILLS", "10")
    code, output = typed("tests.survival.kills", tmp_path, kills, env={"TMPDIR": str(tmp_path)})
    assert (code, output.splitlines()[-1]) == (0, f"{kills} kills"), output
    clean = tmp_path / "undisturbed"
    for folder in [tmp_path / "killed0", *tmp_path.glob("killed[1-9]*")]:
        assert (tables(folder), calls(folder)) == (tables(clean), calls(clean))


def test_ctrl_c_leaves_partial_tables_and_two_commands_at_once_finish_the_run(tmp_path, undisturbed):
    words = ("pytest", *SMALL, f"--run-dir={tmp_path}")
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
    with start(*words, start_new_session=True, preexec_fn=hear) as process:
        until(has_synced(tmp_path), process)
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output) == (2, False), output
    assert "missing" in (tmp_path / "report.md").read_text()
    with start(*words) as one, start(*words) as other:
        outputs = one.communicate()[0] + other.communicate()[0]
    assert (one.returncode, other.returncode) == (0, 0), outputs
    assert (tables(tmp_path), calls(tmp_path)) == undisturbed


def test_a_crashed_workers_cell_goes_on(tmp_path, undisturbed):
    with start("pytest", *SMALL, "-n", "1", f"--run-dir={tmp_path}") as process:
        until(has_synced(tmp_path), process)
        [worker] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(worker), signal.SIGKILL)
        output = process.communicate()[0]
    assert (process.returncode, "1 resumed" in output) == (0, True), output
    assert (tables(tmp_path), calls(tmp_path)) == undisturbed


def test_a_full_disk(tmp_path):
    def mount(*options):
        return subprocess.run(
            ["mount", *options, "tmpfs", tmp_path / "small"], capture_output=True
        ).returncode

    def finish(folder):
        run(sweep_of(folder, "hetero_cc", rounds=2))
        report.write([folder])
        return tables(folder), calls(folder)

    (tmp_path / "small").mkdir()
    need(mount("-t", "tmpfs", "-o", "size=200k") == 0, "only root can make a small disk")
    try:
        with pytest.raises(OSError, match="No space left"):
            finish(tmp_path / "small")
        assert calls(tmp_path / "small") and mount("-o", "remount,size=50m") == 0
        assert finish(tmp_path / "small") == finish(tmp_path / "roomy")
    finally:
        subprocess.run(["umount", tmp_path / "small"], check=True)


def socket_worker(folder, stack):
    """execnet's own server, on a free loopback port, with a folder of its own for everything."""
    folder.mkdir()
    serve = (
        "from execnet.gateway_base import get_execmodel; from execnet.script import socketserver as s;"
        "s.execmodel = get_execmodel('thread'); sock = s.bind_and_listen(('127.0.0.1', 0), s.execmodel);"
        "print(sock.getsockname()[1], flush=True); s.startserver(sock)"
    )
    own = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    process = subprocess.Popen(
        [sys.executable, "-c", serve], cwd=folder, env=own | {"TMPDIR": str(folder)}, stdout=subprocess.PIPE
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process, f"--tx=socket=127.0.0.1:{int(process.stdout.readline())}"


def test_two_hosts_share_no_disk_and_one_is_lost(tmp_path):
    folder, families = (
        tmp_path / "run",
        ("invoice_audit", "lab_units", "payroll_run", "stock_reorder", "ticket_sla"),
    )
    with provider() as model, ExitStack() as stack:
        roster = model.roster_file(tmp_path, price={"input": 0, "output": 1})
        words = (
            "pytest",
            "suites",
            "-k",
            "hetero_cc",
            "--rounds=2",
            "--exam=0",
            "--sandbox=process",
            f"--models={roster}",
        )
        words += (*(f"--family={name}" for name in families), "--max-cost=50")
        (doomed, first), (_, second) = (socket_worker(tmp_path / name, stack) for name in ("one", "other"))
        with start(*words, "-d", first, second, f"--run-dir={folder}") as process:
            until(lambda: list((tmp_path / "one").glob("*/cells/*/private/update/*/r001.json")), process)
            doomed.kill()
            output = process.communicate()[0]
        assert (process.returncode, "the other workers go on" in output) == (0, True), output
        assert typed(*words, f"--run-dir={tmp_path}/local")[0] == 0
    assert (tables(folder), calls(folder)) == (tables(tmp_path / "local"), calls(tmp_path / "local"))
    assert (folder / "spent.json").exists() and not list((tmp_path / "other").rglob("*.json"))


def ssh_host(folder, stack):
    """An sshd of its own on loopback, which lets in only this test's key."""
    sshd = need(shutil.which("sshd", path=f"/usr/sbin:{os.environ['PATH']}"), "sshd is not installed")
    folder.mkdir()
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Root's sshd does not start without it.
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\n"
        f"SetEnv PYTHONPATH={ROOT} TMPDIR={folder}\n"
    )
    (folder / "ssh").write_text(
        f"Host lab\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nUserKnownHostsFile {folder}/known\nBatchMode yes\n"
    )
    process = subprocess.Popen([sshd, "-D", "-e", "-f", folder / "sshd"], stderr=subprocess.PIPE, text=True)
    stack.enter_context(process)
    stack.callback(process.terminate)
    assert "Server listening" in (said := process.stderr.readline()), said
    return f"--tx=ssh=lab//ssh_config={folder}/ssh//python={sys.executable}"


def test_a_worker_over_ssh_gives_the_same_tables_and_is_replaced_when_it_dies(tmp_path, undisturbed):
    host, folder = tmp_path / "host", tmp_path / "run"
    with ExitStack() as stack:
        words = ("fedskill", "run", *SMALL, "-d", ssh_host(host, stack), f"--run-dir={folder}")
        with start(*words) as process:
            until(has_synced(folder), process)
            assert list(host.glob("*/cells/*/private/plan.json"))
            [ssh] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            os.kill(int(ssh), signal.SIGKILL)
            output = process.communicate()[0]
    assert (process.returncode, "1 resumed" in output, "does not answer" in output) == (0, True, False), (
        output
    )
    assert (tables(folder), calls(folder)) == undisturbed


def test_each_host_has_a_fixed_share_of_the_budget(tmp_path):
    with provider() as model, ExitStack() as stack:
        roster = model.roster_file(tmp_path, price={"input": 0, "output": 100})
        workers = [socket_worker(tmp_path / name, stack)[1] for name in ("one", "other")]
        # One cell, so that the idle host's share stays unspent.
        words = ("-k", "hetero_cc", "--family=invoice_audit", "--sandbox=process", "--max-cost=1")
        words += (f"--models={roster}", f"--run-dir={tmp_path}/run")
        code, output = typed("fedskill", "run", *words, "-d", *workers, cwd=tmp_path)
    assert (code, "of $0.5)" in output) == (2, True), output
    assert "hetero_cc" in (tmp_path / "run/reward.csv").read_text()


def test_shards_report_as_one_run(tmp_path, undisturbed):
    for shard in (1, 2):
        assert typed("pytest", *SMALL, f"--shard={shard}/2", f"--run-dir={tmp_path}/{shard}")[0] == 0
    report.write([tmp_path / "1", tmp_path / "2"], tmp_path / "both")
    assert tables(tmp_path / "both")["reward.csv"] == undisturbed[0]["reward.csv"]
    assert sorted(calls(tmp_path / "1") + calls(tmp_path / "2")) == undisturbed[1]
