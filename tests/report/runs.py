"""Small run folders whose right answers can be worked out by eye."""

import csv

from fedskill.protocol.messages import Profile
from fedskill.records.cells import Cell, CellRecord, RunRecord, TrialRecord
from fedskill.records.leakage import Audit, Corpus, Count
from fedskill.records.store import RunStore
from fedskill.report import analysis, pools

ANA = Profile(id="c0", seat=0, backbone="small", harness="builtin")
REWARDS = {"1": 1.0, "0": 0.0, "h": 0.5, "?": None}
HOSTILE = "=1+1 </script><img id=evil src=x> [a](b) *c* `d` | $e$ \\input{f} & 5% _g_\x1b[2J\n# h"


def cell(setting, family, marks, *, seed=0, evolver="reflect", trial=None, **fields):
    """`marks` has one character per round, for one client or by client: 1, 0, h (half) or ? (unscored)."""
    marks = marks if isinstance(marks, dict) else {ANA: marks}
    trials = [
        TrialRecord(client=client.id, round=n, task=f"task{n}", reward=REWARDS[mark], **(trial or {}))
        for client, own in marks.items()
        for n, mark in enumerate(own, 1)
    ]
    return CellRecord(
        cell=Cell(setting=setting, family=family, seed=seed, evolver=evolver),
        clients=tuple(marks),
        rounds=max(map(len, marks.values())),
        trials=tuple(trials),
        **fields,
    )


def audit(entities, leaked, *, corpus="patch", sent=True, **fields):
    total = Count(entities=entities, leaked=leaked, leaked_exact=leaked // 2)
    found = Corpus(name=corpus, sent=sent, total=total, by_type={"person": total}, by_kind={"exact": leaked})
    return Audit(detector="patterns", planted=True, corpora=(found,), **fields)


def save(folder, cells, details=(), **fields):
    store = RunStore(folder)
    defaults = {"version": "0.1", "roster": "simulated", "simulated": True, "tasks": "built-in"}
    store.save_record(RunRecord(**defaults | fields))
    for record in cells:
        store.cell(record.cell).save_record(record)
    for record, detail in zip(cells, details, strict=False):
        store.cell(record.cell).save_detail(detail)
    return folder


def rows(text, **where):
    found = csv.DictReader(text.splitlines())
    return [row for row in found if all(row[column] == value for column, value in where.items())]


def analyses(*folders):
    return [analysis.analyse(pool) for pool in pools.load(folders)]


def tables_of(*folders):
    """The tables of folders that pool, without the second that the figures take."""
    (only,) = analyses(*folders)
    return only.tables
