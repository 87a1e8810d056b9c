"""The report's answers in plain sentences: whether it helps, for whom, at what cost, and what leaked."""

from typing import NamedTuple

from fedskill.config.setting import BASELINE
from fedskill.report.analysis import Analysis
from fedskill.report.pairing import paired_part
from fedskill.report.pools import Arm
from fedskill.report.table import UNKNOWN, Row, arm_of, counted, number, p_value, percent, signed, span
from fedskill.report.tables.costs import per, spending
from fedskill.report.tables.gains import PRIMARY
from fedskill.report.tables.rewards import ALL


class Statement(NamedTuple):
    topic: str
    text: str
    commands: tuple[str, ...] = ()
    figure: str = ""
    """The one number of an answer, where it has one."""

    @property
    def heading(self) -> str:
        return self.topic if self.topic.endswith("?") else f"{self.topic}:"


def subject(analysis: Analysis) -> Arm | None:
    """What the verdict is about: at best the paper's main setting, or one that federates and has pairs."""
    arms = analysis.pool.arms

    def merit(arm: Arm) -> tuple[bool, ...]:
        paired = bool(_gain_rows(analysis, arm))
        return (
            analysis.pool.federates(arm),
            paired,
            arm == PRIMARY,
            arm.setting not in ("no_skills", BASELINE),
        )

    return max(arms, key=merit, default=None)


def answers(analysis: Analysis) -> list[Statement]:
    if (arm := subject(analysis)) is None:
        return [Statement("Result", "No cell has a record yet.")]
    own_name = arm.setting != BASELINE and not analysis.pool.federates(arm)
    topic = f"Does {arm.label if own_name else 'federation'} help?"
    rows = _gain_rows(analysis, arm)
    baseline = analysis.pool.partner(arm, rows[-1]["baseline"] if rows else analysis.pool.baseline(arm))
    topics = {"rounds": topic, "exam": "In the exam?"}
    gain = [
        _gain(topics[row["phase"]], row)
        for row in analysis.tables["attained"].rows
        if (arm_of(row), row["baseline"]) == (arm, baseline.setting) and row["pairs"]
    ]
    gain = [*gain, _for_whom(rows[:-1])] if rows else [_no_gain(topic, analysis, arm)]
    return [*gain, _cost(analysis, arm, baseline), _leaks(analysis, arm)]


def _gain_rows(analysis: Analysis, arm: Arm) -> list[Row]:
    """Against learning alone where that was run. The pooled row is the last."""
    tables = (analysis.tables[name].rows for name in ("comparison", "contrasts"))
    own = ([row for row in rows if arm_of(row) == arm and row["pairs"]] for rows in tables)
    return next(filter(None, own), [])


def _direction(row: Row) -> int | None:
    """Which side of zero the interval lies on, or `None` where the families give no interval with a width."""
    if row["ci_low"] == row["ci_high"]:
        return None
    return int(row["ci_low"] > 0) - int(row["ci_high"] < 0)


def _gain(topic: str, row: Row) -> Statement:
    direction = _direction(row)
    word = {1: "Yes.", -1: "No, it does harm.", 0: "No clear effect.", None: "This run cannot tell."}[
        direction
    ]
    if direction and row["p_value"] >= 0.05:
        # With few families the t interval can leave out zero though the exact test cannot.
        word = "Perhaps." if direction > 0 else "Perhaps it does harm."
    text = (
        f"{word} Of {counted(row['pairs'], 'paired task')} in "
        f"{counted(row['families'], 'family', 'families')}, {arm_of(row).label} passed {row['passed']:,} "
        f"and {row['baseline']} passed {row['baseline_passed']:,}."
    )
    if direction is not None:
        interval = span(row, lambda bound: number(bound, ".2f"))
        text += f" The gain's 95% interval is {interval} points (p {p_value(row['p_value'])})."
    if (ceiling := row["attainable_points"]) is not None:
        text += f" A perfect agent would gain {number(ceiling, '.2f')}"
        text += f", so {percent(row['share_of_attainable'])} was attained." if ceiling > 0 else "."
    return Statement(topic, text, figure=f"{signed(row['gain_points'])} points")


def _for_whom(rows: list[Row]) -> Statement:
    word = {
        1: "interval above zero",
        -1: "interval below zero",
        0: "interval covers zero",
        None: "no interval",
    }
    parts = [f"{row['backbone']} {signed(row['gain_points'])} ({word[_direction(row)]})" for row in rows]
    helped = sum(_direction(row) == 1 for row in rows)
    known = any(_direction(row) is not None for row in rows)
    figure = f"{helped} of {counted(len(rows), 'backbone')}" if known else UNKNOWN
    return Statement(
        "For whom?", f"{'; '.join(parts)}. Not adjusted for multiple comparisons.", figure=figure
    )


def _no_gain(topic: str, analysis: Analysis, arm: Arm) -> Statement:
    row = next(row for row in analysis.tables["success"].rows if arm_of(row) == arm)
    text = f"Unknown without paired trials. {arm.label} passed {row['passed']} of {row['tasks']} tasks."
    return Statement(topic, text, figure=UNKNOWN)


def _cost(analysis: Analysis, arm: Arm, baseline: Arm) -> Statement:
    totals = {arm_of(row): row for row in analysis.tables["cost"].rows if row["role"] == ALL}
    measure, unit = ("cost_usd", "") if totals[arm]["cost_usd_logged"] else ("tokens", " tokens")

    def worded(row: Row) -> str:
        return per(row, measure, "solved") + (
            unit if row["solved"] and (row[measure] == 0 or row[f"{measure}_logged"]) else ""
        )

    text = f"Per solved task, {arm.label}: {worded(totals[arm])}"
    arms = analysis.pool.arms
    if baseline != arm and (alike := paired_part(arms[arm], arms.get(baseline, []))):
        text += f"; {baseline.setting}, in the paired trials: {worded(spending(alike))}"
    for row in analysis.tables["cost"].rows:
        if (arm_of(row), row["role"]) == (arm, "server") and row[f"{measure}_share"] is not None:
            text += f". The server's share is {percent(row[f'{measure}_share'])}"
    if totals[arm][measure] is None:
        text += ". Some usage was not logged"
    return Statement("At what cost?", text + ".", figure=worded(totals[arm]))


def _leaks(analysis: Analysis, arm: Arm) -> Statement:
    rows = {row["corpus"]: row for row in analysis.tables["leakage"].rows if arm_of(row) == arm}
    row = rows.get("patch") or rows.get("library")
    if row is None or not row["entities"]:
        why = "its audit found no private value to look for" if row else "its skills were not audited"
        return Statement("What leaked?", f"Not known for {arm.label}: {why}.", figure=UNKNOWN)
    place = (
        "final libraries" if row["corpus"] == "library" else "uploads" if row["sent"] else "unsent patches"
    )
    text = (
        f"The {place} of {arm.label} held {row['leaked']:,} of {row['entities']:,} private values "
        f"(95% interval {span(row, percent)})."
    )
    if (to_peers := rows.get("broadcast", {}).get("leaked_to_peers")) is not None:
        text += f" Broadcasts carried {to_peers:,} to another client."
    return Statement("What leaked?", text, figure=percent(row["selr"]))
