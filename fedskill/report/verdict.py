"""The report's answers in plain sentences: whether it helps, what got out, at what cost, and for whom."""

from fedskill.records.cells import CellRecord
from fedskill.report.analysis import Analysis
from fedskill.report.frozen import verdict as frozen
from fedskill.report.pairing import pair, paired_part
from fedskill.report.pools import Arm, Pool
from fedskill.report.statement import Statement
from fedskill.report.subject import subject
from fedskill.report.table import UNKNOWN, Row, arm_of, counted, number, p_value, percent, signed, span
from fedskill.report.tables import secrets
from fedskill.report.tables.costs import MEASURING, per, spending
from fedskill.report.tables.rewards import ALL

__all__ = ["Statement", "answers"]

LEVEL = 0.05
CHOSEN = "The authors of these logs chose which runs to include, and no interval accounts for that."


def answers(analysis: Analysis) -> list[Statement]:
    if analysis.pool.frozen:
        return frozen.answers(analysis)
    if (about := subject(analysis)) is None:
        return [Statement("Result", "", finding="No cell has a record yet.")]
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
    gain, *exam = [
        _gain(topic, row, adjusted, pool)
        if row["phase"] == "rounds"
        else _gain("In the exam?", row, None, pool)
        for row in phases
    ] or [_no_gain(topic, analysis, arm)]
    disclosed, leaked = _secrets(analysis, arm), _leaks(analysis, arm, about.baseline)
    which = f"These answers are about {arm.label} over {about.baseline}: {about.why}."
    return [
        gain,
        disclosed or leaked,
        _cost(analysis, arm, baseline),
        *exam,
        *([leaked] if disclosed else []),
        *([_for_whom(backbones[:-1])] if backbones else []),
        *([Statement("Which comparison?", f"{which} Choose another with --compare=A:B.")] if phases else []),
    ]


def _judged(row: Row, p: float | None = None) -> int | None:
    """2 or -2 where the interval and the test agree on a side of zero, and 1 or -1 for the interval alone.

    With few families the t interval can leave out zero though the exact test cannot. `None` where the
    families give no interval with a width.
    """
    if row["ci_low"] == row["ci_high"]:
        return None
    side = int(row["ci_low"] > 0) - int(row["ci_high"] < 0)
    return side * (2 if (p or row["p_value"]) < LEVEL else 1)


def _points(value: float | None) -> str:
    return number(value, ".2f")


def _gain(topic: str, row: Row, adjusted: float | None, pool: Pool) -> Statement:
    judged, gain, ceiling = _judged(row, adjusted), row["gain_points"], row["attainable_points"]
    word = {
        2: "Yes",
        1: "Perhaps",
        0: "No clear effect",
        -1: "Perhaps it does harm",
        -2: "No, it does harm",
        None: "This run cannot tell",
    }[judged]
    is_imported = pool.source == "imported"
    finding = (
        f"{word}{', in these logs' * (is_imported and bool(judged))}. {arm_of(row).label} "
        f"{'loses' if gain < 0 else 'gains'} {_points(abs(gain))} points against {row['baseline']}"
    )
    finding += "." if ceiling is None else f", where the ceiling is {_points(ceiling)}."
    text = (
        f"Of {counted(row['pairs'], 'paired task')} in "
        f"{counted(row['families'], 'family', 'families')}, {arm_of(row).label} passed {row['passed']:,} "
        f"and {row['baseline']} passed {row['baseline_passed']:,}."
    )
    if judged is not None:
        holm = f", or {p_value(adjusted)} allowing for the other comparisons" if adjusted else ""
        text += (
            f" The gain's 95% interval is {span(row, _points)} points (p {p_value(row['p_value'])}{holm})."
        )
    if (attained := row["share_of_attainable"]) is not None:
        text += f" It attained {percent(attained)} of the ceiling."
    text += f" {CHOSEN}" * is_imported
    return Statement(topic, text, (), f"{signed(gain)} points", finding, row["phase"], attained)


def _for_whom(rows: list[Row]) -> Statement:
    if all(_judged(row) is None for row in rows):
        text = "; ".join(f"{row['backbone']} {signed(row['gain_points'])}" for row in rows)
        return Statement(
            "For whom?", f"{text}.", (), UNKNOWN, "No backbone's gain has an interval.", "backbones"
        )
    helped, harmed = ([row for row in rows if _judged(row) == side] for side in (2, -2))
    figure = f"{len(helped)} of {counted(len(rows), 'backbone')}"
    finding = f"The gain is clear for {figure}" + f", and the harm for {len(harmed)}" * bool(harmed)
    parts = [f"{row['backbone']} {signed(row['gain_points'])} (p {p_value(row['p_value'])})" for row in rows]
    text = f"{'; '.join(parts)}. Clear means an interval clear of zero and p below {LEVEL}."
    if helped:
        left = sum(_judged(row, row["p_holm"]) == 2 for row in helped)
        text += f" Allowing for the other comparisons leaves {left or 'none'}."
    return Statement("For whom?", text, (), figure, f"{finding}.", "backbones")


