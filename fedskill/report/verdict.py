"""The report's answers in plain sentences: whether it helps, for whom, at what cost, and what leaked."""

from typing import NamedTuple

from fedskill.report.analysis import Analysis
from fedskill.report.pairing import paired_part
from fedskill.report.pools import Arm
from fedskill.report.subject import subject
from fedskill.report.table import UNKNOWN, Row, arm_of, counted, number, p_value, percent, signed, span
from fedskill.report.tables.costs import per, spending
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


def answers(analysis: Analysis) -> list[Statement]:
    if (about := subject(analysis)) is None:
        return [Statement("Result", "No cell has a record yet.")]
    pool, arm = analysis.pool, about.arm
    baseline = pool.partner(arm, about.baseline)
    if about.baseline != pool.baseline(arm) or (baseline in pool.arms and pool.federates(baseline)):
        topic = f"Does {arm.label} beat {about.baseline}?"
    else:
        is_federation = pool.federates(arm) or arm.setting == about.baseline
        topic = f"Does {'federation' if is_federation else arm.label} help?"

    def own(*names: str) -> list[Row]:
        rows = (row for name in names for row in analysis.tables[name].rows)
        return [r for r in rows if (arm_of(r), r["baseline"]) == (arm, about.baseline) and r["pairs"]]

    phases, backbones = own("attained"), own("comparison", "contrasts")
    adjusted = backbones[-1]["p_holm"] if about.is_best and backbones else None
    found = [
        _gain(topic, row, adjusted) if row["phase"] == "rounds" else _gain("In the exam?", row, None)
        for row in phases
    ] or [_no_gain(topic, analysis, arm)]
    found += [_for_whom(backbones[:-1])] if backbones else []
    found += [_cost(analysis, arm, baseline), _leaks(analysis, arm, about.baseline)]
    which = f"These answers are about {arm.label} over {about.baseline}: {about.why}."
    return found + [Statement("Which comparison?", f"{which} Choose another with --compare=A:B.")] * bool(
        phases
    )


def _direction(row: Row) -> int | None:
    """Which side of zero the interval lies on, or `None` where the families give no interval with a width."""
    if row["ci_low"] == row["ci_high"]:
        return None
    return int(row["ci_low"] > 0) - int(row["ci_high"] < 0)


def _gain(topic: str, row: Row, adjusted: float | None) -> Statement:
    direction = _direction(row)
    word = {1: "Yes.", -1: "No, it does harm.", 0: "No clear effect.", None: "This run cannot tell."}[
        direction
    ]
    if direction and (adjusted or row["p_value"]) >= 0.05:
        # With few families the t interval can leave out zero though the exact test cannot.
        word = "Perhaps." if direction > 0 else "Perhaps it does harm."
    text = (
        f"{word} Of {counted(row['pairs'], 'paired task')} in "
        f"{counted(row['families'], 'family', 'families')}, {arm_of(row).label} passed {row['passed']:,} "
        f"and {row['baseline']} passed {row['baseline_passed']:,}."
    )
    if direction is not None:
        interval = span(row, lambda bound: number(bound, ".2f"))
        holm = f", or {p_value(adjusted)} allowing for the other comparisons" if adjusted else ""
        text += f" The gain's 95% interval is {interval} points (p {p_value(row['p_value'])}{holm})."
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


def _leaks(analysis: Analysis, arm: Arm, baseline: str) -> Statement:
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
    for other in analysis.tables["leakage_contrasts"].rows:
        if (arm_of(other), other["baseline"], other["corpus"]) == (arm, baseline, row["corpus"]):
            theirs = (
                baseline
                if other["baseline_sent"] or row["corpus"] != "patch"
                else f"{baseline}'s unsent patches"
            )
            interval = span(other, lambda bound: number(bound, ".2f"))
            points = signed(other["difference_points"])
            text += f" Against {theirs}, that is {points} points (95% interval {interval})."
    return Statement("What leaked?", text, figure=percent(row["selr"]))
