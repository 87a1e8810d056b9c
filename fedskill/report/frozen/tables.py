"""The papers' tables, each row with its leakage."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from fedskill.protocol.usage import Usage, total
from fedskill.records.cells import CellRecord, TrialRecord
from fedskill.records.frozen import READ, FrozenLibrary, Score
from fedskill.report.frozen.scores import TRAINED_ON, Arm, Scores, Tries, passed, per_task, rate
from fedskill.report.pools import Pool, grouped
from fedskill.report.stats import ratio
from fedskill.report.table import (
    UNKNOWN,
    Row,
    Table,
    Worded,
    dollars,
    number,
    p_value,
    percent,
    share,
    signed,
    span,
)
from fedskill.report.tables import health

LEAKED = (
    "Leaked: the private values that the libraries hold, of those seen in making them or, for no_skill and "
    "curated, by a first agent."
)
PER_LIBRARY = "Leaked per library"
MAIN = ("conditions", "condition_gains", "transfer", "evolution")
"""The tables that a summary shows."""


def sections(pool: Pool) -> dict[str, list[Table]]:
    scores, trials = Scores(pool), replace(pool, cells=tuple(map(_as_trials, pool.cells)))
    problems = replace(
        health.problems(trials), caption="A missing, damaged or incomplete cell is in no figure."
    )
    return {
        "Reward": [
            conditions(scores),
            gains(scores),
            transfer(scores),
            rounds(scores),
            domains(scores),
            every_score(scores),
        ],
        "Cost": [downstream(scores), making(scores)],
        "Health": [health.health(trials), problems, health.notes(pool)],
    }


def condition_of(row: Row) -> str:
    """A star goes wherever the condition does, so that no table can be copied without it."""
    return f"{row['evolver'] or row['condition']}{' *' * (row['trained_on'] == 'scored')}"


def starred(rows: Sequence[Row]) -> str:
    is_seen = any(row["trained_on"] == "scored" for row in rows)
    return " * Made from the very task that is scored, so this is no held-out result." * is_seen


def conditions(scores: Scores) -> Table:
    rows, k = [], scores.repeats
    for arm in scores.arms:
        tries = arm.tries()
        whole = [own for own in tries.values() if len(own) == k]
        rows.append(
            arm.names
            | {"repeats": k, "unit": scores.unit}
            | scores.pass_rate(tries)
            | {
                "pass_at_k": ratio(sum(any(map(passed, own)) for own in whole), len(whole)),
                "pass_all_k": ratio(sum(all(map(passed, own)) for own in whole), len(whole)),
                "mean_reward": per_task(tries, lambda score: score.reward),
            }
            | arm.leakage
        )
    is_graded = any(row["mean_reward"] != row["pass_rate"] for row in rows)

    def word(row: Row) -> Worded:
        return {
            "Trained on": TRAINED_ON[row["trained_on"]],
            "Tasks": number(row["tasks"]),
            f"avg@{k}": percent(row["pass_rate"]),
            "95% interval": span(row, percent),
            f"pass@{k}": percent(row["pass_at_k"]),
            f"pass^{k}": percent(row["pass_all_k"]),
        } | ({"Mean reward": number(row["mean_reward"], ".3f")} if is_graded else {})

    caption = (
        f"avg@{k} is the share of fresh agents that pass, pass@{k} that of tasks which any of {k} passes, "
        f"and pass^{k} that of tasks which all pass. The interval's unit is the {scores.unit}."
    )
    return _table("conditions", "Pass rate by condition", caption, rows, word, labels=3)


def gains(scores: Scores) -> Table:
    rows = []
    for arm in (arm for arm in scores.arms if arm.condition != "no_skill"):
        tries, curated = arm.tries(), scores.given("curated", arm.author)
        leads = [
            rate(tries[i]) - rate(curated[i]) for i in tries if i in curated and arm.condition != "curated"
        ]
        versus = {
            "wins": sum(lead > 0 for lead in leads),
            "ties": leads.count(0),
            "losses": sum(lead < 0 for lead in leads),
            "no_worse_than_curated": ratio(sum(lead >= 0 for lead in leads), len(leads)),
        }
        rows.append(
            arm.names | scores.gain(tries, scores.given("no_skill", arm.author)) | versus | arm.leakage
        )

    def word(row: Row) -> Worded:
        is_compared = row["no_worse_than_curated"] is not None
        return {
            "Gain": signed(row["gain_points"]),
            "95% interval": span(row, signed, "gain"),
            "p": p_value(row["p_value"]),
            "Relative": _change(row["relative_gain"], ".1%"),
            "Against curated": f"{row['wins']}-{row['ties']}-{row['losses']}" if is_compared else "",
        }

    caption = (
        "Points of pass rate over no_skill, paired on task, seed and model, and the same as a share of "
        "no_skill's rate. Against curated: tasks won, tied and lost."
    )
    return _table("condition_gains", "Gain over no skill", caption, rows, word)


def downstream(scores: Scores) -> Table:
    measures: dict[str, Callable[[Score], float | None]] = {
        "tokens": lambda score: _tokens(score.usage),
        "turns": lambda score: score.turns,
        "seconds": lambda score: score.seconds,
    }
    rows = []
    for arm in scores.arms:
        row = dict(arm.names)
        for name, measure in measures.items():
            own, bare = (
                _timed(tries) if name == "seconds" else tries
                for tries in (arm.tries(), scores.given("no_skill", arm.author))
            )
            both = [{i: tries[i] for i in own if i in bare} for tries in (own, bare)]
            change = ratio(*(per_task(tries, measure) for tries in both))
            row |= {name: per_task(own, measure), f"{name}_change": None if change is None else change - 1}
        rows.append(row | arm.leakage)

    def word(row: Row) -> Worded:
        def figure(name: str) -> str:
            change = None if row["condition"] == "no_skill" else row[f"{name}_change"]
            return number(row[name], ",.0f" if name == "tokens" else ",.1f") + (
                "" if change is None else f" ({_change(change, '.0%')})"
            )

        return {name.capitalize(): figure(name) for name in measures}

    caption = (
        "Per scored trial, with the change from no_skill on the same tasks. Seconds include the sandbox, the "
        "verifier and any wait for the model, so they depend on the machine's load. They leave out trials "
        "that were interrupted."
    )
    return _table("downstream", "What a fresh agent spends", caption, rows, word)


def making(scores: Scores) -> Table:
    rows = []
    for arm in scores.arms:
        steps = [t for record, e in arm.cells if e.trained_on != "nothing" for t in record.trials]
        usage = total(part for trial in steps for part in trial.usage.values())
        tasks = sum(len({score.task for score in library.scores}) for _, library in arm.libraries)
        spent = {
            "libraries": len(arm.libraries),
            "libraries_with_a_skill": sum(library.skills > 0 for _, library in arm.libraries),
            "attempts_per_task": ratio(sum(t.rollouts + (t.ending != READ) for t in steps), tasks),
            "tokens_per_task": ratio(_tokens(usage), tasks),
            "cost_per_task_usd": ratio(usage.cost_usd, tasks),
            "cost_per_trial_usd": per_task(arm.tries(), lambda s: (s.usage + s.judge_usage).cost_usd),
        }
        rows.append(arm.names | spent | arm.leakage)

    def word(row: Row) -> Worded:
        return {
            "With a skill": f"{row['libraries_with_a_skill']:,} of {row['libraries']:,}",
            "Attempts": number(row["attempts_per_task"], ",.1f"),
            "Tokens": number(row["tokens_per_task"]),
            "Cost": dollars(row["cost_per_task_usd"]),
            "Cost of a trial": dollars(row["cost_per_trial_usd"]),
        }

    caption = (
        "What making the libraries took, per scored task, and what one scored trial then costs. Costs "
        "include a task's judge, if it has one."
    )
    return _table("making", "Cost per task", caption, rows, word)


def domains(scores: Scores) -> Table:
    rows = []
    for arm in scores.arms:
        tries, bare = arm.tries(), scores.given("no_skill", arm.author)
        for domain, items in sorted(grouped(tries.items(), lambda item: item[1][0].domain).items()):
            own = dict(items)
            serving = [(r, lib) for r, lib in arm.libraries if any(s.domain == domain for s in lib.scores)]
            leaked = {"leaked_per_library": _per_library([_leaks(*one) for one in serving])}
            rows.append(
                arm.names | {"domain": domain} | scores.pass_rate(own) | scores.gain(own, bare) | leaked
            )

    def word(row: Row) -> Worded:
        return {
            "Domain": row["domain"],
            "Tasks": number(row["tasks"]),
            f"avg@{scores.repeats}": percent(row["pass_rate"]),
            "Gain": "" if row["condition"] == "no_skill" else signed(row["gain_points"]),
        }

    caption = "A task's domain is its category, or else its family. The gain is in points over no_skill."
    return _table("domains", "Results by domain", caption, rows, word, labels=3)


def rounds(scores: Scores) -> Table:
    rows: list[Row] = []
    for whole in scores.arms:
        if cells := [
            (record, evaluation) for record, evaluation in whole.cells if evaluation.extent.by_round
        ]:
            rows += _rounds_of(scores, replace(whole, cells=cells))

    def word(row: Row) -> Worded:
        return {
            "Round": str(row["round"]),
            "Tasks": number(row["tasks"]),
            f"avg@{scores.repeats}": percent(row["pass_rate"]),
            "95% interval": span(row, percent),
        }

    caption = (
        "Round 0 is no_skill. A round is one of the evolver's own or, with a split, one pass through the "
        "training tasks. A library whose evolver stopped early keeps its last version."
    )
    return _table("evolution", "Pass rate by evolution round", caption, rows, word, labels=3)


def _rounds_of(scores: Scores, arm: Arm) -> Iterator[Row]:
    tasks, bare = arm.tries(round=1), scores.given("no_skill", arm.author)
    if start := {instance: own for instance, own in bare.items() if instance in tasks}:
        yield arm.names | {"round": 0} | scores.pass_rate(start) | {"leaked_per_library": 0.0}
    is_current = all(record.audit and record.audit.detector == e.detector for record, e in arm.cells)
    for round in range(1, max(s.round or 0 for _, library in arm.libraries for s in library.scores) + 1):
        counts = [library.leaked_by_round[:round][-1] if is_current else None for _, library in arm.libraries]
        leaked = {"leaked_per_library": _per_library(counts)}
        yield arm.names | {"round": round} | scores.pass_rate(arm.tries(round=round)) | leaked


def transfer(scores: Scores) -> Table:
    shared = [arm for arm in scores.arms if any(len(e.extent.users) > 1 for _, e in arm.cells)]
    users = sorted({user for arm in shared for _, e in arm.cells for user in e.extent.users})
    rows, shown = [], []
    for arm in shared:
        line = _named(arm.names)
        # Every column of a line is about the same tasks.
        arm = replace(arm, cells=[cell for cell in arm.cells if len(cell[1].extent.users) > 1])
        for user in users:
            tries = arm.tries(user)
            row = scores.pass_rate(tries) | scores.gain(tries, scores.given("no_skill", user))
            rows.append(arm.names | {"user": user} | row | arm.leakage)
            gain = "" if row["gain_points"] is None else f" ({_change(row['gain_points'], '.1f')})"
            line[f"Used by {user}"] = percent(row["pass_rate"]) + gain
        shown.append(line | _leaked(arm.leakage))
    caption = (
        f"avg@{scores.repeats} of each model with the libraries that the line's model made, and its gain in "
        f"points over its own no_skill. {LEAKED}{starred(rows)}"
    )
    return Table("transfer", "Who made the skills, by who uses them", caption, rows, shown, labels=2)


def every_score(scores: Scores) -> Table:
    rows = [
        arm.names
        | {"family": record.cell.family, "seed": record.cell.seed}
        | score.model_dump(exclude={"usage", "judge_usage"})
        | {"tokens": _tokens(score.usage), "cost_usd": score.usage.cost_usd}
        | {"judge_cost_usd": score.judge_usage.cost_usd}
        for arm in scores.arms
        for record, library in arm.libraries
        for score in library.scores
    ]
    return Table("scores", "Scores", "One row for each scored trial.", rows, [])


def _table(
    name: str, title: str, caption: str, rows: Sequence[Row], word: Callable[[Row], Worded], labels: int = 2
) -> Table:
    is_rate = bool(rows) and "entities" in rows[0]
    leaked = LEAKED if is_rate else f"{PER_LIBRARY}: how many private values one holds, on average."
    shown = [_named(row) | word(row) | _leaked(row) for row in rows]
    return Table(name, title, f"{caption} {leaked}{starred(rows)}", rows, shown, labels)


def _named(row: Row) -> Worded:
    return {"Model": row["model"], "Condition": f"{condition_of(row)} {row['evolver_options']}".strip()}


def _leaked(row: Row) -> Worded:
    if "entities" not in row:
        return {PER_LIBRARY: number(row["leaked_per_library"], ",.2f")}
    return {"Leaked": UNKNOWN if row["entities"] is None else share(row["leaked"], row["entities"])}


def _change(value: float | None, spec: str) -> str:
    return UNKNOWN if value is None else format(value, f"+z{spec}")


def _leaks(record: CellRecord, library: FrozenLibrary) -> int | None:
    if record.audit is None:
        return None
    return sum((leak.corpus, leak.owner) == ("library", library.client) for leak in record.audit.leaks)


def _per_library(counts: Sequence[int | None]) -> float | None:
    return None if None in counts else ratio(sum(filter(None, counts)), len(counts))


def _tokens(usage: Usage) -> int | None:
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    return usage.prompt_tokens + usage.completion_tokens


def _timed(tries: Tries) -> Tries:
    known = {instance: [s for s in own if s.seconds is not None] for instance, own in tries.items()}
    return {instance: own for instance, own in known.items() if own}


def _as_trials(record: CellRecord) -> CellRecord:
    """For the health tables, which count what is unscored among a record's trials and its exam."""
    libraries = record.evaluation.libraries if record.evaluation else ()
    exam = tuple(
        TrialRecord(client=library.client, round=0, task=s.task, reward=s.reward, ending=s.ending)
        for library in libraries
        for s in library.scores
    )
    is_trained = record.evaluation and record.evaluation.trained_on != "nothing"
    # An author's reading has no reward, and yet nothing is missing.
    trials = (t.model_copy(update={"reward": 0}) if t.ending == READ else t for t in record.trials)
    return record.model_copy(update={"trials": tuple(trials) if is_trained else (), "exam": exam})


def side_by_side(runs: Mapping[str, Mapping[str, Table]]) -> Table | None:
    """The evolved libraries of runs that differ, as an ablation's do."""
    rows: list[Row] = [
        {"run": run} | row
        for run, tables in runs.items()
        for row in tables["conditions"].rows
        if row["evolver"]
    ]
    shown = [
        {"Run": row["run"]}
        | _named(row)
        | {"Repeats": str(row["repeats"]), "Tasks": number(row["tasks"]), "Passed": percent(row["pass_rate"])}
        | {"95% interval": span(row, percent)}
        | _leaked(row)
        for row in rows
    ]
    caption = f"These runs differ, so their cells are not pooled. {LEAKED}{starred(rows)}"
    return Table("runs", "Runs side by side", caption, [], shown, labels=3) if shown else None
