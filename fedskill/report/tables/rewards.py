"""How often first attempts pass."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fedskill.records.cells import CellRecord, TrialRecord
from fedskill.report.pools import Arm, Pool, by_family, grouped
from fedskill.report.stats import rate_interval, ratio
from fedskill.report.table import Row, Table, arm_of, bounds, percent, share, span

ALL = "all"


def tally(trials: Iterable[TrialRecord]) -> Row:
    outcomes = Counter(trial.outcome for trial in trials)
    passed = outcomes["passed"]
    return {"tasks": passed + outcomes["failed"], "passed": passed, "unscored": outcomes["unscored"]}


def trials_of(records: Iterable[CellRecord]) -> list[TrialRecord]:
    return [trial for record in records for trial in record.trials]


def pass_rate(families: Iterable[Sequence[TrialRecord]]) -> Row:
    """The pooled rate, with an interval that resamples families."""
    tallies = [tally(trials) for trials in families]
    passed, tasks = ([row[column] for row in tallies] for column in ("passed", "tasks"))
    interval, _ = rate_interval(passed, tasks) if sum(map(bool, tasks)) > 1 else (None, "")
    return {
        "tasks": sum(tasks),
        "passed": sum(passed),
        "unscored": sum(row["unscored"] for row in tallies),
        "success": ratio(sum(passed), sum(tasks)),
        **bounds(interval),
    }


def reward(pool: Pool) -> Table:
    """Its rows are one per client and cell; people are shown their sums by setting and backbone."""
    rows = [
        {
            "setting": record.cell.setting,
            "client": client.id,
            "backbone": client.backbone,
            "harness": client.harness,
            "family": record.cell.family,
            "seed": record.cell.seed,
            **tally(trial for trial in record.trials if trial.client == client.id),
            "evolver": record.cell.evolver,
            "seat": client.seat,
            "complete": record.complete,
        }
        for record in pool.cells
        for client in sorted(record.clients, key=lambda client: client.id)
    ]
    backbones = sorted({row["backbone"] for row in rows})
    shown = [
        {
            "Setting": arm.label,
            **{name: _passes([row for row in own if row["backbone"] == name]) for name in backbones},
            "All backbones": _passes(own),
            "Unscored": str(sum(row["unscored"] for row in own)),
        }
        for arm, own in grouped(rows, arm_of).items()
    ]
    caption = (
        "First attempts passed, of those scored. Settings differ in their clients: compare them by the gain."
    )
    return Table("reward", "Reward", caption, rows, shown)


def exam(pool: Pool) -> Table:
    caption = (
        "Fresh tasks passed with each frozen library, of those scored. They cover rules met and not met."
    )
    return replace(reward(pool.exam), name="exam", title="Exam", caption=caption)


def success(pool: Pool) -> Table:
    rows = [
        {**arm._asdict(), **pass_rate(map(trials_of, by_family(records).values()))}
        for arm, records in pool.arms.items()
    ]
    return Table.of(
        "success",
        "Success by setting",
        "Pooled over trials. The interval resamples families.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Passed": share(row["passed"], row["tasks"]),
            "95% interval": span(row, percent),
        },
    )


def families(pool: Pool) -> Table:
    rows = []
    for arm, records in pool.arms.items():
        for family, own in by_family(records).items():
            counts = tally(trials_of(own))
            rate = ratio(counts["passed"], counts["tasks"])
            rows.append({**arm._asdict(), "family": family, **counts, "success": rate})
    rates: dict[tuple[str, Arm], str] = {
        (row["family"], arm_of(row)): percent(row["success"]) for row in rows
    }
    shown = [
        {"Family": family, **{arm.label: rates.get((family, arm), "") for arm in pool.arms}}
        for family in pool.families
    ]
    return Table("families", "Success by family and setting", "First attempts passed.", rows, shown)


def _passes(rows: Sequence[Row]) -> str:
    return share(sum(row["passed"] for row in rows), sum(row["tasks"] for row in rows)) if rows else ""
