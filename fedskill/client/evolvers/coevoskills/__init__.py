"""CoEvoSkills: a generator and a surrogate verifier drive each other, and an opaque oracle decides."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from fedskill.client.context import Exhausted
from fedskill.client.evolvers.coevoskills.audit import Audit
from fedskill.client.evolvers.coevoskills.generator import Brief, Draft, generate
from fedskill.client.evolvers.coevoskills.surrogate import Surrogate
from fedskill.client.evolvers.scoring import score
from fedskill.client.workbench import Rollout, Workbench
from fedskill.common.base import Frozen
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import Experience, Lesson

ORACLE_FAILED = "A fresh agent that had only the skill failed the task, though no check had found a fault."


class CoEvoSkills(Frozen):
    oracle_calls: int = Field(5, ge=1)
    surrogate_retries: int = Field(15, ge=1)
    oracle_retries: int = Field(5, ge=0)
    surrogate: bool = True
    background: bool = True

    def evolve(self, experience: Experience, library: Library, bench: Workbench) -> Lesson:
        task = bench.scored()
        brief = Brief(task, bench.inputs(task), bench.background(task) if self.background else ())
        other = [document for twin in bench.twins(1) for document in bench.inputs(twin)]
        # Of the scored attempt it takes the score alone: the feedback would name the real tests.
        oracle = _Oracle(self, bench, brief, Draft(library), score(experience.trial.verdict))
        run = _Run(self, bench, brief, Audit(brief, other), Surrogate(bench, brief), oracle, Draft(library))
        with suppress(Exhausted):
            run.coevolve()
        patch = library.diff(oracle.best.library, oracle.best.summary)
        return Lesson(patch=patch, status="ok" if run.draft.skill else "lost")


@dataclass
class _Oracle:
    options: CoEvoSkills
    bench: Workbench
    brief: Brief
    best: Draft
    """The snapshot to roll back to. At first it is the library as it was."""
    best_score: float
    calls: int = 0
    faults: int = 0

    def passes(self, draft: Draft) -> bool:
        while True:
            grade = self.bench.oracle(Rollout(self.brief.task, draft.library, draw=self.calls + self.faults))
            if grade.verdict.reward is not None:
                break
            self.faults += 1
            if self.is_spent:
                self.bench.notes.add("coevoskills: the verifier kept failing to score the oracle's attempt.")
                return False
        self.calls += 1
        passed = grade.intact and grade.verdict.outcome == "passed"
        if not grade.intact:
            self.bench.notes.add("coevoskills: an oracle's agent changed the skill, so its result was void.")
        elif passed or score(grade.verdict) > self.best_score:
            self.best, self.best_score = draft, score(grade.verdict)
        self.bench.milestone(self.best.library)
        return passed

    @property
    def is_spent(self) -> bool:
        return self.calls >= self.options.oracle_calls or self.faults > self.options.oracle_retries


@dataclass
class _Run:
    options: CoEvoSkills
    bench: Workbench
    brief: Brief
    audit: Audit
    surrogate: Surrogate
    oracle: _Oracle
    draft: Draft

    def coevolve(self) -> None:
        feedback: Sequence[object] = ()
        untried, reminded, retries, attempt = None, False, 0, 0
        while retries < self.options.surrogate_retries and not self.oracle.is_spent:
            attempt += 1
            if (draft := generate(self.bench, self.brief, self.draft, feedback, attempt)) is None:
                break
            self.draft = draft
            if feedback := self.audit.flags(draft.library.skill(draft.skill)):
                retries += 1
                continue
            untried = draft
            if (failures := self.surrogate.check(draft) if self.options.surrogate else []) is None:
                break
            if feedback := failures:
                retries += 1
            elif draft.unfinished and not reminded:
                feedback, reminded = [f"You left this unfinished: {item}" for item in draft.unfinished], True
            elif self.oracle.passes(draft):
                return
            else:
                self.surrogate.unlock()
                feedback, untried, reminded = [ORACLE_FAILED], None, False
        if untried:
            self.oracle.passes(untried)
        elif self.draft.skill and not (self.oracle.calls or self.oracle.faults):
            self.bench.notes.add("coevoskills: the static audit blocked every version of a skill.")
