"""A task with a Dockerfile is the same machine in bubblewrap and in Docker."""

import pytest

from fedskill.cli import main
from fedskill.errors import Outage
from fedskill.trial.sandboxes.base import DISK, SKILLS, Limits, Mount
from fedskill.trial.tasks import proof
from fedskill.trial.tasks.harbor import load_task
from fedskill.trial.tasks.outside import Outside
from tests.sandboxes.machines import available, offline_index, write
from tests.tasks.samples import CURATED, task_folder

pytestmark = pytest.mark.heavy

BASE = "FROM python:3.11-slim\n"
BUILT = r"""ARG WHO=ana
ENV GREETING="hello $WHO" PATH=/srv/bin:$PATH
WORKDIR /srv
WORKDIR work
COPY data/ in/
COPY *.csv \
     # a comment
     /srv/tables/
COPY a.csv renamed.txt
RUN <<EOF
set -e
# a comment too
echo "$WHO" >run.txt
EOF
RUN python3 - <<'PY' >python.txt && echo more >>python.txt
print(1 << 3, "$WHO")
PY
RUN <<PY
#!/usr/bin/env python3
open("shebang.txt", "w").write("é\n")
PY
COPY <<-one.txt <<"two.txt" notes/
	$GREETING `id` $(id) \n
	one.txt
$GREETING
two.txt
COPY --chmod=755 <<EOF /srv/bin/hi
echo hi
EOF
"""
SERVED = """COPY <<"EOF" /start.sh
python3 -m http.server 8000 --bind 127.0.0.1 --directory /etc &
exec "$@"
EOF
ENTRYPOINT ["sh", "/start.sh"]
"""
ASK = "python3 -c \"import urllib.request as u; print(u.urlopen('http://127.0.0.1:{}').status)\""


@pytest.fixture(autouse=True)
def cache(shared_tmp, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_tmp / "cache"))


@pytest.fixture(params=["bubblewrap", "docker"])
def sandbox(request):
    return available(request.param, Limits(disk_mb=20, processes=40))


def environment(folder, dockerfile, changes=None):
    files = {
        "environment/Dockerfile": BASE + dockerfile,
        "task.toml": "[environment]\nallow_internet = false",
    }
    return load_task(task_folder(folder / "task", files | (changes or {})), "f").environment


def said(box, command, timeout=60):
    return box.run(command, timeout=timeout).text


def test_files_variables_and_heredocs_come_out_alike(sandbox, tmp_path):
    files = {
        "data/.seen": "a\n",
        "data/answers": "b",
        "a.csv": "c\n",
        "b.csv": "d",
        ".dockerignore": "*/ans*",
    }
    changes = {f"environment/{name}": text for name, text in files.items()}
    with sandbox.open(environment(tmp_path, BUILT, changes)) as box:
        assert said(box, "pwd; hi; echo $GREETING$WHO $HOME; ls -A in; ls ../tables").split() == [
            *("/srv/work", "hi", "hello", "ana", "/root", ".seen", "a.csv", "b.csv")
        ]
        assert said(box, "cat *.txt notes/*").splitlines() == [
            *("8 $WHO", "more", "c", "ana", "é", r"hello ana `id` $(id) \n", "$GREETING")
        ]
        assert box.run("mkdir /new && echo x >/new/f; exit 3", timeout=60).exit_code == 3
        assert box.get("/new/f") == b"x\n"


def test_a_curated_skill_reaches_the_reference_solution_and_no_agent(sandbox, tmp_path):
    folder = task_folder(tmp_path / "task", CURATED)
    skills = tmp_path / "library"
    write(skills, {"mine/SKILL.md": "mine"})
    with sandbox.open(load_task(folder, "f").environment, [Mount(skills, SKILLS)]) as box:
        found = said(box, "find /root/.claude /opt /srv /runtime /run -type f -name '*.*' | sort").split()
        assert {"/opt/given.txt", "/srv/given.txt", f"{SKILLS}/mine/SKILL.md"} <= set(found)
        assert not [path for path in found if "sums" in path or "answer" in path]
        assert box.run(f"echo x >{SKILLS}/mine/SKILL.md", timeout=60).exit_code == 1
    assert proof.problems(Outside("f", (folder,)), 0, 0, sandbox) == []


