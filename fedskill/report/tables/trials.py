"""Every scored attempt, for programs. People are shown the other tables."""

from fedskill.records.cells import CellRecord, TrialRecord
from fedskill.report.pools import Pool
from fedskill.report.table import Row, Table
from fedskill.report.tables.attainment import LEVELS

FIELDS = (
    *("reward", "checks_passed", "ending", "rollouts", "skills_listed", "skills_opened", "patch"),
    *("upload_bytes", "broadcast_bytes", "library_skills", "library_bytes", "judge"),
)


def trials(pool: Pool) -> Table:
    rows = [
        _row(record, trial, phase)
        for record in pool.cells
        for phase, own in (("rounds", record.trials), ("exam", record.exam))
        for trial in own
    ]
    return Table("trials", "Trials", "Each first attempt, and each task of the exam.", rows, [])


def _row(record: CellRecord, trial: TrialRecord, phase: str) -> Row:
    client = next(client for client in record.clients if client.id == trial.client)
    usage = trial.usage.get("agent")
    return {
        **record.cell.model_dump(),
        "client": client.id,
        **client.model_dump(include={"seat", "backbone", "harness"}),
        "phase": phase,
        "round": trial.round,
        "task": trial.task,
        "outcome": trial.outcome,
        **{name: getattr(trial, name) for name in FIELDS},
        **{f"ceiling_{level}": getattr(trial.ceiling, level, None) for level in LEVELS},
        **{f"agent_{n}": getattr(usage, n, None) for n in ("prompt_tokens", "completion_tokens", "cost_usd")},
    }
