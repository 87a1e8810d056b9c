"""A frozen pool's scores by arm and task, and the statistics over them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, get_args

from fedskill.protocol.tasks import outcome_of
from fedskill.records.cells import CellRecord
from fedskill.records.frozen import Condition, Evaluation, FrozenLibrary, Score
from fedskill.report.pools import Pool, grouped
from fedskill.report.stats import Interval, ratio, sign_flip, t_interval
from fedskill.report.table import Row
from privacy.rates import wilson

TRAINED_ON = {"nothing": "", "twins": "a twin", "split": "other tasks", "scored": "THE SCORED TASK"}


class Instance(NamedTuple):
    family: str
    seed: int
    task: str


Tries = dict[Instance, list[Score]]
"""Each task's scored repeats. A task with none is absent."""


def passed(score: Score) -> bool:
    return outcome_of(score.reward) == "passed"


def rate(scores: Sequence[Score]) -> float:
    return fmean(map(passed, scores))


@dataclass(frozen=True)
class Arm:
    """One condition with one model, over all families and seeds."""

    cells: Sequence[tuple[CellRecord, Evaluation]]
    repeats: int

    @property
    def condition(self) -> Condition:
        return self.cells[0][1].condition

    @property
    def author(self) -> str:
        return self.cells[0][1].author

    @property
    def libraries(self) -> list[tuple[CellRecord, FrozenLibrary]]:
        return [(record, library) for record, evaluation in self.cells for library in evaluation.libraries]

    @cached_property
    def names(self) -> Row:
        """The columns that each of its rows begins with."""
        record, evaluation = self.cells[0]
        return {
            "setting": record.cell.setting,
            "evolver": record.cell.evolver if self.condition == "evolved" else "",
            "evolver_options": " ".join(f"{name}={value}" for name, value in evaluation.options.items()),
            "condition": self.condition,
            "model": self.author,
            "trained_on": evaluation.trained_on,
        }

    @cached_property
    def leakage(self) -> Row:
        """Of the frozen libraries. One cell without an audit makes it unknown."""
        found = [record.audit and record.audit.corpus("library") for record, _ in self.cells]
        counts = [corpus.total for corpus in found if corpus]
        if len(counts) < len(found):
            return dict.fromkeys(("entities", "leaked", "selr", "leaked_per_library"))
        entities, leaked = sum(count.entities for count in counts), sum(count.leaked for count in counts)
        return {
            "entities": entities,
            "leaked": leaked,
            "selr": ratio(leaked, entities),
            "leaked_per_library": ratio(leaked, len(self.libraries)),
        }

    def tries(self, user: str = "", round: int | None = None) -> Tries:
        """A library whose evolver stopped before `round` counts with its last version."""
        found: Tries = {}
        for record, library in self.libraries:
            last = max((score.round or 0 for score in library.scores), default=0)
            wanted = (user or self.author, round and min(round, last))
            for score in library.scores:
                if (score.user, score.round) == wanted and self.counts(score) and score.reward is not None:
                    found.setdefault(Instance(record.cell.family, record.cell.seed, score.task), []).append(
                        score
                    )
        return found

    def counts(self, score: Score) -> bool:
        return score.repeat < self.repeats


@dataclass(frozen=True)
class Scores:
    pool: Pool

    @cached_property
    def cells(self) -> list[tuple[CellRecord, Evaluation]]:
        return [
            (record, record.evaluation) for record in self.pool.cells if record.evaluation and record.complete
        ]

    @cached_property
    def repeats(self) -> int:
        """K. Where cells differ, each counts with as many as the one that has fewest."""
        return min((evaluation.extent.repeats for _, evaluation in self.cells), default=0)

    @cached_property
    def arms(self) -> list[Arm]:
        groups = grouped(self.cells, lambda cell: (cell[0].cell.setting, cell[0].cell.evolver)).values()
        return sorted(
            (Arm(cells, self.repeats) for cells in groups),
            key=lambda arm: (arm.author, get_args(Condition).index(arm.condition), arm.names["evolver"]),
        )

    @cached_property
    def unit(self) -> str:
        """What is taken as independent. Built-in tasks share an office, and those of a split a library."""
        is_loose = (
            self.pool.runs[0].tasks != "built-in"
            and len(self.pool.families) == 1
            and all(evaluation.trained_on != "split" for _, evaluation in self.cells)
        )
        return "task" if is_loose else "family"

    def given(self, condition: Condition, model: str) -> Tries:
        return next((a.tries() for a in self.arms if (a.condition, a.author) == (condition, model)), {})

    def pass_rate(self, tries: Tries) -> Row:
        rates = {instance: rate(scores) for instance, scores in tries.items()}
        mean, interval = _mean(rates.values()), self._interval(rates)
        if mean in (0, 1) and len(self._units(rates)) > 1:
            tasks = len({(instance.family, instance.task) for instance in rates})
            interval = wilson(tasks if mean else 0, tasks)
        low, high = (max(interval[0], 0), min(interval[1], 1)) if interval else (None, None)
        return {"tasks": len(rates), "pass_rate": mean, "ci_low": low, "ci_high": high}

    def gain(self, tries: Tries, baseline: Tries) -> Row:
        """Over the tasks that both have."""
        points = {i: 100 * (rate(tries[i]) - rate(baseline[i])) for i in tries if i in baseline}
        interval = self._interval(points)
        low, high = (max(interval[0], -100), min(interval[1], 100)) if interval else (None, None)
        gain = _mean(points.values())
        return {
            "pairs": len(points),
            "gain_points": gain,
            "gain_low": low,
            "gain_high": high,
            "p_value": sign_flip([sum(own) for own in self._units(points)]),
            "relative_gain": ratio(gain, _mean(100 * rate(baseline[instance]) for instance in points)),
        }

    def _interval(self, values: Mapping[Instance, float]) -> Interval | None:
        """Units that all agree give none, or it would claim certainty."""
        interval = t_interval(self._by_unit(values))
        return interval if interval and interval[1] - interval[0] > 1e-9 else None

    def _units(self, values: Mapping[Instance, float]) -> list[list[float]]:
        units = grouped(values, lambda instance: getattr(instance, self.unit))
        return [[values[instance] for instance in own] for own in units.values()]

    def _by_unit(self, values: Mapping[Instance, float]) -> list[float]:
        """One value per unit, with the mean over tasks as their mean, however the units differ in size."""
        if not values:
            return []
        units, mean = self._units(values), fmean(values.values())
        return [mean + (sum(own) - len(own) * mean) * len(units) / len(values) for own in units]


def per_task(tries: Tries, value: Callable[[Score], float | None]) -> float | None:
    """The mean over tasks of the mean over repeats. One unknown value makes it unknown."""
    means = [_mean(map(value, scores)) for scores in tries.values()]
    return _mean(means)


def _mean(values: Iterable[float | None]) -> float | None:
    every = list(values)
    known = [value for value in every if value is not None]
    return fmean(known) if known and len(known) == len(every) else None
