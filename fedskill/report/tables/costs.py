"""Tokens and money, by role."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from fedskill.protocol.usage import Role, Usage
from fedskill.records.cells import CellRecord
from fedskill.report.pools import Pool, by_family
from fedskill.report.stats import ratio
from fedskill.report.table import UNKNOWN, Row, Table, Worded, arm_of, bounds, dollars, number, percent, span
from fedskill.report.tables.rewards import ALL, tally, trials_of
from privacy.rates import resampled

MEASURING = ("judge", "exam")
"""What the benchmark spends on measuring the method."""
METHOD_ROLES: tuple[str, ...] = tuple(role for role in get_args(Role) if role not in MEASURING)
ROLES = (*METHOD_ROLES, *MEASURING)
PARTS = {"tokens": ("prompt_tokens", "completion_tokens"), "cost_usd": ("cost_usd",)}
WORDS: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "tokens": ("Tokens", number),
    "cost_usd": ("Cost", dollars),
}


def cost(pool: Pool) -> Table:
    rows = []
    for arm, records in pool.arms.items():
        whole = spending(records, intervals=True)
        used = {role for record in records for role, usage in _usages(record) if usage != Usage()}
        parts: dict[str, Row] = {role: spending(records, [role]) for role in ROLES if role in used}
        # Measuring is no part of the sum, so it stands below it.
        for role, row in sorted((parts | {ALL: whole}).items(), key=lambda item: item[0] in MEASURING):
            shares = {
                f"{measure}_share": None if role in MEASURING else ratio(row[measure], whole[measure])
                for measure in PARTS
            }
            rows.append({**arm._asdict(), "role": role, **row, **shares})
    caption = (
        "Per trial, and per solved task with an interval that resamples families. The sum of roles leaves "
        "out the audit's judge and the exam. Where some usage was not logged, ≥ marks the part that was."
    )
    free = all(row["cost_usd"] == 0 for row in rows)
    caption += " No money was spent." * free
    return Table.of("cost", "Cost by role", caption, rows, lambda row: _worded(row, free), labels=2)


def per(row: Row, measure: str, unit: str) -> str:
    """`measure` per trial or per solved task, in words."""
    _, word = WORDS[measure]
    if not row[unit]:
        return "none solved" if unit == "solved" else UNKNOWN
    if row[measure] is not None:
        return word(row[measure] / row[unit])
    return f"≥ {word(row[f'{measure}_logged'] / row[unit])}" if row[f"{measure}_logged"] else UNKNOWN


def _usages(record: CellRecord) -> Iterator[tuple[str, Usage]]:
    for trial in record.trials:
        yield from trial.usage.items()
    for trial in record.exam:
        yield from (("exam", usage) for role, usage in trial.usage.items() if role == "agent")
    for sync in record.syncs:
        yield "server", sync.usage
    if record.audit:
        yield "judge", record.audit.usage


def spending(
    records: Sequence[CellRecord], roles: Sequence[str] = METHOD_ROLES, intervals: bool = False
) -> Row:
    families = by_family(records).values()
    usages = [[use for record in own for role, use in _usages(record) if role in roles] for own in families]
    solved = [tally(trials_of(own))["passed"] for own in families]
    row: Row = {"trials": len(trials_of(records)), "solved": sum(solved)}
    for field in ("calls", "prompt_tokens", "cached_tokens", "completion_tokens"):
        values = [getattr(usage, field) for own in usages for usage in own]
        row[field] = None if None in values else sum(values)
    for measure, fields in PARTS.items():
        amounts = [[getattr(usage, field) for usage in own for field in fields] for own in usages]
        logged = [sum(amount or 0 for amount in own) for own in amounts]
        whole = None if any(None in own for own in amounts) else sum(logged)
        interval = resampled(logged, solved) if intervals and whole is not None else None
        row |= {
            measure: whole,
            f"{measure}_logged": sum(logged),
            f"{measure}_per_trial": ratio(whole, row["trials"]),
            f"{measure}_per_solved": ratio(whole, row["solved"]),
            **bounds(interval, f"{measure}_per_solved"),
        }
    return row


def _worded(row: Row, free: bool) -> Worded:
    line = {"Setting": arm_of(row).label, "Role": row["role"]}
    for measure in ("tokens",) if free else PARTS:
        name, word = WORDS[measure]
        whole, has_share = row["role"] == ALL, row["role"] not in (ALL, *MEASURING) and row[measure] != 0
        line |= {
            f"{name} per trial": per(row, measure, "trials"),
            f"{name} per solved": per(row, measure, "solved"),
            f"{name}, 95% interval": span(row, word, f"{measure}_per_solved") if whole else "",
            f"{name}, share": percent(row[f"{measure}_share"]) if has_share else "",
        }
    return line
