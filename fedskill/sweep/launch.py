"""Opens a run before its cells, and writes its tables after them, with or without pytest."""

from collections.abc import Iterable, Mapping, Sequence

from fedskill.errors import BadInput
from fedskill.llm import access
from fedskill.records.budget import Budget
from fedskill.records.cells import Cell
from fedskill.records.plan import Plan
from fedskill.records.store import RunStore
from fedskill.sweep import runs
from fedskill.sweep.spec import Sweep
from fedskill.trial import agents


def plans(sweep: Sweep, cells: Sequence[Cell]) -> dict[Cell, Plan]:
    from fedskill.sweep.cell import plan_cell

    families, sweep = sweep.task_families(), sweep.selecting(cells)
    return {cell: plan_cell(sweep, cell, families[cell.family]) for cell in cells}


def start(sweep: Sweep, cells: Sequence[Cell], command: str, options: str) -> dict[Cell, Plan]:
    planned, present = plans(sweep, cells), {*sweep.stored, *(cell.setting for cell in cells)}
    if missing := [name for pair in sweep.compare for name in pair if name not in present]:
        raise BadInput(f"--compare names {missing[0]}, which -k leaves out and the run folder lacks")
    for client in dict.fromkeys(client for plan in planned.values() for client in plan.seated):
        agents.require(client.harness, sweep.roster.models[client.backbone])
    runs.begin(sweep, cells, command, options)
    if not sweep.replay:
        access.greet(sweep.roster, Budget(RunStore(sweep.run_dir), sweep.max_cost))
    return planned


def counted(planned: Mapping[Cell, Plan]) -> str:
    trials, exams, hostile = trial_counts(planned.values())
    more = f" and {exams} in the exam" * bool(exams) + f", besides {hostile} by adversaries" * bool(hostile)
    return f"{len(planned)} cells, {trials} trials{more}"


def trial_counts(planned: Iterable[Plan]) -> tuple[int, int, int]:
    """The honest clients' in the rounds and in the exam, and the adversaries'."""
    trials = exams = hostile = 0
    for plan in planned:
        trials += sum(len(plan.attended(client)) for client in plan.tasks) * plan.attempts
        trials += sum(plan.scored.values())
        exams += sum(plan.exams.values())
        hostile += sum(len(plan.attended(one.client.id)) for one in plan.adversaries)
    return trials, exams, hostile


def finish(sweep: Sweep) -> str:
    """Returns the report's summary."""
    from fedskill import audit, report

    run = RunStore(sweep.run_dir)
    with run.lock("tables"):
        audit.add_controls(run)
        try:
            return report.write([run.folder], compare=sweep.compare)
        except BadInput as error:
            if not sweep.compare:
                raise
            report.write([run.folder])
            raise BadInput(f"{error}. The report was written without --compare") from None
