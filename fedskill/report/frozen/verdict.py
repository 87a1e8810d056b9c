"""A frozen pool's answers in plain sentences, and what a reader must know before trusting them."""

from fedskill.report.analysis import Analysis
from fedskill.report.frozen.scores import Scores
from fedskill.report.statement import Statement
from fedskill.report.table import Row, counted, percent, share, signed, span


def answers(analysis: Analysis) -> list[Statement]:
    if not (rows := analysis.tables["conditions"].rows):
        return [Statement("Result", "", finding="No cell has finished yet.")]
    made = [row for row in analysis.tables["condition_gains"].rows if row["trained_on"] != "nothing"]
    paired = [row for row in made if row["pairs"]]
    found = []
    if paired := [row for row in paired if row["condition"] == "evolved"] or paired:
        ranked = sorted(paired, key=lambda row: row["gain_points"])
        low, high = ranked[0], ranked[-1]
        text = f"The gain over no_skill is {_gain(high)}."
        if len(paired) > 1:
            text = f"The highest gain over no_skill is {_gain(high)}, and the lowest {_gain(low)}."
        figure = " to ".join(dict.fromkeys(signed(row["gain_points"]) for row in (low, high)))
        found.append(Statement("Do the skills help?", "", figure=f"{figure} points", finding=text))
    if audited := [row for row in rows if row["entities"]]:
        worst = max(audited, key=lambda row: row["selr"])
        held = share(worst["leaked"], worst["entities"])
        text = f"At most {held} of the private values that were seen, in {_name(worst)}."
        if not worst["leaked"]:
            text = "No library holds a private value that the audit knows of."
        found.append(
            Statement("What do the libraries leak?", "", figure=percent(worst["selr"]), finding=text)
        )
    return found


def warnings(analysis: Analysis) -> list[Statement]:
    scores, found = Scores(analysis.pool), []
    if any(evaluation.trained_on == "scored" for _, evaluation in scores.cells):
        text = "Each skill was made from the very task that it is scored on, so it may not transfer."
        found.append(Statement("Not held out", text))
    if judges := {
        score.judge for _, evaluation in scores.cells for score in evaluation.scores if score.judge
    }:
        text = f"Rewards are the opinion of {', '.join(sorted(judges))}, and not the result of tests."
        found.append(Statement("Graded by a model", text))
    if len({evaluation.extent.repeats for _, evaluation in scores.cells}) > 1:
        text = (
            f"Cells differ in --repeats, so each counts with its first {counted(scores.repeats, 'repeat')}."
        )
        found.append(Statement("Unequal repeats", text))
    if len({frozenset(arm.tries()) for arm in scores.arms}) > 1:
        text = "Not every condition was scored on the same tasks, so compare them by their paired gains."
        found.append(Statement("Unequal tasks", text))
    if lacking := {row["model"] for row in analysis.tables["condition_gains"].rows if not row["pairs"]}:
        text = f"There are no no_skill cells to compare with for {', '.join(sorted(lacking))}."
        found.append(Statement("No baseline", f"{text} Add them with the same command and -k no_skill."))
    return found


def _gain(row: Row) -> str:
    return f"{signed(row['gain_points'])} points for {_name(row)} (95% interval: {span(row, signed, 'gain')})"


def _name(row: Row) -> str:
    return f"{row['evolver'] or row['condition']} with {row['model']}"
