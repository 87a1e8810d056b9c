"""A program that the process sandbox forks behaves as in a fresh Python."""

import os
import signal

import pytest

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes.base import Limits
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.verifier import launch, verify
from tests.sandboxes.machines import available

IS_FORK = "import sys; print('openpyxl' in sys.modules)"


def python(box, source, word="PYTHON", timeout=60):
    """Any other word than PYTHON gets a fresh interpreter."""
    return box.run(f"python3 - <<'{word}'\n{source}\n{word}", timeout=timeout)


@pytest.fixture
def box():
    with available("process", Limits(memory_mb=200)).open(Environment()) as box:
        yield box


@pytest.mark.parametrize(
    "source",
    [
        "import os, sys; print(os.getcwd(), os.getenv('HOME'), sys.prefix, sys.path, sys.argv, __file__)",
        "import os; print(hash('a'), os.umask(0), input.__name__, 'Zoë', __name__); input()",
        "import sys; print('out'); print('err', file=sys.stderr); sys.exit('why')",
        "print('before'); import openpyxl; openpyxl.load_workbook('absent.xlsx')",
        "import pandas",
        "x = (1,,)",
        "raise SystemExit(259)",
        "import subprocess; print(subprocess.run('ls /dev/fd; exit 3', shell=True).returncode)",
        "out = open('left', 'w'); out.write('open')",
        "import atexit, threading; atexit.register(print, 2); threading.Timer(0.05, print, [1]).start()",
    ],
)
def test_a_fork_prints_writes_and_ends_as_a_fresh_python(box, source):
    forked, fresh = ((python(box, source, word), box.get("/app/left")) for word in ("PYTHON", "END"))
    assert forked == fresh


def test_only_a_lone_program_that_nothing_shadows_is_forked(box):
    assert [python(box, IS_FORK, word).text for word in ("PYTHON", "END")] == ["True\n", "False\n"]
    assert python(box, f"{IS_FORK}\nPYTHON\ncat <<PYTHON\nmore").text == "False\nmore\n"
    box.run("echo 'print(7)' >csv.py", timeout=60)
    assert python(box, "import csv").text == "7\n"


def test_nothing_that_a_fork_changes_reaches_the_next(box):
    python(box, "import csv, os; csv.mark = os.environ['MARK'] = 'left'")
    assert (
        python(box, "import csv, os; print(hasattr(csv, 'mark'), os.getenv('MARK'))").text == "False None\n"
    )


def test_a_fork_keeps_to_the_limits(box):
    assert python(box, "import time; time.sleep(60)", timeout=0.1).timed_out
    assert python(box, "import os; os.kill(os.getpid(), 15)").exit_code == 143
    assert python(box, "import time; held = b'x' * (210 << 20); time.sleep(60)").overran == "memory"


def test_a_lost_parent_is_an_outage_and_is_replaced(box):
    parent = int(python(box, "import os; print(os.getppid())").text)
    assert parent != os.getpid()
    with pytest.raises(Outage, match="has ended"):
        python(box, f"import os, time; os.kill({parent}, {signal.SIGKILL:d}); time.sleep(60)")
    assert python(box, IS_FORK).text == "True\n"


def test_a_built_in_tasks_solution_and_verifier_are_forked(tmp_path):
    task, _ = BuiltIn("invoice_audit").task(0, 0, 0, tmp_path)
    for name in ("solution/solve.py", "tests/verify.py"):
        (task.folder / name).write_text(IS_FORK)
    with available("process").open(task.environment) as box:
        box.put(task.folder / "solution", "/solution")
        assert box.run(launch(box, "/solution/solve.sh"), timeout=60).text == "True\n"
        assert verify(box, task).feedback.endswith("True")
