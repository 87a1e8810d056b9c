"""What the frozen protocol's options resolve to: its conditions, and each one's libraries."""

import argparse
import re
from collections.abc import Sequence
from itertools import product
from typing import get_args

from pydantic import Field, ValidationError

from fedskill.client.evolvers import authors
from fedskill.common.base import Frozen, derive_seed, digest, slug
from fedskill.config.rosters import Roster
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.frozen import flags, splits
from fedskill.frozen.splits import Ratio, Split
from fedskill.records.cells import Cell
from fedskill.records.frozen import Condition, TrainedOn
from fedskill.trial.sandboxes.folder import temporary
from fedskill.trial.tasks import curated, families
from fedskill.trial.tasks.base import TaskFamily, Taught

GIVEN: tuple[Condition, ...] = ("no_skill", "curated")
"""The conditions in which no model writes anything."""
_FEDERATED_ONLY = ("setting_file", "skills", "exam", "compare", "max_selr", "max_disclosure")


class Experiment(Frozen):
    arms: dict[str, tuple[Condition, str]]
    """Each condition with each model, by the name that its cells have as their setting."""
    train_on: TrainedOn = "twins"
    split: Ratio | dict[str, Split] | None = None
    repeats: int = Field(flags.REPEATS, ge=1, le=1000)
    passes: int = Field(1, ge=1, le=100)
    transfer: bool = False
    by_round: bool = False
    uncurated: tuple[tuple[str, int], ...] = ()
    """The families, each with a seed, in which no scored task has a curated skill."""

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(model for _, model in self.arms.values()))

    @property
    def settings(self) -> dict[str, Setting]:
        """As the sweep knows its arms. Only `evolved` has a cell for each evolver."""
        return {
            name: Setting(name=name, clients=1, learn=condition == "evolved")
            for name, (condition, _) in self.arms.items()
        }

    def has(self, setting: str, family: str, seed: int) -> bool:
        if isinstance(self.split, dict) and family not in self.split:
            return False
        return self.arms[setting][0] != "curated" or (family, seed) not in self.uncurated

    def identity(self, cell: Cell, family: TaskFamily, tasks: int | None) -> dict[str, str]:
        """A digest of each thing of this protocol's that the cell's results depend on."""
        found = {"--train-on, --split or --passes": digest(self.train_on, self.passes)}
        if split := self.split_of(family, tasks, cell.seed):
            found[f"split of {cell.family} with seed {cell.seed}"] = digest(split.model_dump())
        if self.arms[cell.setting][0] in ("one_shot", "guided"):
            found["the authors' prompts"] = authors.identity()
        return found

    def split_of(self, family: TaskFamily, tasks: int | None, seed: int) -> Split | None:
        names = family.task_names[:tasks]
        if self.split is None:
            return None
        if isinstance(self.split, Ratio):
            split = self.split.of(names, derive_seed(seed, family.name, "split"))
        else:
            split = self.split[family.name].among(names)
        if not (split.train and split.test):
            raise BadInput(
                f"--split leaves {family.name} no task to {'score' if split.train else 'train on'} "
                f"among the {len(names)} that are run"
            )
        return split


def resolve(given: argparse.Namespace, roster: Roster, chosen: Sequence[TaskFamily]) -> Experiment | None:
    """`None` under the federated protocol."""
    used = _used(given, flags.NAMES)
    if getattr(given, "protocol", None) != "frozen":
        if used:
            raise BadInput(f"--{used[0].replace('_', '-')} goes with --protocol=frozen")
        return None
    if other := _used(given, _FEDERATED_ONLY):
        raise BadInput(f"--{other[0].replace('_', '-')} does not go with --protocol=frozen")
    if {"split", "train_on"} <= {*used}:
        raise BadInput("give --train-on for a library per task, or --split for one per family, not both")
    if "passes" in used and "split" not in used:
        raise BadInput("--passes goes with --split. An evolver's own options set its rounds on one task")
    fields = {name: getattr(given, name) for name in used}
    if "split" in used:
        # A manifest may name families that this command leaves out.
        tasks = {f.name: f.task_names for f in (*families(given.tasks).values(), *chosen)}
        fields |= {"train_on": "split", "split": splits.read(given.split, tasks)}
    try:
        experiment = Experiment(arms=_arms(roster), **fields)
    except ValidationError as error:
        raise BadInput("; ".join(f"--{e['loc'][0]}: {e['msg']}" for e in error.errors())) from None
    if isinstance(split := experiment.split, dict) and not (chosen := [f for f in chosen if f.name in split]):
        raise BadInput(f"--split={given.split} names no task of the chosen families")
    for family in chosen if experiment.train_on == "twins" else ():
        _require_twins(family, given.rounds)
    uncurated = []
    for family, seed in product(chosen, range(given.seeds)):
        parts = experiment.split_of(family, given.rounds, seed)
        scored = parts.test if parts else family.task_names[: given.rounds]
        if not any(_is_curated(family, name, seed) for name in scored):
            uncurated.append((family.name, seed))
    return experiment.model_copy(update={"uncurated": tuple(uncurated)})


def _used(given: argparse.Namespace, names: Sequence[str]) -> list[str]:
    values = {name: getattr(given, name, None) for name in names}
    return [name for name, value in values.items() if value is not False and value not in (None, [])]


def _arms(roster: Roster) -> dict[str, tuple[Condition, str]]:
    models = list(dict.fromkeys(seat.model for seat in roster.seats))
    names = {re.sub(r"[^a-z0-9]+", "_", slug(model)): model for model in models}
    if len(names) < len(models):
        raise BadInput("two models of the roster differ only in punctuation: rename one")
    return {
        f"{condition}_{name}": (condition, model)
        for name, model in names.items()
        for condition in get_args(Condition)
    }


def _require_twins(family: TaskFamily, tasks: int | None) -> None:
    for index, name in enumerate(() if isinstance(family, Taught) else family.task_names[:tasks]):
        with temporary() as scratch:
            if family.twin(index, 0, 0, 0, scratch.root) is None:
                raise BadInput(
                    f"{family.name}/{name} has no twin to train on: give --twins=DIR, "
                    "--split or --train-on=scored, or take the task out of its folder"
                )


def _is_curated(family: TaskFamily, name: str, seed: int) -> bool:
    if isinstance(family, Taught):
        return True
    with temporary() as scratch:
        return bool(curated.library(family.task(family.task_names.index(name), seed, 0, scratch.root)[0]))
