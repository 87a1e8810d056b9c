"""How evolvers compare attempts. None of this enters the benchmark's own scores."""

from fedskill.protocol.tasks import Verdict


def score(verdict: Verdict) -> float:
    """The reward. A flat zero says nothing of progress, so the share of checks passed refines it."""
    if verdict.reward == 0 and (share := verdict.checks_passed) is not None and share < 1:
        return share
    return verdict.reward or 0
