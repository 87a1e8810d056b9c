"""A plan in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from fedskill.errors import BadInput
from fedskill.llm import access
from fedskill.planning import power, work
from fedskill.planning.work import Range, Work
from fedskill.records import progress
from fedskill.records.cells import Cell, CellRecord
from fedskill.records.plan import Plan
from fedskill.records.store import RunStore
from fedskill.report.pools import Arm, grouped
from fedskill.sweep import launch
from fedskill.sweep.spec import Sweep


def summary(sweep: Sweep, cells: Sequence[Cell], pilot: Path | None, gain: float, workers: int) -> str:
    sweep = sweep.model_copy(update={"roster": access.priced(sweep.roster)})
    plans, run = launch.plans(sweep, cells), RunStore(pilot or sweep.run_dir)
    stored = run.existing_record() if pilot else run.record()
    records = [record for store in run.cells() if (record := store.record()) and record.complete]
    if pilot and not records:
        raise BadInput(f"--pilot={pilot} holds no finished cell")
    paces = _paces(run, records) if stored and stored.simulated == sweep.roster.simulated else {}
    works = {
        cell: _timed(work.of_cell(sweep, cell, plan, records), plan, paces.get(cell.setting))
        for cell, plan in plans.items()
    }
    groups = [(arm.label, own) for arm, own in grouped(cells, Arm.of).items()]
    rows = [_row(label, own, plans, works) for label, own in [*groups, ("all", list(cells))]]
    whole = sum(works.values(), Work())
    # No run ends before its longest cell.
    low, high = (
        max(whole.seconds[end] / workers, *(w.seconds[end] for w in works.values())) for end in (0, 1)
    )
    return "\n".join(
        [
            f"{launch.counted(plans)}, in {sweep.run_dir}",
            "",
            tabulate(rows, "keys", disable_numparse=True),
            "",
            f"Time with {workers} worker{'s' * (workers > 1)}: {_duration(low)} to {_duration(high)}.",
            f"The ranges run from the pilot's lightest cell to its heaviest ({run.folder})."
            if records
            else f"With no pilot, the ranges assume {_span(work.PROMPT_TOKENS)} prompt tokens a call, "
            "and run up to the limits on turns. A short run and --pilot=DIR narrow them.",
            *["The pilot is simulated, and says nothing about what language models will use or gain."]
            * bool(records and stored and stored.simulated),
            *["--by-round adds the scored trials again for each version that differs, which is not counted."]
            * bool(sweep.frozen and sweep.frozen.by_round),
            "Cells that the run folder already holds are counted too, and will not run again.",
            *_seeds(sweep, plans, records, gain),
        ]
    )


def _paces(run: RunStore, records: Sequence[CellRecord]) -> dict[str, list[float]]:
    """Seconds per trial, by setting."""
    timed = [
        (r, seconds / (len(r.trials) + len(r.exam)))
        for r in records
        if r.trials and not r.evaluation and (seconds := progress.time_taken(run.cell(r.cell)))
    ]
    return {
        name: [pace for _, pace in own]
        for name, own in grouped(timed, lambda one: one[0].cell.setting).items()
    }


def _timed(estimate: Work, plan: Plan, paces: Sequence[float] | None) -> Work:
    trials = sum(launch.trial_counts([plan])[:2])
    return replace(estimate, seconds=(trials * min(paces), trials * max(paces))) if paces else estimate


def _row(
    label: str, cells: Sequence[Cell], plans: Mapping[Cell, Plan], works: Mapping[Cell, Work]
) -> dict[str, str]:
    trials, exams, _ = launch.trial_counts(plans[cell] for cell in cells)
    whole = sum((works[cell] for cell in cells), Work())
    return {
        "Setting": label,
        "Cells": str(len(cells)),
        "Trials": str(trials),
        "Exam": str(exams),
        "Model calls": _span(whole.calls),
        "Cost": _span(whole.dollars, "${:,.2f}") if whole.dollars else "unknown: a model has no price",
    }


def _seeds(
    sweep: Sweep, plans: Mapping[Cell, Plan], pilot: Sequence[CellRecord], gain: float
) -> Iterator[str]:
    by_setting = grouped(plans, lambda cell: cell.setting)
    pairs = sweep.compare or [(n, sweep.settings[n].baseline) for n in by_setting if sweep.settings[n].shares]
    if pairs:
        yield f"\nSeeds needed to see a gain of {gain:g} points in the rounds, with 80% power:"
    for name, other in (pair for pair in pairs if pair[0] in by_setting):
        cells = by_setting[name]
        sides = ([r for r in pilot if r.cell.setting == one] for one in (name, other))
        spread = power.observed(*sides) or power.ASSUMED
        families, trials = len({c.family for c in cells}), launch.trial_counts(plans[c] for c in cells)[0]
        needed = power.seeds(spread, gain, families, trials / len(cells))
        answer = needed or f"none is enough with {families} famil{'y' if families == 1 else 'ies'}"
        yield f"  {name} over {other}: {answer} ({spread.basis})"


def _span(ends: Range, form: str = "{:,.0f}") -> str:
    return " to ".join(dict.fromkeys(form.format(end) for end in ends))


def _duration(seconds: float) -> str:
    unit, size = ("h", 3600) if seconds >= 7200 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f"{seconds / size:,.0f} {unit}"
