"""What a perfect agent would pass. It follows from the schedule alone, with no model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from fedskill.config.schedule import syncs
from fedskill.config.setting import Sync
from fedskill.protocol.tasks import Exercised
from fedskill.records.cells import Ceiling

Rules = Sequence[Exercised]


@dataclass(frozen=True)
class Schedule:
    met: Mapping[str, Sequence[Rules]]
    """The rules that each client's tasks exercise, in round order."""
    sync: Sync
    rounds: int
    delays: Mapping[str, int] = field(default_factory=dict)

    def ceiling(self, client: str, done: int, rules: Rules) -> Ceiling | None:
        """For a task that exercises `rules`, tried after `done` rounds."""
        if not rules:
            return None
        synced = max((r for r in range(1, done + 1) if syncs(self.sync, r, self.rounds)), default=0)
        needed, own = _rulings([rules]), _rulings(self.met[client][:done])
        arrived = {peer: max(synced - self.delays.get(peer, 0), 0) for peer in self.met}
        heard = _rulings(task for peer, tasks in self.met.items() for task in tasks[: arrived[peer]])
        return Ceiling(no_skills=not needed, alone=needed <= own, together=needed <= own | heard)


def _rulings(tasks: Iterable[Rules]) -> set[tuple[str, str]]:
    """Where an office lacks a rule there is nothing to learn: the plain answer is right."""
    return {(rule.name, rule.circle) for rules in tasks for rule in rules if rule.term is not None}
