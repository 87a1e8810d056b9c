"""The adoption rule, on tasks other than the one that failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from fedskill.client.evolvers.scoring import score
from fedskill.client.evolvers.skilladaptor.retrieval import Retriever
from fedskill.client.workbench import Exercise, Rollout, Workbench
from fedskill.protocol.steps import Selection
from fedskill.protocol.tasks import Verdict

MIN_SAMPLE = 5
REGRESSION, MAX_REGRESSED = 0.1, 0.1


@dataclass(frozen=True)
class Pair:
    """One held-out task, without and with the candidate, under the same seed."""

    before: Verdict
    after: Verdict
    affected: bool

    @property
    def passes(self) -> int:
        return (self.after.outcome == "passed") - (self.before.outcome == "passed")

    @property
    def gain(self) -> float:
        return score(self.after) - score(self.before)


def held_out(bench: Workbench, count: int) -> list[Exercise]:
    """Without a split, twins show a gain and earlier tasks a harm. Each fills what the other lacks."""
    if set_aside := bench.validation(count):
        return set_aside
    twins = bench.twins(count - len(bench.earlier(count // 2)))
    return [*twins, *bench.earlier(count - len(twins))]


def objection(pairs: Sequence[Pair], min_gain: float) -> str:
    """Why the candidate is not adopted, or nothing."""
    scored = [pair for pair in pairs if pair.before.reward is not None and pair.after.reward is not None]
    if not (reached := sum(pair.affected for pair in pairs)):
        return "no held-out task retrieved it"
    if len(affected := [pair for pair in scored if pair.affected]) < min(MIN_SAMPLE, reached):
        return "too few held-out tasks were scored"
    gains = [fmean(pair.passes for pair in affected), round(fmean(pair.gain for pair in affected), 9)]
    regressed = sum(pair.passes < 0 or pair.gain < -REGRESSION for pair in affected)
    faults = {
        "the success rate or the mean score fell": min(gains) < 0,
        "too many tasks regressed": regressed > MAX_REGRESSED * len(affected),
        "a task that did not retrieve it got worse": any(p.gain < 0 for p in scored if not p.affected),
        "it gained nothing": max(gains) <= min_gain,
    }
    return next((why for why, holds in faults.items() if holds), "")


@dataclass(frozen=True)
class Validator:
    bench: Workbench
    retriever: Retriever
    exercises: Sequence[Exercise]
    min_gain: float

    def rollout(self, exercise: Exercise, bank: Selection, draw: int = 0) -> Rollout:
        return Rollout(
            exercise, self.retriever.inject(exercise.instruction, bank.library), bank.guidance, draw
        )

    def objection(self, old: Selection, new: Selection, skill: str | None = None) -> str:
        """With no `skill`, the change reaches every task. The workbench runs no rollout twice."""
        before, after = ([self.rollout(exercise, bank) for exercise in self.exercises] for bank in (old, new))
        reached = [skill is None or skill in rollout.library.skills for rollout in after]
        done = self.bench.rollouts([*before, *after]) if any(reached) else []
        verdicts = [one.trial.verdict for one in done]
        pairs = map(Pair, verdicts[: len(before)], verdicts[len(before) :], reached)
        return objection(list(pairs), self.min_gain)
