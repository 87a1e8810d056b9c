"""What one setting gains over another, on paired trials."""

from collections.abc import Callable, Sequence

from fedskill.common.base import slug
from fedskill.config.setting import BASELINE
from fedskill.records.cells import DEFAULT_EVOLVER
from fedskill.report.pairing import WITHOUT_EVOLVER, Gain, Pair, gain, pair
from fedskill.report.pools import Arm, Pool, grouped
from fedskill.report.stats import holm
from fedskill.report.table import (
    Row,
    Table,
    Worded,
    arm_of,
    bounds,
    counted,
    number,
    p_value,
    share,
    signed,
    span,
)
from fedskill.report.tables.rewards import ALL

PRIMARY = Arm("hetero_cc")
CONTRASTS = (
    ("hetero_cc", "global_library"),
    ("guarded", "hetero_cc"),
    ("private_notes", "hetero_cc"),
    ("fixed_skills", "no_skills"),
)
METHOD = (
    "Points of first attempts passed: the mean over families of the paired difference, with its t interval "
    "and sign-flip p-value. W/T/L counts families. Holm's p adjusts for all secondary comparisons."
)

Pairings = dict[tuple[Arm, str], list[Pair]]
Baseline = Callable[[Arm], str]


def baseline_of(arm: Arm, setting: str = BASELINE) -> Arm:
    """As far as the names tell. `Pool.partner` also knows which of a user's settings learn."""
    return Arm(setting, DEFAULT_EVOLVER if {arm.setting, setting} & {*WITHOUT_EVOLVER} else arm.evolver)


def named_contrasts(pool: Pool) -> list[tuple[Arm, str]]:
    """Those that the user asked for, and then the built-in ones."""
    named = dict.fromkeys((*pool.compare, *CONTRASTS))
    return [(arm, other) for one, other in named for arm in pool.arms if arm.setting == one]


def pairings(pool: Pool, baselines: Pool | None = None) -> Pairings:
    """By arm and the setting that it is compared with, whose trials are in `baselines` if not in `pool`."""
    partners = (baselines or pool).arms
    wanted = [(arm, pool.baseline(arm)) for arm in pool.arms if arm.setting != pool.baseline(arm)]
    wanted += named_contrasts(pool)
    return {
        (arm, other): pair(pool.arms[arm], partners[pool.partner(arm, other)])
        for arm, other in wanted
        if pool.partner(arm, other) in partners
    }


def comparisons(paired: Pairings, baseline: Baseline = lambda arm: BASELINE) -> tuple[Table, Table]:
    """The gains over each setting's baseline, and the other contrasts. Holm's adjustment spans both."""
    rows = []
    for (arm, other), pairs in paired.items():
        backbones = sorted(grouped(pairs, lambda found: found.backbone).items())
        rows += [_row(arm, other, name, gain(own)) for name, own in [*backbones, (ALL, pairs)]]
    _adjust(rows)
    alone = [row for row in rows if row["baseline"] == baseline(arm_of(row))]
    others = [row for row in rows if row["baseline"] != baseline(arm_of(row))]
    title = f"Gain over {BASELINE if all(row['baseline'] == BASELINE for row in alone) else 'the baseline'}"
    return (
        Table.of("comparison", title, METHOD + _caveats(alone), alone, _worded, labels=2),
        Table.of("contrasts", "Other contrasts", METHOD + _caveats(others), others, _worded, labels=2),
    )


def side_by_side(paired: Pairings, baseline: Baseline = lambda arm: BASELINE) -> list[Table]:
    """The paper's layout: families down, and for each backbone alone against federated."""
    return [
        _side_by_side(arm, "alone" if other.startswith((BASELINE, "alone")) else other, scored)
        for (arm, other), pairs in paired.items()
        if other == baseline(arm) and (scored := [found for found in pairs if found.scored])
    ]


