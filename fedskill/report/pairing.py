"""The paired comparison of two sets of cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from fedskill.protocol.messages import Profile
from fedskill.protocol.tasks import Outcome
from fedskill.records.cells import DEFAULT_EVOLVER, WITHOUT_EVOLVER, Ceiling, CellRecord, TrialRecord
from fedskill.report.stats import Interval, sign_flip, t_interval

__all__ = ["WITHOUT_EVOLVER", "Gain", "Pair", "compare", "gain", "pair", "paired_part"]


@dataclass(frozen=True, slots=True)
class Pair:
    family: str
    backbone: str
    treated: Outcome
    baseline: Outcome | None
    """`None` where the baseline has no such trial."""
    other_harness: bool = False
    partner: TrialRecord | None = None
    """The baseline's trial."""
    ceiling: Ceiling | None = None
    seed: int = 0

    @property
    def scored(self) -> bool:
        return self.baseline is not None and "unscored" not in (self.treated, self.baseline)


@dataclass(frozen=True)
class Gain:
    """In percentage points of first attempts passed. Wins, ties and losses count families."""

    points: float | None
    interval: Interval | None
    p_value: float | None
    wins: int
    ties: int
    losses: int
    pairs: int
    passed: int
    baseline_passed: int
    dropped: int
    """Pairs with an unscored side."""
    unpaired: int
    other_harness: int
    """Pairs whose baseline ran the same backbone on another CLI."""

    @property
    def families(self) -> int:
        return self.wins + self.ties + self.losses


def compare(
    treated: Iterable[CellRecord], baseline: Iterable[CellRecord], backbone: str | None = None
) -> Gain:
    """The gain of one setting's cells over another's, for one backbone or for all."""
    return gain([found for found in pair(treated, baseline) if backbone in (None, found.backbone)])


def pair(treated: Iterable[CellRecord], baseline: Iterable[CellRecord]) -> list[Pair]:
    """Each treated trial with the baseline's on the same task, data and backbone."""
    partners: dict[tuple[object, ...], dict[str, TrialRecord]] = defaultdict(dict)
    for key, record, client, trial in _keyed(baseline):
        partners[key, record.cell.evolver if record.has_evolver else None].setdefault(client.harness, trial)
    pairs = []
    for key, record, client, trial in _keyed(treated):
        evolver = record.cell.evolver if record.has_evolver else DEFAULT_EVOLVER
        by_harness = partners.get((key, evolver)) or partners.get((key, None), {})
        harness = client.harness if client.harness in by_harness else min(by_harness, default=client.harness)
        partner = by_harness.get(harness)
        outcome = partner.outcome if partner else None
        pairs.append(
            Pair(
                record.cell.family,
                client.backbone,
                trial.outcome,
                outcome,
                harness != client.harness,
                partner,
                trial.ceiling,
                record.cell.seed,
            )
        )
    return pairs


def paired_part(treated: Iterable[CellRecord], baseline: Sequence[CellRecord]) -> list[CellRecord]:
    """The baseline's cells, without the clients and tasks that the treated ones lack."""
    wanted = {id(found.partner) for found in pair(treated, baseline)}
    parts = ((record, tuple(t for t in record.trials if id(t) in wanted)) for record in baseline)
    return [record.model_copy(update={"trials": trials}) for record, trials in parts if trials]


def gain(pairs: Sequence[Pair]) -> Gain:
    scored = [found for found in pairs if found.scored]
    differences = defaultdict(list)
    for found in scored:
        differences[found.family].append((found.treated == "passed") - (found.baseline == "passed"))
    means = sorted(100 * sum(family) / len(family) for family in differences.values())
    unpaired = sum(found.baseline is None for found in pairs)
    return Gain(
        points=fmean(means) if means else None,
        interval=t_interval(means),
        p_value=sign_flip(means),
        wins=sum(mean > 0 for mean in means),
        ties=means.count(0),
        losses=sum(mean < 0 for mean in means),
        pairs=len(scored),
        passed=sum(found.treated == "passed" for found in scored),
        baseline_passed=sum(found.baseline == "passed" for found in scored),
        dropped=len(pairs) - len(scored) - unpaired,
        unpaired=unpaired,
        other_harness=sum(found.other_harness for found in scored),
    )


def _keyed(
    records: Iterable[CellRecord],
) -> Iterator[tuple[tuple[object, ...], CellRecord, Profile, TrialRecord]]:
    for record in records:
        cell = record.cell
        clients = {client.id: client for client in record.clients}
        for trial in sorted(record.trials, key=lambda trial: (trial.client, trial.round)):
            client = clients[trial.client]
            yield (cell.family, trial.task, cell.seed, client.seat, client.backbone), record, client, trial
