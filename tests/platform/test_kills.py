import pytest

from tests.sweeps import WITH_EXAM, tables, typed

UNRULY = """
import sys
from pathlib import Path

from fedskill.config.setting import Setting
from tests import sweeps
from tests.survival import kills

setting = Setting(
    name="unruly",
    clients=4,
    participation=0.8,
    late={"rounds": 1},
    newcomers={"round": 2},
    adversaries={"poison": 1, "inject": 1},
    accept="validate",
    server={"strategy": "union"},
)
kills.sweep = lambda folder: sweeps.sweep_of(folder, setting, rounds=3, exam=1)
print(kills.main(Path(sys.argv[1]), 6), "kills")
"""


@pytest.mark.heavy
def test_a_run_with_absent_late_and_hostile_clients_survives_kills(tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY)
    code, output = typed("unruly", tmp_path, env={"TMPDIR": str(tmp_path), "PYTHONPATH": str(tmp_path)})
    assert (code, output.splitlines()[-1]) == (0, "6 kills"), output
    names = (*WITH_EXAM, "trials.csv", "costs.csv", "tables/payloads.csv")
    clean = tables(tmp_path / "undisturbed", names)
    assert "poison" in clean["tables/payloads.csv"]
    for folder in [tmp_path / "killed0", *tmp_path.glob("killed[1-9]*")]:
        assert tables(folder, names) == clean
