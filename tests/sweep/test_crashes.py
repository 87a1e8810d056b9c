"""An unforeseen error in a cell shows its type and place, and keeps all else under private/."""

import errno
import logging
import os
import sys
import threading
import warnings

import pytest

from fedskill.audit import again
from fedskill.cli import main
from fedskill.errors import Crash, Outage
from fedskill.protocol.tasks import Environment
from fedskill.records import crashes
from fedskill.records.cells import RunRecord
from fedskill.records.store import CellStore, RunStore
from fedskill.trial import sandboxes
from tests.audit.cells import Written
from tests.sweeps import typed

PRIVATE = "Maria Lindqvist"


def crash(*_):
    """Lets the value out in every way that a library or a plug-in might."""
    held = PRIVATE
    warnings.warn(f"warned of {held}", stacklevel=1)
    stray = threading.Thread(target=int, args=[f"stray {held}"])
    stray.start()
    stray.join()
    try:
        raise KeyError(f"chained {held}")
    except KeyError as error:
        raise ValueError(f"raised {held}") from error


def crash_aloud(*_):
    print("printed", PRIVATE)
    logging.getLogger("library").error("logged %s", PRIVATE)
    crash()


def pytest_collection_finish():
    """Only where this file is given as a plug-in."""
    from fedskill.sweep import cell

    cell.run_cell = crash_aloud


def test_no_option_of_pytest_shows_a_private_value(tmp_path):
    words = "pytest suites -p tests.sweep.test_crashes -n1 -k hetero_cc --family=invoice_audit"
    loud = "-l -rA --tb=long --full-trace -W default -o junit_logging=all"
    junit = tmp_path / "junit.xml"
    code, output = typed(*words.split(), *loud.split(), f"--run-dir={tmp_path}/run", f"--junitxml={junit}")
    assert code == 1
    for shown in (output, junit.read_text()):
        assert "unexpected ValueError at sweep/test_crashes.py:" in shown and PRIVATE not in shown
    [log] = tmp_path.glob("run/cells/*/private/errors.log")
    for way in ("warned of", "stray", "chained", "raised", "printed", "logged"):
        assert f"{way} {PRIVATE}" in log.read_text()


@pytest.mark.filterwarnings("default")
def test_a_crash_in_an_audit_costs_one_cell_and_shows_no_value(tmp_path, monkeypatch, capsys, recwarn):
    RunStore(tmp_path).save_record(RunRecord(version="1", roster="r", simulated=True, tasks="built-in"))
    for family in "fg":
        cell = Written(tmp_path, family)
        cell.saw("a", 1, PRIVATE, {PRIVATE: "person"})
        cell.audit()
    monkeypatch.setattr(again, "audit_cell", crash)
    assert main(["audit", str(tmp_path)]) == 2
    shown = "".join([*capsys.readouterr(), *(str(warning.message) for warning in recwarn)])
    assert shown.count("unexpected ValueError") == 2 and PRIVATE not in shown
    assert f"raised {PRIVATE}" in (cell.store.private / "errors.log").read_text()


@pytest.mark.parametrize(
    ("error", "kind", "said"),
    [
        (OSError(errno.ENOSPC, "full", f"skills/{PRIVATE}"), Crash, "No space left on device"),
        (SystemExit(PRIVATE), Crash, "unexpected SystemExit"),
        (Outage("the provider is down"), Outage, "the provider is down"),
    ],
)
def test_only_our_own_errors_keep_their_message(tmp_path, error, kind, said):
    hook = sys.unraisablehook
    with pytest.raises(kind, match=said) as caught, crashes.contained(CellStore(tmp_path)):
        raise error
    assert PRIVATE not in str(caught.value) and sys.unraisablehook is hook


def test_a_file_that_cannot_be_copied_into_a_sandbox_is_not_named(tmp_path):
    os.mkfifo(tmp_path / PRIVATE)
    environment = Environment(workspace=tmp_path)
    with pytest.raises(Outage, match="not copied") as caught, sandboxes.sandbox("process").open(environment):
        pass
    assert PRIVATE not in str(caught.value)
