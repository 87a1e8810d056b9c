"""Which comparison the verdict answers."""

from typing import NamedTuple

from fedskill.report.analysis import Analysis
from fedskill.report.pools import SETTING_ORDER, Arm
from fedskill.report.table import Row, arm_of, signed
from fedskill.report.tables.gains import PRIMARY

RIVALS_NAMED = 6


class Subject(NamedTuple):
    arm: Arm
    baseline: str
    why: str
    is_best: bool = False
    """It was chosen by its result, so its own p-value flatters it."""


def subject(analysis: Analysis) -> Subject | None:
    """The first comparison asked for, the paper's main one, a user's best setting, or the first built-in."""
    pool = analysis.pool
    # The rounds' row of a comparison comes before the exam's, and stands for it.
    rows = {(arm_of(r), r["baseline"]): r for r in reversed(analysis.tables["attained"].rows) if r["pairs"]}
    ordered = [rows[key] for arm in pool.arms for key in rows if key[0] == arm]
    for asked in pool.compare:
        if found := [row for row in ordered if (row["setting"], row["baseline"]) == asked]:
            return _best(found, "it is the first that --compare names")
    own = [row for row in ordered if row["baseline"] == pool.baseline(arm_of(row))] or ordered
    own = [row for row in own if pool.federates(arm_of(row))] or own
    if main := [row for row in own if row["setting"] == PRIMARY.setting]:
        default = [row for row in main if arm_of(row) == PRIMARY]
        return _best(default or main, "it is the paper's main comparison")
    if users := [row for row in own if row["setting"] not in SETTING_ORDER]:
        return _best(users, "it is a setting of your own, against its baseline")
    if own:
        first = [row for row in own if row["setting"] == own[0]["setting"]]
        return _best(
            first, "of the built-in settings that were run, it comes first in the tables' fixed order"
        )
    baselines = {"no_skills", *map(pool.baseline, pool.arms)}
    arm = max(
        pool.arms, key=lambda a: (pool.federates(a), a == PRIMARY, a.setting not in baselines), default=None
    )
    return Subject(arm, pool.baseline(arm), "") if arm else None


def main_arm(analysis: Analysis) -> Arm | None:
    found = subject(analysis)
    return found.arm if found else None


def _best(rows: list[Row], why: str) -> Subject:
    best, *rivals = sorted(rows, key=lambda row: -row["gain_points"])
    if rivals:
        named = [f"{arm_of(row).label} {signed(row['gain_points'])}" for row in rivals[:RIVALS_NAMED]]
        more = f" and {len(rivals) - len(named)} more" * (len(rivals) > len(named))
        why += (
            f", and none of the others gained more ({', '.join(named)}{more}). "
            f"The best of {len(rows)} tends to look better than it is"
        )
    return Subject(arm_of(best), best["baseline"], why, is_best=bool(rivals))
