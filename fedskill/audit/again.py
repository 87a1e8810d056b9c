"""Audits a stored run again. No agent runs, and no model is called unless a roster is given."""

from pathlib import Path

from fedskill import config
from fedskill.audit import add_controls, audit_cell
from fedskill.config.rosters import Roster
from fedskill.errors import BadInput, Crash, DamagedRecord, Outage
from fedskill.llm import Models, access
from fedskill.records import crashes
from fedskill.records.budget import Budget
from fedskill.records.store import RunStore
from privacy import AuditError, Detector


def audit_run(
    folder: Path, ner: str | None, rules: Path | None, roster_name: str | None, max_cost: float | None
) -> list[str]:
    """Returns what could not be audited."""
    run = RunStore(folder)
    if (stored := run.existing_record()).imported:
        raise BadInput(f"{folder} holds imported logs: audit those with `fedskill import --tasks`")
    roster = access.affordable(config.roster(roster_name), roster_name, max_cost) if roster_name else None
    if roster:
        _refuse_other_clients(roster, stored.identity)
    faults: list[str] = []
    try:
        detector = Detector(ner, rules)
        for store in run.cells():
            try:
                with run.lock(store.folder.name), crashes.contained(store):
                    if not ((record := store.record()) and record.complete):
                        raise Outage("it has not finished")
                    models = Models.of(roster, Budget(run, max_cost), store) if roster else None
                    audit = audit_cell(store, record, detector, models).audit
                faults += [f"{store.folder.name}: {name}" for name in (audit.unread if audit else ())]
            except (Crash, DamagedRecord, Outage) as error:
                faults.append(f"{store.folder.name}: {error}")
    except AuditError as error:
        raise BadInput(str(error)) from error
    add_controls(run)
    return faults


def _refuse_other_clients(roster: Roster, identity: dict[str, str]) -> None:
    if changed := [name for name, value in roster.identity().items() if identity.get(name, value) != value]:
        raise BadInput(
            f"--models must be the run's roster, with an `audit` added. Changed: {', '.join(changed)}"
        )
