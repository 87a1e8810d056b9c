"""The ceilings of the built-in families, from their schedules alone: `python -m benchmarks.ceilings`."""

from statistics import fmean

from tabulate import tabulate

import tasks_manifest
from fedskill.records.ceilings import Schedule
from fedskill.records.cells import Ceiling
from fedskill.trial.tasks.builtin import BuiltIn, exercised

SEEDS = 10


def ceilings(agreement: float, clients: int, seeds: int) -> dict[str, dict[str, float]]:
    """Pooled pass rates, by phase and level."""
    found: dict[str, list[Ceiling | None]] = {"rounds": [], "exam": []}
    for family in (BuiltIn(name, agreement=agreement) for name in tasks_manifest.names()):
        rounds = len(family.task_names)
        for seed in range(seeds):
            offices = {str(seat): family.office(seed, seat) for seat in range(clients)}
            met = {c: [exercised(o, o.task(n + 1)) for n in range(rounds)] for c, o in offices.items()}
            schedule = Schedule(met, 1, rounds)
            for client, office in offices.items():
                exams = (exercised(office, office.exam(n)) for n in range(office.exam_size))
                found["rounds"] += [schedule.ceiling(client, n, rules) for n, rules in enumerate(met[client])]
                found["exam"] += [schedule.ceiling(client, rounds, rules) for rules in exams]
    return {
        phase: {level: fmean(getattr(one, level) for one in own if one) for level in Ceiling.model_fields}
        for phase, own in found.items()
    }


if __name__ == "__main__":
    rows = [
        [phase, clients, agreement, *(f"{100 * rate:.1f}" for rate in rates.values())]
        for agreement, clients in ((0.75, 3), (0.75, 9), (0, 3))
        for phase, rates in ceilings(agreement, clients, SEEDS).items()
    ]
    print(tabulate(rows, ["Phase", "Clients", "Agreement", "No memory", "Alone", "Together"], "pipe"))