def test_services_last_until_a_limit_is_passed(sandbox, tmp_path):
    config = f"[environment]\nallow_internet = false\nhealthcheck.command = '''{ASK.format(8000)} '''"
    with sandbox.open(environment(tmp_path, SERVED, {"task.toml": config})) as box:
        box.run("python3 -m http.server 8001 --bind 127.0.0.1 & echo started", timeout=60)
        assert box.run("(sleep 2; touch /tmp/late) & sleep 30", timeout=0.5).timed_out
        assert (
            said(box, f"until {ASK.format(8001)} 2>&-; do sleep 1; done; {ASK.format(8000)}") == "200\n200\n"
        )
        assert said(box, "sleep 2; ls /tmp/late 2>&-") == ""
        assert box.run("for n in 1 2; do head -c 15M /dev/zero >/tmp/$n; done", timeout=60).overran == DISK
        assert box.run("for n in {1..60}; do sleep 30 & done; wait", timeout=60).overran == "processes"
        assert "refused" in said(box, ASK.format(8000))


@pytest.mark.parametrize(
    ("dockerfile", "config", "cause"),
    [
        ("ENTRYPOINT echo no $((6 * 7)); exit 1", "", "ENTRYPOINT failed: no 42"),
        (
            "",
            "healthcheck = {command = 'false', retries = 1, timeout_sec = 0.2, interval_sec = 0.2}",
            "health",
        ),
        ("RUN echo no 4\\2 && test -e /none", "", "no 42"),
    ],
    ids=["entrypoint", "healthcheck", "build"],
)
def test_what_does_not_come_up_is_an_outage(sandbox, tmp_path, dockerfile, config, cause):
    given = environment(tmp_path, dockerfile, {"task.toml": f"[environment]\n{config}"})
    with pytest.raises(Outage, match=cause), sandbox.open(given):
        pass


def test_links_lead_nowhere_on_the_host_and_the_box_has_no_network(tmp_path):
    host = write(tmp_path / "host", {"verifier/kept": "private"})
    with available("bubblewrap").open(environment(tmp_path, f"RUN rm -r /logs; ln -s {host} /logs")) as box:
        box.run(f"rm -r /logs; ln -s {host} /logs; ln -s {host} /tests", timeout=60)
        assert box.get("/logs/verifier/kept") is None
        for target in ("/logs/verifier", "/tests"):
            box.put(write(tmp_path / "new", {"fresh": "x"}), target)
            assert box.get(f"{target}/fresh") == b"x"
        assert said(box, "tail -n +3 /proc/net/dev | cut -d: -f1; touch /usr/x 2>&- || echo no").split() == [
            *("lo", "no")
        ]
    assert [path.name for path in host.rglob("*")] == ["verifier", "kept"]


def test_packages_are_installed_only_when_asked_and_are_shared(tmp_path, monkeypatch, capsys):
    available("bubblewrap")
    offline_index(tmp_path, monkeypatch)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    changes = {
        "environment/Dockerfile": "FROM ubuntu:24.04\nRUN apt-get update && apt-get install -y python3-pip\n"
        "WORKDIR /root\nRUN pip3 install --break-system-packages sums==1 factors && python3 -c 'import sums'",
        "solution/solve.sh": "python3 -c 'from factors import *; print(PAIR[0] * PAIR[1])' >answer.txt",
        "tests/test.sh": "set -e\napt-get install -y curl\ncurl -LsSf https://astral.sh/uv/install.sh | sh\n"
        "source $HOME/.local/bin/env\ntouch answer.txt\n[[ $(sums) == 41 ]]\n"
        "uvx --with sums==2 python -c 'import factors' && exit\n"
        "right=$(uvx -p 3.13 --with sums==2 sums)\n"
        "grep -cx $right answer.txt >/logs/verifier/reward.txt",
    }
    for name in "ab":
        task_folder(tmp_path / "f" / name, changes)

    def fedskill(*words):
        return main(["tasks", *words, str(tmp_path / "f")]), capsys.readouterr().out

    code, output = fedskill("check")
    assert code == 1 and "fedskill tasks install" in output
    code, output = fedskill("install")
    assert code == 0 and output.count("pip install") == 2
    assert fedskill("check")[1].endswith("2 of 2 tasks are sound in the bubblewrap sandbox\n")
