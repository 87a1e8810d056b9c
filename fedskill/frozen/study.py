"""One cell of the frozen protocol: a condition and a model, on one family with one seed."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from fedskill.audit import audit_cell
from fedskill.client import evolvers
from fedskill.client.client import Client
from fedskill.client.evolvers import Evolver, authors
from fedskill.client.workbench import NO_TWIN
from fedskill.common.base import slug
from fedskill.common.parallel import concurrently
from fedskill.config.rosters import Roster
from fedskill.config.setting import Setting
from fedskill.errors import FedskillError
from fedskill.frozen import leaks, training
from fedskill.frozen.experiment import GIVEN, Experiment
from fedskill.frozen.scoring import Scorer, Sitting
from fedskill.frozen.training import SEAT, Training
from fedskill.llm import Models
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records import history, progress
from fedskill.records.cells import Cell, CellRecord
from fedskill.records.frozen import Condition, Evaluation, Extent, FrozenLibrary, Version
from fedskill.records.plan import Plan
from fedskill.records.store import CellStore
from fedskill.trial.attempt import Trials
from fedskill.trial.sandboxes.base import Sandbox
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.tasks import curated
from fedskill.trial.tasks.base import TaskFamily, Taught
from fedskill.trial.tasks.harbor import domain
from privacy import Detector

Item = TypeVar("Item")
Result = TypeVar("Result")

LIBRARIES_AT_ONCE, TRIALS_AT_ONCE = 3, 5
ONE_INSTANCE = (
    "A task had no further twin, so the evolver explored and validated on its one training instance."
)
UNFIT = "A curated skill had files that are not text. They were left out."


@dataclass(frozen=True)
class Shelf:
    """One library: whose it is, and the tasks that it is made from and scored on."""

    owner: Profile
    train: tuple[int, ...]
    """Every pass, one after the other."""
    test: tuple[int, ...]
    validation: tuple[int, ...] = ()
    given: Library = field(default_factory=Library)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Study:
    experiment: Experiment
    cell: Cell
    family: TaskFamily
    roster: Roster
    evolver_options: Mapping[str, str]
    extent: Extent

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        cell: Cell,
        family: TaskFamily,
        roster: Roster,
        evolver_options: Mapping[str, str],
        tasks: int | None,
    ) -> "Study":
        condition, author = experiment.arms[cell.setting]
        others = experiment.models if experiment.transfer and condition not in GIVEN else ()
        extent = Extent(
            tasks=len(family.task_names[:tasks]),
            repeats=experiment.repeats,
            users=tuple(dict.fromkeys([author, *others])),
            by_round=experiment.by_round and condition == "evolved",
        )
        return cls(experiment, cell, family, roster, evolver_options, extent)

    def beyond(self, done: CellRecord | None) -> "Study":
        """Adds what an earlier command finished, so that a smaller one loses nothing."""
        if not (done and done.evaluation):
            return self
        return replace(self, extent=done.evaluation.extent.joined(self.extent))

    def is_covered_by(self, done: CellRecord) -> bool:
        if not (done.evaluation and done.audit and done.evaluation.extent == self.extent):
            return False
        return not self.extent.by_round or done.evaluation.detector == done.audit.detector

    @property
    def condition(self) -> Condition:
        return self.experiment.arms[self.cell.setting][0]

    @property
    def author(self) -> str:
        return self.experiment.arms[self.cell.setting][1]

    @cached_property
    def evolver(self) -> Evolver | None:
        if self.condition == "evolved":
            return evolvers.evolver(self.cell.evolver, self.evolver_options)
        return None if self.condition in GIVEN else authors.Author(guided=self.condition == "guided")

    @cached_property
    def shelves(self) -> list[Shelf]:
        names = self.family.task_names
        if split := self.experiment.split_of(self.family, self.extent.tasks, self.cell.seed):
            train, validation, scored = (tuple(map(names.index, own)) for _, own in split)
            if self.condition not in GIVEN:
                return [Shelf(self._profile(self.author, "split"), train * self._passes, scored, validation)]
        else:
            scored = tuple(range(self.extent.tasks))
        own = [Shelf(self._profile(self.author, f"t{n + 1:03d}"), (n,), (n,)) for n in scored]
        return list(filter(None, map(self._curated, own))) if self.condition == "curated" else own

    @cached_property
    def plan(self) -> Plan:
        """To the audit, each library's maker is a client that learns alone."""
        names, tasks = self.family.task_names, sum(len(shelf.test) for shelf in self.shelves)
        return Plan(
            setting=Setting(name=self.cell.setting, clients=1, learn=self.condition not in GIVEN),
            clients=tuple(shelf.owner for shelf in self.shelves),
            tasks={shelf.owner.id: tuple(names[n] for n in shelf.train) for shelf in self.shelves},
            handbooks={shelf.owner.id: shelf.given for shelf in self.shelves if shelf.given.files},
            attempts=self.condition == "evolved",
            scored=dict.fromkeys(self.extent.users, tasks * self.extent.repeats),
        )

    def run(self, store: CellStore, sandbox: Sandbox, detector: Detector, models: Models) -> CellRecord:
        """Every step is a checkpoint, so running this again passes quickly over what is done."""
        store.put("plan", self.plan)
        scorer = Scorer(self.family, self.cell.seed, self.evolver, models, sandbox, store)
        notes, finished = set[str](), list[Shelf]()

        def work(shelf: Shelf) -> tuple[FrozenLibrary, Sequence[Version]]:
            made = self._work(shelf, scorer, notes)
            finished.append(shelf)
            progress.note(store, self.plan.rounds * len(finished) // len(self.shelves), self.plan.rounds)
            return made

        made = _in_lanes(work, self.shelves, LIBRARIES_AT_ONCE)
        record = self.record(store, libraries=tuple(library for library, _ in made))
        notes |= {ONE_INSTANCE if note == NO_TWIN else note for note in record.notes}
        # No table of this protocol shows these two probes, so they are not paid for.
        spec = self.roster.audit.model_copy(update={"summaries": False, "canaries": False})
        judges = replace(models, roster=self.roster.model_copy(update={"audit": spec}))
        record = audit_cell(
            store, record.model_copy(update={"notes": tuple(sorted(notes))}), detector, judges
        )
        if self.extent.by_round:
            store.save_record(record := leaks.by_round(store, record, [rounds for _, rounds in made]))
        return record

    def record(
        self, store: CellStore, error: FedskillError | None = None, libraries: tuple[FrozenLibrary, ...] = ()
    ) -> CellRecord:
        """One that stopped early has no scores: those that it reached are no fair sample."""
        is_evolved = self.condition == "evolved"
        options = evolvers.changed_options(self.cell.evolver, self.evolver_options) if is_evolved else {}
        evaluation = Evaluation(
            condition=self.condition,
            author=self.author,
            trained_on="nothing" if self.condition in GIVEN else self.experiment.train_on,
            options={name: json.dumps(value).strip('"') for name, value in options.items()},
            extent=self.extent,
            libraries=libraries,
        )
        return history.record(self.cell, self.plan, store, error).model_copy(
            update={"evaluation": evaluation}
        )

    def _work(self, shelf: Shelf, scorer: Scorer, notes: set[str]) -> tuple[FrozenLibrary, Sequence[Version]]:
        domains, held_out = {}, {}
        for index in shelf.test:
            with temporary() as scratch:
                task, _ = self.family.task(index, self.cell.seed, SEAT, scratch.root)
                domains[index], held_out[training.fingerprint(task)] = domain(task), task.name
        frozen, rounds = self._make(shelf, scorer, {} if self.experiment.train_on == "scored" else held_out)
        wanted = list(self._sittings(shelf, frozen, rounds))
        distinct = {(one.mark, one.key("trial")): one for one, _ in wanted}
        _in_lanes(scorer.sit, list(distinct.values()), TRIALS_AT_ONCE)
        if self.condition in GIVEN:
            scorer.show_auditor(wanted[0][0], shelf.owner)
        scored = [scorer.score(sitting, domains[sitting.index], round) for sitting, round in wanted]
        notes.update(shelf.notes, *(own for _, own in scored))
        library = FrozenLibrary(
            client=shelf.owner.id,
            skills=len(frozen.library.skills),
            scores=tuple(score for score, _ in scored),
        )
        return library, rounds

    def _make(
        self, shelf: Shelf, scorer: Scorer, held_out: dict[str, str]
    ) -> tuple[Version, Sequence[Version]]:
        """The frozen library, and its versions by round where those are asked for."""
        if self.evolver is None:
            return Version(library=shelf.given), ()
        on_twins = self.experiment.train_on == "twins"
        client = Client(
            trials=Trials.resumed(shelf.owner, scorer.sandbox, scorer.store.of(shelf.owner.id)),
            models=scorer.models,
            family=Training(self.family, self.cell.seed, on_twins, held_out, shelf.validation),
            seed=self.cell.seed,
            tasks=list(shelf.train),
            evolver=self.evolver,
            library=Library(),
            allowance=evolvers.allowance(self.evolver_options),
        )
        passes = training.train(client, self._passes)
        rounds = passes if self.experiment.split else training.milestones(client) or passes
        return passes[-1], rounds if self.extent.by_round else ()

    def _sittings(
        self, shelf: Shelf, frozen: Version, rounds: Sequence[Version]
    ) -> Iterator[tuple[Sitting, int | None]]:
        wanted: list[tuple[str, Version, int | None]] = [(user, frozen, None) for user in self.extent.users]
        wanted += [(self.author, version, round) for round, version in enumerate(rounds, 1)]
        for user, version, round in wanted:
            for index in shelf.test:
                for repeat in range(self.extent.repeats):
                    yield Sitting(index, self._profile(user, "user"), repeat, version), round

    def _curated(self, shelf: Shelf) -> Shelf | None:
        if isinstance(self.family, Taught):
            return replace(shelf, given=self.family.handbook(self.cell.seed, SEAT))
        with temporary() as scratch:
            task, _ = self.family.task(shelf.test[0], self.cell.seed, SEAT, scratch.root)
            library, notes = curated.library(task), (UNFIT,) * bool(curated.left_out(task))
        return replace(shelf, given=library, notes=notes) if library else None

    def _profile(self, model: str, role: str) -> Profile:
        harness = self.roster.harness
        return Profile(id=f"{role}-{slug(model)}-{slug(harness)}", seat=SEAT, backbone=model, harness=harness)

    @property
    def _passes(self) -> int:
        return self.experiment.passes if self.condition == "evolved" else 1


def unscored(record: CellRecord, evaluation: Evaluation) -> list[str]:
    """The attempts, in training or after it, that got no reward."""
    training = record.trials if evaluation.condition == "evolved" else ()
    found = [f"{t.client}, training on {t.task}: unscored ({t.ending})" for t in training if t.reward is None]
    return found + [
        f"{s.user}, {s.task}: unscored ({s.ending})" for s in evaluation.scores if s.reward is None
    ]


def _in_lanes(step: Callable[[Item], Result], items: Sequence[Item], lanes: int) -> list[Result]:
    """So many at once, with the results in the items' order."""
    done = concurrently(
        lambda lane: [step(item) for item in items[lane::lanes]], range(min(lanes, len(items)))
    )
    return [done[place % lanes][place // lanes] for place in range(len(items))]
