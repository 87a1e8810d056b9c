"""Everything that a report says about one pool, before it takes a format."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fedskill.common.base import slug
from fedskill.report.frozen import tables as frozen
from fedskill.report.pools import Pool
from fedskill.report.table import Table
from fedskill.report.tables import (
    attacks,
    attainment,
    costs,
    gains,
    health,
    knowledge,
    leak_contrasts,
    leaks,
    learning,
    overview,
    probes,
    rewards,
    secrets,
    trials,
)

ACROSS_RUNS = ("Evolver", "Setting", "Success", "Gain", "Cost per solved", "Patch SELR", "Library SELR")


@dataclass(frozen=True)
class Analysis:
    pool: Pool
    sections: dict[str, list[Table]]

    @cached_property
    def tables(self) -> dict[str, Table]:
        return {table.name: table for tables in self.sections.values() for table in tables}

    @property
    def prefix(self) -> str:
        """Keeps apart the files, labels and addresses of pools that stand side by side."""
        return f"{slug(self.pool.name)}-" if self.pool.name else ""

    def titled(self, title: str) -> str:
        """A title that stays true when its table or figure is copied out of the report."""
        marks = [mark for mark in (self.pool.name, "simulated" if self.pool.simulated else "") if mark]
        return f"{title} ({', '.join(marks)})" if marks else title


def analyse(pool: Pool) -> Analysis:
    """A table that is listed here is in the page, in report.md, in `tables/` and in `Results.tables`."""
    if pool.frozen:
        return Analysis(pool, frozen.sections(pool))
    paired = gains.pairings(pool)
    comparison, contrasts = gains.comparisons(paired, pool.baseline)
    success, cost, leakage = rewards.success(pool), costs.cost(pool), leaks.leakage(pool)
    sections = {
        "Overview": [overview.overview(pool, success, comparison, cost, leakage)],
        "Reward": [
            attainment.attained(pool),
            comparison,
            contrasts,
            rewards.reward(pool),
            rewards.exam(pool),
            knowledge.knowledge(pool),
            attainment.ceilings(pool),
            success,
            rewards.families(pool),
            *gains.side_by_side(paired, pool.baseline),
            trials.trials(pool),
        ],
        "Leakage": [
            secrets.secrets(pool),
            secrets.defences(pool),
            secrets.facts(pool),
            leaks.in_brief(leakage),
            leaks.exposure(pool),
            leak_contrasts.leakage_contrasts(pool),
            leakage,
            leaks.by_type(pool),
            leaks.by_kind(pool),
            leaks.by_round(pool),
            probes.flow(pool),
            probes.canaries(pool),
            probes.detector(pool),
            probes.reconstruction(pool),
        ],
        "Adversaries": attacks.tables(pool),
        "Cost and skills": [cost, learning.rounds(pool), learning.skill_use(pool)],
        "Health": [health.health(pool), health.problems(pool), health.notes(pool)],
    }
    return Analysis(pool, sections)


def side_by_side(analyses: Sequence[Analysis]) -> Table | None:
    """One table across pools. It repeats their rows and adds nothing up."""
    if len(analyses) < 2:
        return None
    if all(analysis.pool.frozen for analysis in analyses):
        return frozen.side_by_side({f"{a.pool.name} ({a.pool.source})": a.tables for a in analyses})
    shown = [
        {"Run": f"{analysis.pool.name} ({analysis.pool.source})"} | {name: line[name] for name in ACROSS_RUNS}
        for analysis in analyses
        if not analysis.pool.frozen
        for line in analysis.tables["overview"].shown
    ]
    caption = "These runs differ in roster, tasks, settings or prompts, so their cells are not pooled."
    return Table("runs", "Runs side by side", caption, [], shown, labels=3) if shown else None
