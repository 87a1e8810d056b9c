"""What changes from round to round: success, libraries, traffic and the use of skills."""

from collections.abc import Iterable
from statistics import fmean

from fedskill.report.pools import Pool, by_family, grouped
from fedskill.report.table import Row, Table, arm_of, number, share
from fedskill.report.tables.attainment import ceiling_rates
from fedskill.report.tables.rewards import pass_rate, tally, trials_of

MEANS = {
    "library_skills": ("Skills", ".1f"),
    "library_bytes": ("Library bytes", ",.0f"),
    "upload_bytes": ("Bytes uploaded", ",.0f"),
    "broadcast_bytes": ("Bytes broadcast", ",.0f"),
    "skills_listed": ("Skills listed", ".1f"),
    "skills_opened": ("Skills opened", ".1f"),
}


def known_mean(values: Iterable[int | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def rounds(pool: Pool) -> Table:
    rows = []
    for arm, records in pool.arms.items():
        families = [grouped(trials_of(own), lambda trial: trial.round) for own in by_family(records).values()]
        for round_, trials in sorted(grouped(trials_of(records), lambda trial: trial.round).items()):
            row: Row = {**arm._asdict(), "round": round_, "trials": len(trials)}
            row |= pass_rate(family[round_] for family in families if round_ in family)
            row |= {f"ceiling_{level}": rate for level, rate in ceiling_rates(trials).items()}
            for field in MEANS:
                values = [getattr(trial, field) for trial in trials]
                row |= {field: known_mean(values), f"{field}_known": len(values) - values.count(None)}
            rows.append(row)
    return Table.of(
        "rounds",
        "Libraries and traffic by round",
        "Means per client. Where only some trials recorded a figure, their number is in brackets.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Round": str(row["round"]),
            "Passed": share(row["passed"], row["tasks"]),
            **{title: _mean(row, field, spec) for field, (title, spec) in MEANS.items()},
        },
    )


def skill_use(pool: Pool) -> Table:
    rows = []
    for arm, records in pool.arms.items():
        known = [t for t in trials_of(records) if t.skills_listed is not None and t.skills_opened is not None]
        listed = [trial for trial in known if trial.skills_listed]
        opened = [trial for trial in listed if trial.skills_opened]
        after = {f"{column}_when_opened": count for column, count in tally(opened).items()}
        if known:
            rows.append({**arm._asdict(), "trials": len(known), "listed": len(listed), "opened": len(opened)})
            rows[-1] |= after
    return Table.of(
        "skill_use",
        "Use of skills",
        "Trials in which any skill was listed to the agent; of those, the ones in which it opened any.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Listed": share(row["listed"], row["trials"]),
            "Opened": share(row["opened"], row["listed"]) if row["listed"] else "",
            "Passed after opening": (
                share(row["passed_when_opened"], row["tasks_when_opened"]) if row["opened"] else ""
            ),
        },
    )


def _mean(row: Row, field: str, spec: str) -> str:
    known = row[f"{field}_known"]
    return number(row[field], spec) + (f" ({known})" if 0 < known < row["trials"] else "")
