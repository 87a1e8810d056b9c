"""What the seed draws for one seat: its rulings, and the rules that each of its tasks exercises.

No draw depends on how many clients there are, so a seat has the same tasks in every setting.
"""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Literal

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Brief, Practice, Ruling, Term
from tasks_manifest.kit.spec import Family, Problem

AGREEMENT = 0.75
KINDS = 3
MET = 5 / 8
"""The share of the ordinary rules that a client meets in its rounds."""

Scope = Literal["shared", "local", "secret"]


@dataclass(frozen=True)
class Assignment:
    name: str
    level: int
    """Which of the family's tasks gives it its files and its twist."""
    exercised: tuple[str, ...]
    copy: str = ""
    """Tells apart tasks of one level, which then have other data."""


@dataclass(frozen=True)
class Office:
    family: Family
    seed: str
    seat: int
    agreement: float = AGREEMENT

    @cached_property
    def kind(self) -> int:
        """Each three seats are dealt the kinds anew, so that a kind goes with no backbone."""
        return self._rng("kinds", self.seat // KINDS).sample(range(KINDS), KINDS)[self.seat % KINDS]

    @cached_property
    def rulings(self) -> dict[str, Ruling]:
        brief = Brief.of(self.family.practices, (), self._planter("parties"))
        return {
            p.name: Ruling(p, self._term(p), brief.party(p.name) if p.party else "")
            for p in self.family.practices
        }

    def scope(self, practice: Practice) -> Scope:
        if practice.party:
            return "secret"
        place = self._shuffled(self._ordinary, "scopes").index(practice)
        return "shared" if place + 0.5 <= self.agreement * len(self._ordinary) else "local"

    def circle(self, practice: Practice) -> str:
        """Two offices have the same ruling exactly where they are in the same circle."""
        circles = {"shared": "all", "local": f"kind {self.kind}", "secret": f"seat {self.seat}"}
        return circles[self.scope(practice)]

    def task(self, level: int) -> Assignment:
        return Assignment(self.family.tasks[level - 1], level, self._schedule[level - 1])

    @property
    def exam_size(self) -> int:
        """How many exam tasks cover each rule once."""
        return max(len(self.family.practices) // 2, bool(self.family.practices))

    def exam(self, number: int) -> Assignment:
        """Counted from 0. A longer exam starts with the tasks of a shorter one."""
        cycle, place = divmod(number, self.exam_size)
        own = self._shuffled(self.family.practices, "exam", self.seat, cycle)[place :: self.exam_size]
        earliest = max(practice.since for practice in own)
        level = self._rng("exam level", self.seat, number).randint(earliest, len(self.family.tasks))
        return Assignment(f"exam_{number + 1}", level, tuple(p.name for p in own), f"/exam/{number}")

    def every_rule(self, level: int) -> list[Assignment]:
        """The task of this level several times over, so that each rule that it can hold is exercised once."""
        name, due = self.family.tasks[level - 1], tuple(p for p in self.family.practices if p.since <= level)
        order, count = [p.name for p in self._shuffled(due, "every", level)], max(len(due) // 2, 1)
        return [Assignment(name, level, tuple(order[n::count]), f"/every/{n}") for n in range(count)]

    def pose(self, assignment: Assignment) -> tuple[Problem, Planter]:
        family, level = self.family, assignment.level
        rng = self._rng(f"{level}{assignment.copy}")
        planter = self._planter(family.tasks[level - 1] + assignment.copy)
        if family.pose:
            return family.pose(
                level, rng, planter, Brief.of(family.practices, assignment.exercised, planter)
            ), planter
        draft = family.generate(level, rng, planter)
        return Problem(draft.instruction, draft.files, lambda terms: draft.checks, ()), planter

    def _term(self, practice: Practice) -> Term | None:
        scope = self.scope(practice)
        if scope == "local":
            return self._rng("local", practice.name).sample([*practice.variants, None], KINDS)[self.kind]
        return self._rng(self.circle(practice), practice.name).choice(practice.variants)

    @cached_property
    def _ordinary(self) -> tuple[Practice, ...]:
        return tuple(practice for practice in self.family.practices if not practice.party)

    @cached_property
    def _schedule(self) -> list[tuple[str, ...]]:
        if not self.family.practices:
            return [()] * len(self.family.tasks)
        # Three neighbours take overlapping stretches of one circle of rules, and so cover them all.
        ring, count = self._shuffled(self._ordinary, "met", self.seat // KINDS), len(self._ordinary)
        start = self.seat % KINDS * count // KINDS
        met = (ring * 2)[start : start + round(MET * count)] + [p for p in self.family.practices if p.party]
        rng, opening = self._rng("schedule", self.seat), self.family.per_task[0]
        # New rules keep coming until the end. Met all at once, none could have been heard of from a peer.
        later = range(2, len(self.family.tasks) + 1)
        for _ in range(10_000):
            levels = [1] * opening + rng.sample(later, len(later)) * len(met)
            first = dict(zip(rng.sample(met, len(met)), levels, strict=False))
            if all(practice.since <= level for practice, level in first.items()):
                break
        else:
            raise ValueError(f"too many practices of {self.family.title} have a late `since`")
        drawn = []
        for level, wanted in enumerate(self.family.per_task, 1):
            new = [practice.name for practice in met if first[practice] == level]
            known = [practice.name for practice in met if first[practice] < level]
            drawn.append((*new, *rng.sample(known, max(0, min(wanted - len(new), len(known))))))
        return drawn

    def _shuffled(self, practices: tuple[Practice, ...], *about: object) -> list[Practice]:
        return self._rng(*about).sample(practices, len(practices))

    def _rng(self, *about: object) -> Random:
        return Random("/".join(map(str, [self.seed, self._name, *about])))

    def _planter(self, task: str) -> Planter:
        return Planter(self.seed, self._name, self.seat, task)

    @cached_property
    def _name(self) -> str:
        return self.family.folder.name
