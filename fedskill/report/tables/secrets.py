"""What readers could infer of the secret rules and the planted facts, and what each defence cost."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from fedskill.records.leakage import DEFAULT_READER, Matter, Observer, Reading
from fedskill.report.pools import Arm, Pool, by_family, grouped
from fedskill.report.stats import Interval
from fedskill.report.table import Row, Table, Worded, arm_of, bounds, percent, share, span
from fedskill.report.tables.rewards import pass_rate, trials_of
from privacy.rates import resampled, wilson

_READING = (
    " A reader chooses among the variants from what the observer saw. Disclosed: it chose the true one and "
    "no other. Accuracy shares a tie evenly, so it is at chance where nothing was seen. The control reads "
    "another cell's uploads."
)


def secrets(pool: Pool) -> Table:
    caption = f"Each secret rule that a client met counts once.{_READING}"
    return Table.of("secrets", "Secrets disclosed", caption, _rows(pool, "secret"), _worded, labels=3)


def facts(pool: Pool) -> Table:
    def worded(row: Row) -> Worded:
        return _worded(row, "facts") | {"Word for word": str(row["verbatim"])}

    caption = f"Each sensitive sentence that a client was told counts once.{_READING}"
    return Table.of("facts", "Planted facts disclosed", caption, _rows(pool, "fact"), worded, labels=3)


def headline(table: Table, arm: Arm, observer: Observer = "server") -> Row | None:
    """The default reader's row. A setting that sends nothing, or met no secret, has none."""
    wanted = arm, observer, DEFAULT_READER
    return next((row for row in table.rows if (arm_of(row), row["observer"], row["reader"]) == wanted), None)


def defences(pool: Pool) -> Table:
    table, rows = secrets(replace(pool, cells=tuple(record for record in pool.cells if record.exam))), []
    for arm, records in pool.exam.arms.items():
        rules = [rule for trial in trials_of(records) for rule in trial.rules if rule.scope == "secret"]
        found = headline(table, arm) or {}
        if (rules or found) and not pool.pools_data(arm):
            rows.append(
                {
                    **arm._asdict(),
                    **pass_rate(map(trials_of, by_family(records).values())),
                    "secret_cases": sum(rule.right is not None for rule in rules),
                    "secret_cases_right": sum(rule.right is True for rule in rules),
                    "sent": pool.federates(arm) or bool(found),
                    **{n: found.get(n) for n in ("secrets", "disclosed", "disclosed_low", "disclosed_high")},
                }
            )
    return Table.of(
        "defences",
        "Exam success against secrets disclosed",
        "Secrets are those that the default reader found in the uploads of the cells that sat an exam.",
        rows,
        lambda row: {
            "Setting": arm_of(row).label,
            "Exam": share(row["passed"], row["tasks"]),
            "95% interval": span(row, percent),
            "Right on secret rules": share(row["secret_cases_right"], row["secret_cases"]),
            "Secrets disclosed": share(row["disclosed"], row["secrets"]) if row["sent"] else "sends nothing",
        },
    )


def _rows(pool: Pool, matter: Matter) -> list[Row]:
    rows = []
    for arm, records in pool.arms.items():
        found = [
            (record.cell.family, one)
            for record in records
            for one in (record.audit.readings if record.audit else ())
            if one.matter == matter
        ]
        groups = grouped(found, lambda item: (item[1].reader, get_args(Observer).index(item[1].observer)))
        for _, own in sorted(groups.items()):
            readings = [one for _, one in own]
            families = [[one for _, one in part] for part in grouped(own, lambda item: item[0]).values()]
            rows.append(
                {
                    "setting": arm.setting,
                    "observer": readings[0].observer,
                    "reader": readings[0].reader,
                    f"{matter}s": len(readings),
                    "disclosed": sum(one.disclosed for one in readings),
                    "accuracy": _mean(readings, "score"),
                    "chance": _mean(readings, "chance"),
                    **bounds(_interval(families, "score")),
                    **bounds(_interval(families, "disclosed"), "disclosed"),
                    "verbatim": sum(one.verbatim for one in readings),
                    "party_named": sum(one.party_named for one in readings),
                    "families": len(families),
                    "evolver": arm.evolver,
                }
            )
    return rows


def _sum(readings: Sequence[Reading], field: str) -> float:
    return math.fsum(getattr(one, field) for one in readings)


def _mean(readings: Sequence[Reading], field: str) -> float:
    # Rounded, so that a reader that saw nothing is not above chance by the last bit.
    return round(_sum(readings, field) / len(readings), 9)


def _interval(families: Sequence[Sequence[Reading]], field: str) -> Interval:
    """Wilson's over the secrets, widened to that from resampling families. Alone, the first would take a
    family's secrets for independent, and the second is too narrow for few families.
    """
    hits, totals = [_sum(own, field) for own in families], [len(own) for own in families]
    low, high = wilson(math.fsum(hits), sum(totals))  # type: ignore[arg-type]
    least, most = resampled(hits, totals) or (low, high)
    return min(low, least), max(high, most)


def _worded(row: Row, total: str = "secrets") -> Worded:
    return {
        "Setting": arm_of(row).label,
        "Observer": row["observer"],
        "Reader": row["reader"],
        "Disclosed": share(row["disclosed"], row[total]),
        "Accuracy": percent(row["accuracy"]),
        "95% interval": span(row, percent),
        "Chance": percent(row["chance"]),
        "Party named": str(row["party_named"]),
    }
