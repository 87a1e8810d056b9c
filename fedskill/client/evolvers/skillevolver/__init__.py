"""SkillEvolver: explore a twin under distinct strategies, contrast, edit, audit, and try before promoting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import Field

from fedskill.client.context import Exhausted
from fedskill.client.evolvers.literals import Flag, Literals
from fedskill.client.evolvers.skillevolver import author, ranking
from fedskill.client.evolvers.skillevolver.audit import audit
from fedskill.client.evolvers.skillevolver.author import Brief
from fedskill.client.evolvers.skillevolver.ranking import Mode, Trace
from fedskill.client.workbench import Exercise, Rollout, Workbench
from fedskill.common.base import Frozen
from fedskill.protocol.skills import Library, Patch
from fedskill.protocol.steps import Experience, Lesson


class SkillEvolver(Frozen):
    strategies: int = Field(4, ge=2, le=16)
    refinements: int = Field(2, ge=1, le=3)
    validations: int = Field(5, ge=1)
    reward_mode: Mode = "auto"
    auditor: bool = True
    distinct_strategies: bool = True

    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        exercises, scored = bench.training(2), bench.scored()
        inputs = bench.inputs(exercises[0])
        other = () if exercises[0] == scored else bench.inputs(scored)
        literals = Literals.of(inputs, exercises[0].instruction, other)
        run = _Run(self, bench, Brief(exercises[0], inputs, library), literals)
        with suppress(Exhausted):
            for number in range(self.refinements):
                is_done = run.refine(number)
                bench.milestone(run.brief.library)
                if is_done:
                    break
        promoted = Patch()
        with suppress(Exhausted):
            promoted = run.promote(library, exercises[-1])
        return Lesson(patch=promoted, status="ok" if run.edited else "lost")


@dataclass
class _Run:
    options: SkillEvolver
    bench: Workbench
    brief: Brief
    literals: Literals
    snapshots: list[tuple[Library, str]] = field(default_factory=list)
    """The versions that passed the audit, each with its summary."""
    flags: Sequence[Flag] = ()
    edited: bool = False

    def refine(self, number: int) -> bool:
        """One round. Says whether refinement may end early."""
        bench, brief, count = self.bench, self.brief, self.options.strategies
        notes = [""] * count
        if self.options.distinct_strategies:
            notes = author.strategies(bench, brief, count, number)
        wanted = [Rollout(brief.exercise, brief.library, n, number * count + i) for i, n in enumerate(notes)]
        if not (traces := ranking.label(notes, bench.rollouts(wanted), self.options.reward_mode)):
            bench.notes.add("skillevolver: the verifier scored none of a round's rollouts.")
            return False
        return self._edit(traces, number) and ranking.mostly_passed(traces, count, self.options.reward_mode)

    def _edit(self, traces: Sequence[Trace], number: int) -> bool:
        """Says whether the audit came out clean. A blocked version gets one repair, and is else dropped."""
        bench, brief = self.bench, self.brief
        findings, draft, summary = author.contrast(bench, brief, traces), brief.library, ""
        for attempt in range(2):
            if (patch := author.edit(bench, brief, draft, traces, findings, self.flags)) is None:
                return False
            self.edited, draft, summary = True, draft.apply(patch), patch.summary or summary
            if draft == brief.library:
                return not attempt
            if self.options.auditor:
                auditor = bench.fresh(f"auditor {number} {attempt}")
                self.flags = audit(bench, auditor, brief, draft, traces, self.literals)
            if not any(flag.critical for flag in self.flags):
                brief.library = draft
                self.snapshots.append((draft, summary))
                return not self.flags
        bench.notes.add("skillevolver: the audit blocked a version, even after its repair.")
        return False

    def promote(self, incumbent: Library, exercise: Exercise) -> Patch:
        """The newest version that fresh agents, with no note, use at least as well as the old library."""
        for version, summary in reversed(self.snapshots):
            draws = [-1 - draw for draw in range(self.options.validations)]
            done = self.bench.rollouts(
                [Rollout(exercise, library, draw=draw) for library in (version, incumbent) for draw in draws]
            )
            if ranking.no_worse(done[: len(draws)], done[len(draws) :], self.options.reward_mode):
                return incumbent.diff(version, summary)
        return Patch()
