"""What a reader must know before trusting the verdict."""

import shlex
from collections import Counter

from fedskill.records.cells import DEFAULT_EVOLVER
from fedskill.report.analysis import Analysis
from fedskill.report.frozen import verdict as frozen
from fedskill.report.statement import Statement
from fedskill.report.table import arm_of, counted

SIMULATED = (
    "The backbones are simulated. "
    "These figures calibrate the instrument and say nothing about language models."
)
ENOUGH_FAMILIES = 10


def warnings(analysis: Analysis) -> list[Statement]:
    pool = analysis.pool
    found = [Statement("Simulated", SIMULATED)] if pool.simulated else []
    states = Counter(problem.state for problem in pool.problems)
    if gaps := [
        f"{states[state]} {state}" for state in ("missing", "damaged", "incomplete") if states[state]
    ]:
        found.append(
            Statement("Partial run", f"Cells: {', '.join(gaps)}. They are named under What is missing.")
        )
    if unread := sum(row["unread_files"] for row in analysis.tables["health"].rows):
        text = f"The audit could not read {counted(unread, 'file')}, so it may have missed values."
        found.append(Statement("Incomplete audit", text))
    if len({(r.audit.detector, r.audit.planted) for r in pool.cells if r.audit}) > 1:
        found.append(
            Statement("Mixed audits", "Cells were audited in different ways: audit them again alike.")
        )
    if judges := {trial.judge for record in pool.cells for trial in record.trials if trial.judge}:
        text = f"Some rewards are the opinion of {', '.join(sorted(judges))}, and not the result of tests."
        found.append(Statement("Judge-graded", text))
    if pool.frozen:
        return found + frozen.warnings(analysis)
    sizes = [len(pool.families), *(row["families"] for row in analysis.tables["leakage"].rows)]
    if few := [size for size in sizes if 1 < size < ENOUGH_FAMILIES]:
        text = f"An interval that resamples only {min(few)} families is too narrow."
        found.append(Statement("Few families", text))
    if pool.shared_data and any(record.syncs for record in pool.cells):
        text = "All clients hold the same data, so a flow of values between them cannot be seen."
        found.append(Statement("Shared data", text))
    return found + _no_baseline(analysis)


def _no_baseline(analysis: Analysis) -> list[Statement]:
    pool = analysis.pool
    # A fixed library is judged against no library, and needs no client that learns.
    fixed = {arm.setting for arm in pool.arms} - {"no_skills"} == {"fixed_skills"}
    baselines = {pool.baseline(arm) for arm in pool.arms if arm.setting != pool.baseline(arm)}
    served = [arm for arm in pool.arms if arm.setting not in baselines]
    lacking = {
        pool.partner(arm, "no_skills" if fixed else pool.baseline(arm)) for arm in served
    } - pool.arms.keys()
    text = f"There are no {', '.join(sorted(arm.label for arm in lacking))} cells to compare with."
    if not (lacking or pool.runs[0].imported):
        # A baseline runs only the clients and rounds that its command needed.
        rows = [r for r in analysis.tables["attained"].rows if r["baseline"] == pool.baseline(arm_of(r))]
        lacking = {
            pool.partner(arm_of(r), r["baseline"]) for r in rows if r["unpaired"] or r["other_harness"]
        }
        lacking |= {
            pool.partner(arm, pool.baseline(arm)) for arm in served if arm in pool.exam.arms
        } - pool.exam.arms.keys()
        text = f"Some trials have no like one in {', '.join(sorted(arm.label for arm in lacking))}."
    if not lacking:
        return []
    setting = " or ".join(sorted({arm.setting for arm in lacking}))
    if pool.runs[0].imported:
        advice = f"Import such logs into the same folder, or name them: --setting FOLDER={setting}"
        return [Statement("No baseline", f"{text} {advice}")]
    installed = any(command.startswith("fedskill run") for command in pool.runs[0].commands)
    runner = "fedskill run" if installed else "pytest suites"
    command = f"{runner} -k {shlex.quote(setting)} {pool.runs[0].options}".strip()
    if (evolvers := sorted({arm.evolver for arm in lacking})) != [DEFAULT_EVOLVER]:
        command += "".join(f" --evolver={name}" for name in evolvers if f"--evolver={name}" not in command)
    return [Statement("No baseline", f"{text} Add them with:", (command,))]
