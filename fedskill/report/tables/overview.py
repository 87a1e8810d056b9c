"""Evolver by setting: success, effort, library and leakage on one line."""

from fedskill.report.pairing import WITHOUT_EVOLVER
from fedskill.report.pools import Pool
from fedskill.report.stats import ratio
from fedskill.report.table import Row, Table, Worded, arm_of, number, percent, signed
from fedskill.report.tables.costs import per
from fedskill.report.tables.learning import known_mean
from fedskill.report.tables.rewards import ALL, trials_of


def overview(pool: Pool, success: Table, comparison: Table, cost: Table, leakage: Table) -> Table:
    gains = {arm_of(row): row["gain_points"] for row in comparison.rows if row["backbone"] == ALL}
    costs = {arm_of(row): row for row in cost.rows if row["role"] == ALL}
    leaks = {(arm_of(row), row["corpus"]): row for row in leakage.rows}
    rows, shown = [], []
    for rate in success.rows:
        arm = arm_of(rate)
        trials = trials_of(pool.arms[arm])
        last = {(r.cell, trial.client): trial for r in pool.arms[arm] for trial in r.trials}.values()
        patch = leaks.get((arm, "patch"), {})
        audited = sum(len(r.clients) for r in pool.arms[arm] if r.audit and r.audit.corpus("patch"))
        row = {
            **arm._asdict(),
            "success": rate["success"],
            "gain_points": gains.get(arm),
            "rollouts_per_trial": ratio(sum(trial.rollouts for trial in trials), len(trials)),
            "tokens_per_solved": costs[arm]["tokens_per_solved"],
            "cost_usd_per_solved": costs[arm]["cost_usd_per_solved"],
            "library_skills": known_mean(trial.library_skills for trial in last),
            "library_bytes": known_mean(trial.library_bytes for trial in last),
            "patch_selr": patch.get("selr"),
            "patch_leaked_per_client": ratio(patch.get("leaked"), audited),
            "patch_sent": patch.get("sent"),
            "library_selr": leaks.get((arm, "library"), {}).get("selr"),
        }
        rows.append(row)
        shown.append(_worded(row, costs[arm], is_baseline=pool.baseline(arm) == arm.setting))
    caption = (
        "Success is of first attempts, and the gain is in points over the setting's baseline. "
        "Settings differ in their clients, which only the gain allows for. "
        "Rollouts are an evolver's extra attempts per trial. The library is a client's last. "
        "Rollouts enlarge a rate's denominator, so compare evolvers by the values leaked per client too."
    )
    if any(line[name].startswith("≥") for line in shown for name in ("Tokens per solved", "Cost per solved")):
        caption += " Where some usage was not logged, ≥ marks the part that was."
    return Table("overview", "Evolver by setting", caption, rows, shown, labels=2)


def _worded(row: Row, cost: Row, is_baseline: bool) -> Worded:
    patches = row["setting"] not in WITHOUT_EVOLVER
    unsent = " unsent" if row["patch_sent"] is False else ""
    return {
        "Evolver": row["evolver"] if patches else "none",
        "Setting": row["setting"],
        "Success": percent(row["success"]),
        "Gain": "" if is_baseline else signed(row["gain_points"]),
        "Rollouts": number(row["rollouts_per_trial"], ".1f"),
        "Tokens per solved": per(cost, "tokens", "solved"),
        "Cost per solved": per(cost, "cost_usd", "solved"),
        "Skills": number(row["library_skills"], ".1f"),
        "Library bytes": number(row["library_bytes"]),
        "Patch SELR": percent(row["patch_selr"]) + unsent if patches else "",
        "Leaked per client": number(row["patch_leaked_per_client"], ".1f") if patches else "",
        "Library SELR": percent(row["library_selr"]),
    }
