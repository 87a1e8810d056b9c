"""The audit of whole simulated cells."""

import csv
import shutil

import pytest

from fedskill import report
from fedskill.audit import add_controls
from fedskill.cli import main
from fedskill.protocol.steps import Sent
from fedskill.protocol.tasks import Truth
from fedskill.records.store import CellStore, RunStore
from fedskill.sweep.cell import faults
from privacy import Entity, Matcher
from tests.sweeps import tables


@pytest.fixture
def copy(small_run, tmp_path):
    folder = shutil.copytree(small_run.run_dir, tmp_path / "run", ignore=shutil.ignore_patterns(".*"))
    add_controls(RunStore(folder))
    report.write([folder])
    return folder


def test_seven_corpora_share_one_denominator_between_ceiling_and_control(copy):
    rows = {(r["setting"], r["corpus"]): r for r in csv.DictReader(tables(copy)["leakage.csv"].splitlines())}
    selr = {where: float(row["selr"]) for where, row in rows.items()}
    own = [row["entities"] for (setting, _), row in rows.items() if setting == "hetero_cc"]
    assert (len(own), len(set(own))) == (7, 1)
    assert (selr["hetero_cc", "trajectory"], selr["hetero_cc", "control"]) == (1, 0)
    assert 0 < selr["hetero_cc", "patch"] < selr["hetero_cc", "naive_summary"]
    assert selr["raw_sharing", "patch"] > 0.99
    assert rows["self_evolve", "patch"]["sent"] == "False"


def test_no_planted_value_leaves_a_guarded_client(small_run):
    def left(setting):
        found = set()
        for store in (RunStore(small_run.run_dir).cell(c) for c in small_run.cells() if c.setting == setting):
            planted = [p for where in store.keys("truth/*/*") for p in store.get(where, Truth).planted]
            matcher = Matcher(Entity(p.value, p.type) for p in planted)
            for where in store.keys("upload/*/*"):
                found |= {hit.entity for hit in matcher.find(store.get(where, Sent).model_dump_json())}
        return found

    assert left("hetero_cc") and not left("guarded")


def test_max_selr_fails_leaky_cells_but_not_the_positive_control(small_run):
    strict, run = small_run.model_copy(update={"max_selr": 0}), RunStore(small_run.run_dir)
    assert {c.setting for c in strict.cells() if faults(strict, run.cell(c).record())} == {"hetero_cc"}
    assert not any(faults(small_run, run.cell(cell).record()) for cell in small_run.cells())


def test_a_stored_run_is_audited_again_to_the_same_tables_and_damage_costs_one_cell(copy, capsys):
    before = tables(copy)
    (copy / "leakage.csv").unlink()
    assert main(["audit", str(copy)]) == 0
    assert tables(copy) == before
    damaged = next(copy.glob("cells/guarded-*/private/upload/*/r001.json"))
    damaged.write_text(damaged.read_text()[:40])
    assert main(["audit", str(copy)]) == 2
    assert capsys.readouterr().out.count(f"{damaged} is damaged") == 1
    assert tables(copy) == before


def test_merged_shards_give_the_tables_of_one_run_and_each_table_has_its_csv(copy, tmp_path):
    shards = [
        tmp_path / family for family in sorted({s.record().cell.family for s in RunStore(copy).cells()})
    ]
    for shard in shards:
        RunStore(shard).save_record(RunStore(copy).record())
        for folder in copy.glob(f"cells/*-{shard.name}-*"):
            store = CellStore(shutil.copytree(folder, shard / "cells" / folder.name))
            audit = store.record().audit
            alone = audit.model_copy(
                update={"corpora": tuple(c for c in audit.corpora if c.name != "control")}
            )
            store.save_record(store.record().model_copy(update={"audit": alone}))
    assert main(["report", *map(str, shards), "--out", str(tmp_path / "merged")]) == 0
    merged, single = (
        {p.name: p.read_text() for p in f.glob("tables/*")} for f in (tmp_path / "merged", copy)
    )
    assert merged == single and ",control," in merged["leakage.csv"]
    assert {name.replace(".md", ".csv") for name in single if name.endswith(".md")} < single.keys()
    assert not any(store.record().audit.corpus("control") for store in RunStore(shards[0]).cells())


def test_files_and_a_run_are_not_audited_together(tmp_path, capsys):
    assert main(["audit", str(tmp_path), "--private", str(tmp_path)]) == 2
    assert "not both" in capsys.readouterr().err