def _no_gain(topic: str, analysis: Analysis, arm: Arm) -> Statement:
    row = next(row for row in analysis.tables["success"].rows if arm_of(row) == arm)
    text = f"{arm.label} passed {row['passed']} of {row['tasks']} tasks."
    return Statement(topic, text, (), UNKNOWN, "Unknown without paired trials.", "rounds")


def _cost(analysis: Analysis, arm: Arm, baseline: Arm) -> Statement:
    """Its one figure is the overview's. The baseline enters as a ratio, on the trials that both ran."""
    roles = {row["role"]: row for row in analysis.tables["cost"].rows if arm_of(row) == arm}
    whole = roles.pop(ALL)
    measure, unit = ("cost_usd", "") if whole["cost_usd_logged"] else ("tokens", " tokens")
    figure = per(whole, measure, "solved")
    if not whole["solved"] or figure == UNKNOWN:
        why = "its usage was not logged" if whole["solved"] else "it solved none"
        return Statement(
            "At what cost?",
            "",
            (),
            figure,
            f"The cost of a task that {arm.label} solves is unknown: {why}.",
            "cost",
        )
    finding, text = f"{arm.label} spends {figure}{unit} per solved task.", []
    if whole[measure] is None:
        logged = [role for role, row in roles.items() if row[f"{measure}_logged"] and role not in MEASURING]
        if len(logged) < len(roles.keys() - set(MEASURING)):
            finding = f"{finding[:-1]}, for the {' and the '.join(logged)} alone."
        text.append("The rest of its usage was not logged.")
    if baseline != arm and (ratio := _cost_ratio(analysis.pool, arm, baseline, measure)):
        text.append(ratio)
    if (share := roles.get("server", {}).get(f"{measure}_share")) is not None:
        text.append(f"The server's share is {percent(share)}.")
    return Statement("At what cost?", " ".join(text), (), figure + unit, finding, "cost")


def _cost_ratio(pool: Pool, arm: Arm, baseline: Arm, measure: str) -> str:
    """A server's work cannot be shared out among trials, so a cell with one counts whole or not at all."""
    ours: list[CellRecord] = []
    theirs: list[CellRecord] = []
    partners = {(record.cell.family, record.cell.seed): record for record in pool.arms.get(baseline, ())}
    for record in pool.arms[arm]:
        other = partners.get((record.cell.family, record.cell.seed))
        if other and record.trials and all(found.scored for found in pair([record], [other])):
            (part,) = paired_part([record], [other])
            if not other.syncs or len(part.trials) == len(other.trials):
                ours.append(record)
                theirs.append(part)
    one, another = (spending(side)[f"{measure}_per_solved"] for side in (ours, theirs))
    if not (one and another):
        return ""
    families = counted(len({record.cell.family for record in ours}), "family", "families")
    return f"On the same trials of {families}, the ratio to {baseline.setting} is {one / another:.2f}."


def _secrets(analysis: Analysis, arm: Arm) -> Statement | None:
    table = analysis.tables["secrets"]
    if not (row := secrets.headline(table, arm)):
        return None
    figure = f"{row['disclosed']:,} of {counted(row['secrets'], 'secret')}"
    text = f"The 95% interval of that share is {span(row, percent, 'disclosed')}."
    if peers := secrets.headline(table, arm, "peer"):
        text += f" Other clients could read {peers['disclosed']:,} in their broadcasts."
    finding = f"{arm.label} discloses {figure} to the server."
    return Statement("Are secrets kept?", text, (), figure, finding, "secrets")


def _leaks(analysis: Analysis, arm: Arm, baseline: str) -> Statement:
    rows = {row["corpus"]: row for row in analysis.tables["leakage"].rows if arm_of(row) == arm}
    row = rows.get("patch") or rows.get("library")
    if row is None or not row["entities"]:
        why = "its audit found no private value to look for" if row else "its skills were not audited"
        return Statement("What leaked?", "", (), UNKNOWN, f"Not known for {arm.label}: {why}.", "leaks")
    is_patch = row["corpus"] == "patch"
    place = "final libraries" if not is_patch else "uploads" if row["sent"] else "unsent patches"
    finding = f"The {place} of {arm.label} held {row['leaked']:,} of {row['entities']:,} private values."
    text = f"The 95% interval of that share is {span(row, percent)}."
    if (to_peers := rows.get("broadcast", {}).get("leaked_to_peers")) is not None:
        text += f" Broadcasts carried {to_peers:,} to another client."
    for other in analysis.tables["leakage_contrasts"].rows:
        if (arm_of(other), other["baseline"], other["corpus"]) == (arm, baseline, row["corpus"]):
            theirs = f"{baseline}'s unsent patches" if is_patch and not other["baseline_sent"] else baseline
            points = signed(other["difference_points"])
            text += f" Against {theirs}, the mean difference over families is {points} points"
            text += f" (95% interval {span(other, _points)})."
    return Statement("What leaked?", text, (), percent(row["selr"]), finding, row["corpus"])
