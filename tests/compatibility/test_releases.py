"""What users wrote or stored with an earlier release still works."""

import csv
import shutil
from pathlib import Path

import pytest

from fedskill import history
from fedskill.cli import main
from fedskill.errors import DamagedRecord
from fedskill.llm.recording import Recording
from fedskill.store import RunStore
from tests.compatibility import interface
from tests.survival.watching import calls
from tests.sweeps import tables

STORED = sorted(Path(__file__).parent.glob("format*.tar.xz"))


def test_every_released_name_argument_and_flag_is_still_there():
    released = set(interface.RELEASED.read_text().splitlines())
    assert "fedskill run --max-cost" in released
    assert sorted(released - interface.current()) == []


def rows(folder):
    return {name: list(csv.DictReader(text.splitlines())) for name, text in tables(folder).items()}


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request, tmp_path):
    """A simulated run with its tables, as the first release of its format wrote it."""
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


@pytest.mark.parametrize("command", ["report", "audit"])
def test_a_stored_run_gives_its_tables_again(stored, command):
    before = rows(stored)
    for name in before:
        (stored / name).unlink()
    assert main([command, str(stored)]) == 0
    for name, now in rows(stored).items():
        assert (
            before[name]
            and [{column: row[column] for column in before[name][0]} for row in now] == before[name]
        )


def test_a_stored_runs_private_records_open_whole(stored):
    for store in RunStore(stored).cells():
        record = store.record()
        rebuilt = history.record(record.cell, store.get("plan", history.Plan), store)
        assert (rebuilt.trials, rebuilt.syncs) == (record.trials, record.syncs)
        assert store.detail().rounds
    assert calls(stored)
    for cell, key in calls(stored):
        assert Recording(stored / "cells" / cell / "private/calls.jsonl").get(key).reply


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99}')
    with pytest.raises(DamagedRecord, match="upgrade fedskill"):
        RunStore(tmp_path).record()
    assert STORED
