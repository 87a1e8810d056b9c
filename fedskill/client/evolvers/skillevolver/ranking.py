"""Winners and losers, under discrete and continuous rewards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from fedskill.client.evolvers.scoring import score
from fedskill.protocol.steps import Experience
from fedskill.protocol.tasks import Verdict

Mode = Literal["auto", "discrete", "continuous"]


@dataclass(frozen=True)
class Trace:
    note: str
    experience: Experience
    won: bool


def label(notes: Sequence[str], done: Sequence[Experience], mode: Mode) -> list[Trace]:
    """The scored rollouts, best first. Where passing does not tell them apart, the score does."""
    scored = [
        (note, one) for note, one in zip(notes, done, strict=True) if one.trial.verdict.reward is not None
    ]
    scored.sort(key=lambda pair: -score(pair[1].trial.verdict))
    verdicts = [one.trial.verdict for _, one in scored]
    won = [verdict.outcome == "passed" for verdict in verdicts]
    if verdicts and not (_is_discrete(verdicts, mode) and any(won)):
        scores = [score(verdict) for verdict in verdicts]
        won = [one >= fmean(scores) and one > scores[-1] for one in scores]
    return [Trace(note, one, better) for (note, one), better in zip(scored, won, strict=True)]


def mostly_passed(traces: Sequence[Trace], count: int, mode: Mode) -> bool:
    """A continuous reward, such as a speed-up, has no pass mark."""
    verdicts = [trace.experience.trial.verdict for trace in traces]
    return _is_discrete(verdicts, mode) and 4 * sum(v.outcome == "passed" for v in verdicts) >= 3 * count


def no_worse(new: Sequence[Experience], old: Sequence[Experience], mode: Mode) -> bool:
    """On the pairs of which both were scored. With none, the new version has not been tried."""
    pairs = [(one.trial.verdict, other.trial.verdict) for one, other in zip(new, old, strict=True)]
    if not (pairs := [pair for pair in pairs if all(verdict.reward is not None for verdict in pair)]):
        return False
    discrete = _is_discrete((verdict for pair in pairs for verdict in pair), mode)
    after, before = (
        (discrete * sum(verdict.outcome == "passed" for verdict in side), fmean(map(score, side)))
        for side in zip(*pairs, strict=True)
    )
    return after >= before


def _is_discrete(verdicts: Iterable[Verdict], mode: Mode) -> bool:
    return all(verdict.reward in (0, 1) for verdict in verdicts) if mode == "auto" else mode == "discrete"
