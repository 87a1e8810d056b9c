"""Who gets which task, and when the server merges."""

from random import Random

from fedskill.config.setting import Partition, Sync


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
