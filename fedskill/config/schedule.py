"""Who gets which task, who is absent, late or hostile, and when the server merges."""

from dataclasses import dataclass
from random import Random

from fedskill.common.base import derive_seed
from fedskill.config.setting import Partition, Setting, Sync


def partition(policy: Partition, tasks: int, seats: int, seed: int) -> list[list[int]]:
    """Each seat's tasks, in rising order."""
    order = list(range(tasks))
    match policy:
        case "replicate":
            return [order] * seats
        case "block":
            ends = [-(-tasks * seat // seats) for seat in range(seats + 1)]
            return [order[ends[seat] : ends[seat + 1]] for seat in range(seats)]
        case "random":
            Random(seed).shuffle(order)
    return [sorted(order[seat::seats]) for seat in range(seats)]


def syncs(schedule: Sync, round: int, rounds: int) -> bool:
    """The last round always does."""
    return round == rounds or (schedule != "end" and round % schedule == 0)


@dataclass(frozen=True)
class Roles:
    """The seats are shuffled once, so settings that differ in one role agree in the others."""

    setting: Setting
    seats: int
    seed: int

    @property
    def newcomers(self) -> list[int]:
        return self._order[: self.setting.newcomers.clients]

    @property
    def late(self) -> list[int]:
        return self._order[self.setting.newcomers.clients :][: self.setting.late.clients]

    @property
    def adversaries(self) -> dict[int, str]:
        kinds = [kind for kind, spec in self.setting.adversaries.items() for _ in range(spec.count)]
        return dict(zip(reversed(self._order), kinds, strict=False))

    def absences(self, seat: int, rounds: int) -> tuple[int, ...]:
        first = self.first_round(seat, rounds)
        return tuple(
            round
            for round in range(1, rounds + 1)
            if round < first
            or Random(derive_seed(self.seed, "present", seat, round)).random() >= self.setting.participation
        )

    def first_round(self, seat: int, rounds: int) -> int:
        """One past the last, for a client that comes only for the exam."""
        first = self.setting.newcomers.round if seat in self.newcomers else 1
        return rounds + 1 if first == "exam" else min(first, rounds + 1)

    def is_member(self, seat: int, round: int, rounds: int) -> bool:
        """Whether it gets this round's broadcast. A newcomer's first is the last one before it starts."""
        later = range(round + 1, self.first_round(seat, rounds))
        return not any(syncs(self.setting.sync, one, rounds) for one in later)

    @property
    def _order(self) -> list[int]:
        return Random(derive_seed(self.seed, "roles")).sample(range(self.seats), self.seats)
