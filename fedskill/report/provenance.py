"""Where a report's figures come from, and the commands that make them again."""

from collections.abc import Iterable

from fedskill.report.pools import Pool
from fedskill.report.statement import Statement
from fedskill.report.table import counted
from fedskill.report.tables.rewards import trials_of


def provenance(pool: Pool) -> list[Statement]:
    audits = [record.audit for record in pool.cells if record.audit]
    backbones = _listed(client.backbone for record in pool.cells for client in record.clients)
    detectors = (audit.detector + (", against planted values" if audit.planted else "") for audit in audits)
    scores = [s for r in pool.cells if r.evaluation for own in r.evaluation.libraries for s in own.scores]
    trials = counted(len(scores), "score") if pool.frozen else counted(len(trials_of(pool.cells)), "trial")
    size = f"{counted(len(pool.families), 'family', 'families')}, {trials}"
    commands = tuple(dict.fromkeys(command for run in pool.runs for command in run.commands))
    identity = pool.as_one_run().identity
    shape = "".join(
        f", {name} {identity[name]}" for name in ("edition", "agreement", "feedback") if name in identity
    )
    return [
        Statement("Version", f"fedskill {_listed(run.version for run in pool.runs)}"),
        Statement("Roster", f"{_listed(run.roster for run in pool.runs)}: {backbones}"),
        Statement("Tasks", f"{pool.runs[0].tasks}{shape}: {size} in {counted(len(pool.cells), 'cell')}"),
        Statement("Seeds", ", ".join(map(str, sorted({record.cell.seed for record in pool.cells})))),
        Statement("Sandbox", _listed(name for run in pool.runs for name in run.sandboxes) or "not recorded"),
        Statement("Detector", "; ".join(sorted(set(detectors))) or "none: not audited"),
        Statement("Reproduce", "" if commands else "no command was recorded", commands),
    ]


def _listed(items: Iterable[str]) -> str:
    return ", ".join(sorted(set(items)))
