"""A folder of the first edition's results is never added to, and never stands in the way."""

import shutil
from pathlib import Path

import pytest

from fedskill import report
from fedskill.errors import BadInput
from fedskill.sweep import runs
from fedskill.trial.tasks.contents import folder_digest
from tests.sweeps import resolved, rows, run, sweep_of


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(
        Path(__file__).with_name("format1.tar.xz"), folder := tmp_path / "reports/simulated"
    )
    return folder


def test_the_default_run_goes_beside_it_and_a_named_one_is_refused(old):
    before, sweep = folder_digest(old), resolved("--family=lab_units")
    runs.begin(sweep, sweep.cells(), "pytest", "")
    assert sweep.run_dir == resolved().run_dir == old.with_name("simulated-edition2")
    assert folder_digest(old) == before
    with pytest.raises(BadInput, match="holds edition 1"):
        runs.begin(named := resolved(f"--run-dir={old}"), named.cells(), "pytest", "")


def test_a_report_names_each_edition_and_does_not_pool_them(old, tmp_path):
    run(sweep_of(tmp_path / "new", "no_skills", families=("vendor_risk",), rounds=1))
    report.write([old, tmp_path / "new"], tmp_path / "both")
    assert {row["run"] for row in rows(tmp_path / "both", "reward.csv")} == {"simulated", "new"}
    text = (tmp_path / "both/report.md").read_text()
    assert (
        "built-in, edition 1:" in text and "built-in, edition 2, agreement 0.75, feedback explained:" in text
    )
