"""Gains in the rounds and in the exam, beside what a perfect agent would gain."""

from collections.abc import Sequence
from statistics import fmean

from fedskill.records.cells import Ceiling, TrialRecord
from fedskill.report.pairing import Pair, gain
from fedskill.report.pools import Arm, Pool
from fedskill.report.stats import ratio
from fedskill.report.table import Row, Table, Worded, arm_of, bounds, number, p_value, percent, signed, span
from fedskill.report.tables.gains import caveats, pairings
from fedskill.report.tables.rewards import ALL

LEVELS = tuple(Ceiling.model_fields)


def phases(pool: Pool) -> dict[str, Pool]:
    return {"rounds": pool, "exam": pool.exam}


def ceiling_rates(trials: Sequence[TrialRecord]) -> Row:
    """Unknown unless every trial has a ceiling."""
    known = [trial.ceiling for trial in trials if trial.ceiling]
    is_whole = known and len(known) == len(trials)
    return {level: fmean(getattr(one, level) for one in known) if is_whole else None for level in LEVELS}


def ceilings(pool: Pool) -> Table:
    rows = [
        {**r.cell.model_dump(), "phase": phase, **ceiling_rates(r.trials), "trials": len(r.trials)}
        for phase, part in phases(pool).items()
        for r in part.cells
        if any(trial.ceiling for trial in r.trials)
    ]
    shown = []
    for arm in pool.arms:
        for phase, part in phases(pool).items():
            if trials := [t for record in part.arms.get(arm, ()) for t in record.trials if t.ceiling]:
                rates = map(percent, ceiling_rates(trials).values())
                titles = ("No memory", "Alone", "Together")
                shown.append({"Setting": arm.label, "Phase": phase, **dict(zip(titles, rates, strict=True))})
    caption = (
        "What a perfect agent would pass on each setting's schedule: with no memory, keeping each correction "
        "that it got, and also getting those of its peers' corrections that hold for it. No model takes part."
    )
    return Table("ceilings", "Ceilings", caption, rows, shown, labels=2)


def attained(pool: Pool) -> Table:
    rows = [
        _row(pool, arm, other, phase, pairs) | {"baseline_unpaired": _unused(pool, part, arm, other, pairs)}
        for phase, part in phases(pool).items()
        for (arm, other), pairs in pairings(part, pool.every_exam if phase == "exam" else pool).items()
    ]
    order = list(dict.fromkeys((arm_of(row), row["baseline"]) for row in rows))
    rows.sort(key=lambda row: order.index((arm_of(row), row["baseline"])))
    caption = (
        "Paired gains in points, over all backbones. The exam tries each frozen library on fresh tasks. "
        "The ceiling is what sharing would gain a perfect agent on the same tasks, and Attained is the "
        "gain's share of it. The p-values are not adjusted."
    )
    caption += "".join(f" {note}" for note in exam_caveats(rows))
    is_telling = pool.compare or any(r["phase"] == "exam" or r["attainable_points"] is not None for r in rows)
    shown = [_worded(row) for row in rows if is_telling]
    return Table("attained", "Gain beside its ceiling", caption, rows, shown, labels=2)


def _unused(pool: Pool, phase: Pool, arm: Arm, other: str, pairs: Sequence[Pair]) -> int | None:
    """The trials of `other` that are in no pair. A baseline is meant to have some, since it serves many."""
    if (arm.setting, other) not in pool.compare:
        return None
    used = {(one.family, one.seed, one.partner.client, one.partner.task) for one in pairs if one.partner}
    records = phase.arms.get(pool.partner(arm, other), ())
    return sum((r.cell.family, r.cell.seed, t.client, t.task) not in used for r in records for t in r.trials)


def exam_caveats(rows: Sequence[Row]) -> list[str]:
    """What the comparisons, which are of the rounds, do not say already."""
    notes = []
    for row in rows:
        if row["phase"] == "exam":
            notes += [f"In the exam, {note}" for note in caveats([{**row, "backbone": ALL, "families": 0}])]
        elif row["baseline_unpaired"]:
            said = dict.fromkeys(("families", "other_harness", "dropped", "unpaired"), 0)
            notes += caveats([{**row, "backbone": ALL, **said}])
    return notes


def _row(pool: Pool, arm: Arm, other: str, phase: str, pairs: Sequence[Pair]) -> Row:
    found, ceiling = gain(pairs), _ceiling([one for one in pairs if one.scored])
    learns_alone = not pool.pools_data(pool.partner(arm, other)) and all(
        r.has_evolver and not (r.syncs or r.primed) for r in pool.arms[pool.partner(arm, other)]
    )
    attainable = None
    if ceiling and pool.federates(arm) and learns_alone:
        attainable = round(100 * (ceiling["together"] - ceiling["alone"]), 9)
    return {
        "setting": arm.setting,
        "baseline": other,
        "phase": phase,
        "gain_points": found.points,
        **bounds(found.interval),
        "p_value": found.p_value,
        "attainable_points": attainable,
        "share_of_attainable": ratio(found.points, max(attainable or 0, 0)),
        **{f"ceiling_{level}": ceiling.get(level) for level in LEVELS},
        "evolver": arm.evolver,
        **{name: getattr(found, name) for name in ("families", "pairs", "passed", "baseline_passed")},
        **{name: getattr(found, name) for name in ("dropped", "unpaired", "other_harness")},
    }


def _ceiling(scored: Sequence[Pair]) -> dict[str, float]:
    """Weighted as the gain is: within each family, and then over families.

    `alone` is the baseline's, whose clients may have had more of the tasks.
    """
    families: dict[str, list[Ceiling]] = {}
    for one in scored:
        if not (one.ceiling and one.partner and one.partner.ceiling):
            return {}
        both = one.ceiling.model_copy(update={"alone": one.partner.ceiling.alone})
        families.setdefault(one.family, []).append(both)
    means = [
        {level: fmean(getattr(one, level) for one in own) for level in LEVELS} for own in families.values()
    ]
    return {level: fmean(family[level] for family in means) for level in LEVELS if means}


def _worded(row: Row) -> Worded:
    has_ceiling = row["attainable_points"] is not None
    return {
        "Setting": f"{arm_of(row).label} over {row['baseline']}",
        "Phase": row["phase"],
        "Gain": signed(row["gain_points"]),
        "95% interval": span(row, lambda bound: number(bound, ".2f")),
        "p": p_value(row["p_value"]),
        "Ceiling": signed(row["attainable_points"]) if has_ceiling else "",
        "Attained": percent(row["share_of_attainable"]) if has_ceiling else "",
    }