def _row(arm: Arm, other: str, backbone: str, found: Gain) -> Row:
    return {
        "setting": arm.setting,
        "backbone": backbone,
        "gain_points": found.points,
        **bounds(found.interval),
        "p_value": found.p_value,
        "p_holm": None,
        "primary": (arm, other, backbone) == (PRIMARY, BASELINE, ALL),
        "evolver": arm.evolver,
        "baseline": other,
        **{
            name: getattr(found, name)
            for name in ("families", "wins", "ties", "losses", "pairs", "passed", "baseline_passed")
        },
        **{name: getattr(found, name) for name in ("dropped", "unpaired", "other_harness")},
    }


def _adjust(rows: Sequence[Row]) -> None:
    secondary = []
    for own in _tests(rows):
        if own[-1]["primary"]:
            own[0]["primary"] = True
        else:
            secondary.append(own)
    for own, adjusted in zip(secondary, holm([own[0]["p_value"] for own in secondary]), strict=True):
        for row in own:
            row["p_holm"] = adjusted


def _tests(rows: Sequence[Row]) -> list[list[Row]]:
    """Where a setting has one backbone, its row and the pooled row are one test."""
    tests = []
    for own in grouped(rows, lambda row: (arm_of(row), row["baseline"])).values():
        tests += [own] if len(own) == 2 else [[row] for row in own]
    return tests


def _worded(row: Row) -> Worded:
    versus = "" if row["baseline"] == BASELINE else f" over {row['baseline']}"
    return {
        "Setting": arm_of(row).label + versus,
        "Backbone": row["backbone"],
        "Gain": signed(row["gain_points"]),
        "95% interval": span(row, lambda bound: number(bound, ".2f")),
        "p": p_value(row["p_value"]),
        "Holm's p": "primary" if row["primary"] else p_value(row["p_holm"]),
        "Passed": f"{row['passed']} v {row['baseline_passed']} of {row['pairs']}",
        "W/T/L": f"{row['wins']}/{row['ties']}/{row['losses']}",
    }


def caveats(rows: Sequence[Row]) -> list[str]:
    """What a reader must know of the pairs behind these rows."""
    notes = []
    for row in (row for row in rows if row["backbone"] == ALL):
        name = f"{arm_of(row).label} over {row['baseline']}"
        if row["other_harness"]:
            notes.append(
                f"{name}: in {counted(row['other_harness'], 'pair')} the baseline ran on another CLI."
            )
        if row["dropped"]:
            notes.append(f"{name}: dropped {counted(row['dropped'], 'pair')} with an unscored side.")
        if row["unpaired"]:
            notes.append(f"{name}: left out {counted(row['unpaired'], 'trial')} that the baseline lacks.")
        if row.get("baseline_unpaired"):
            notes.append(
                f"{name}: left out {counted(row['baseline_unpaired'], 'trial')} that only the baseline has."
            )
    if any(row["families"] == 1 for row in rows):
        notes.append("One family gives no interval and no p-value.")
    if any(row["families"] > 1 and row["ci_low"] == row["ci_high"] for row in rows):
        notes.append(
            "An interval of no width means that every family gave the same difference, not certainty."
        )
    return notes


def _caveats(rows: Sequence[Row]) -> str:
    return "".join(f" {note}" for note in caveats(rows))


def _side_by_side(arm: Arm, other: str, pairs: Sequence[Pair]) -> Table:
    backbones = sorted({found.backbone for found in pairs})
    rows, shown = [], []
    for family, own in [*sorted(grouped(pairs, lambda found: found.family).items()), (ALL, pairs)]:
        line = {"Family": family}
        for backbone in backbones:
            mine = [found for found in own if found.backbone == backbone]
            alone = sum(found.baseline == "passed" for found in mine)
            passed = sum(found.treated == "passed" for found in mine)
            counts = {"pairs": len(mine), "baseline_passed": alone, "passed": passed}
            rows.append({**arm._asdict(), "family": family, "backbone": backbone, **counts})
            for side, count in ((other, alone), (arm.setting, passed)):
                text = share(count, len(mine)) if own is pairs else f"{count}/{len(mine)}"
                line[f"{backbone} {side}"] = text if mine else ""
        shown.append(line)
    title = f"Success by family and backbone: {other} against {arm.label}"
    return Table(f"paired_{slug(arm.label)}", title, "First attempts passed, on paired trials.", rows, shown)
