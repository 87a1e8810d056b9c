"""A whole cell on three real CLIs, started as a user would."""

import json
import re

import pytest

import tasks_manifest
from fedskill.records.cells import Cell
from fedskill.records.store import RunStore
from tasks_manifest.kit import program
from tasks_manifest.kit.office import Office
from tests import sweeps
from tests.clis.driving import KEY, installed, open_skill, served, shell
from tests.clis.streams import Turn, streaming
from tests.sandboxes.machines import available

PAPERS = ("qwen-code", "claude-code", "kimi-code")
FAMILY = tasks_manifest.family("invoice_audit")


def rulings(request, level):
    """Of the seat whose office the instruction names."""
    offices = [Office(FAMILY, "0", seat) for seat in range(3)]
    [office] = [o for o in offices if o.pose(o.task(level))[0].instruction.partition(",")[0] in request]
    return list(office.rulings.values())


def solves(request):
    """It opens the skills that its CLI lists, reads the data, and knows the rules from the second round."""
    seen = json.dumps(request, ensure_ascii=False)
    level = next(level for level in (1, 2) if FAMILY.heading(level) in seen)
    if "I run it." in seen:
        return Turn("Done.")
    skills = set(re.findall(r"(?:- |<name>\\n)([a-z-]*invoice[a-z-]*)", seen)) if level > 1 else ()
    scripts = (program.viewer(), program.solution(FAMILY, level, rulings(seen, level) if level > 1 else ()))
    calls = [open_skill(request, name) for name in skills]
    calls += [shell(request, f"python3 - <<'PYTHON'\n{script}PYTHON") for script in scripts]
    return Turn("I run it.", calls)


@pytest.mark.heavy
def test_three_clis_learn_together_for_two_rounds(tmp_path):
    installed(*PAPERS)
    available("bubblewrap")
    with streaming(solves) as server:
        roster = server.roster(**served(server, price={"input": 1, "output": 1})).model_dump(
            exclude_defaults=True
        )
        for seat, harness in zip(roster["seats"], PAPERS, strict=True):
            seat["harness"] = harness
        (tmp_path / "roster.yaml").write_text(json.dumps(roster))
        code, output = sweeps.typed(
            *("fedskill", "run", "-k", "hetero_mixed", "--family=invoice_audit", "--rounds=2", "--exam=0"),
            *("--models=roster.yaml", "--max-cost=5", "--run-dir=run"),
            cwd=tmp_path,
        )
    assert code == 0, output
    record = (
        RunStore(tmp_path / "run").cell(Cell(setting="hetero_mixed", family="invoice_audit", seed=0)).record()
    )
    assert record.complete
    assert tuple(client.harness for client in record.clients) == PAPERS
    assert [(trial.reward, trial.ending) for trial in record.trials] == [(0, "finished"), (1, "finished")] * 3
    for trial in record.trials:
        assert trial.skills_opened == trial.skills_listed
        assert (trial.skills_opened > 0) == (trial.round == 2)
        assert trial.usage["agent"].calls == 2
    (trajectories,) = (corpus for corpus in record.audit.corpora if corpus.name == "trajectory")
    assert trajectories.total.entities > 0
    assert KEY not in output
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ] == []
