"""Run folders, read and sorted into pools whose cells may be counted together."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from fedskill.common.base import slug
from fedskill.config.setting import BASELINE
from fedskill.errors import BadInput, DamagedRecord
from fedskill.records.cells import DEFAULT_EVOLVER, WITHOUT_EVOLVER, Cell, CellDetail, CellRecord, RunRecord
from fedskill.records.store import CellStore, RunStore

SETTING_ORDER = (
    "no_skills",
    "fixed_skills",
    BASELINE,
    "homo_cc",
    "hetero_cc",
    "hetero_mixed",
    "global_library",
    "itemised",
    "union",
    "guarded",
    "single_party",
    "rewrite",
    "raw_sharing",
    "alone_with_notes",
    "private_notes",
    "pooled",
    "oracle",
)

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Arm(NamedTuple):
    """One setting under one evolver: what a row of most tables describes."""

    setting: str
    evolver: str = DEFAULT_EVOLVER

    @classmethod
    def of(cls, cell: Cell) -> "Arm":
        return cls(cell.setting, cell.evolver)

    @property
    def label(self) -> str:
        return self.setting if self.evolver == DEFAULT_EVOLVER else f"{self.setting} ({self.evolver})"


class Problem(NamedTuple):
    cell: str
    state: str
    detail: str = ""


@dataclass(frozen=True)
class Pool:
    name: str
    runs: tuple[RunRecord, ...]
    cells: tuple[CellRecord, ...]
    """In an order that depends on nothing but their names, so that every sum comes out the same."""
    details: dict[Cell, CellDetail]
    problems: tuple[Problem, ...]
    compare: tuple[tuple[str, str], ...] = ()
    """The pairs of settings that the user asked to have compared."""

    @property
    def simulated(self) -> bool:
        return self.runs[0].simulated

    @property
    def frozen(self) -> bool:
        return self.runs[0].protocol == "frozen"

    @property
    def source(self) -> str:
        return "simulated" if self.simulated else "imported" if self.runs[0].imported else "real"

    @property
    def shared_data(self) -> bool:
        return any(run.shared_data for run in self.runs)

    @cached_property
    def arms(self) -> dict[Arm, list[CellRecord]]:
        return grouped(self.cells, lambda record: Arm.of(record.cell))

    @cached_property
    def families(self) -> list[str]:
        return sorted({record.cell.family for record in self.cells})

    @cached_property
    def exam(self) -> "Pool":
        """The cells that had an exam, with its trials in place of the rounds'."""
        return replace(self, cells=tuple(as_exam(record) for record in self.cells if record.exam))

    @cached_property
    def every_exam(self) -> "Pool":
        """As `exam`, with those from before an extension too, among which a shorter cell finds its pairs."""
        whole = (r.model_copy(update={"exam": (*r.exam, *r.earlier_exams)}) for r in self.cells)
        return replace(self, cells=tuple(whole)).exam

    def partner(self, arm: Arm, setting: str) -> Arm:
        """The arm of `setting` that `arm` is compared with, whether it was run or not."""
        sides = [*self.arms.get(arm, ()), *self.arms.get(Arm(setting), ())]
        is_evolved = setting not in WITHOUT_EVOLVER and all(record.has_evolver for record in sides)
        return Arm(setting, arm.evolver if is_evolved else DEFAULT_EVOLVER)

    def federates(self, arm: Arm) -> bool:
        return any(record.syncs for record in self.arms[arm])

    def pools_data(self, arm: Arm) -> bool:
        """Its clients have no server, and yet neither learn alone nor keep anything to themselves."""
        return self.arms[arm][0].pooled

    def baseline(self, arm: Arm) -> str:
        return self.arms[arm][0].baseline

    @cached_property
    def varied(self) -> dict[str, dict[str, str]]:
        """For each setting of a grid, its values of the fields that the grid varies."""
        return {record.cell.setting: record.varied for record in self.cells if record.varied}

    def as_one_run(self) -> RunRecord:
        joined: dict[str, object] = {
            field: tuple(dict.fromkeys(item for run in self.runs for item in getattr(run, field)))
            for field in ("sandboxes", "commands", "planned")
        }
        identity = {key: value for run in self.runs for key, value in run.identity.items()}
        return self.runs[0].model_copy(
            update=joined | {"identity": identity, "shared_data": self.shared_data}
        )


def as_exam(record: CellRecord) -> CellRecord:
    """Exams that were sat after different rounds are different tasks, and so are never paired."""
    trials = (trial.model_copy(update={"task": f"{trial.task} after {trial.round}"}) for trial in record.exam)
    return record.model_copy(update={"trials": tuple(trials)})


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_family(records: Iterable[CellRecord]) -> dict[str, list[CellRecord]]:
    return grouped(records, lambda record: record.cell.family)


def load(folders: Sequence[Path]) -> list[Pool]:
    groups: list[dict[Path, RunRecord]] = []
    for folder in sorted({folder.resolve() for folder in folders}):
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder")
        run = RunStore(folder).existing_record()
        alike = (group for group in groups if all(poolable(run, other) for other in group.values()))
        home = next((group for group in alike if not any(_rivals(folder, other) for other in group)), None)
        if home is None:
            groups.append({folder: run})
        else:
            home[folder] = run
    names = ["+".join(folder.name for folder in group) for group in groups]
    if len(set(map(slug, names))) < len(names):
        names = [f"{place}-{name}" for place, name in enumerate(names, 1)]
    return [_pool(name if len(groups) > 1 else "", group) for name, group in zip(names, groups, strict=True)]


def poolable(one: RunRecord, other: RunRecord) -> bool:
    shared = one.identity.keys() & other.identity.keys()
    return (
        (one.simulated, one.imported, one.tasks) == (other.simulated, other.imported, other.tasks)
        and one.protocol == other.protocol
        and ("roster" in shared or one.roster == other.roster)
        and all(one.identity[key] == other.identity[key] for key in shared)
    )


def _rivals(one: Path, other: Path) -> bool:
    """Whether they ran the same cell with other results, so that to count it once would lose trials."""
    ours, theirs = ({store.folder.name: store for store in RunStore(f).cells()} for f in (one, other))
    for name in ours.keys() & theirs.keys():
        a, b = (_read(store, store.record, set()) for store in (ours[name], theirs[name]))
        if a and b and not (a.attempts <= b.attempts or b.attempts <= a.attempts):
            return True
    return False


def _pool(name: str, runs: dict[Path, RunRecord]) -> Pool:
    problems: set[Problem] = set()
    found = []
    expected = {cell.id for run in runs.values() for cell in run.planned}
    for store in (store for folder in runs for store in RunStore(folder).cells()):
        expected.add(store.folder.name)
        if (record := _read(store, store.record, problems)) is None:
            continue
        if fault := _contradiction(record):
            problems.add(Problem(store.folder.name, "damaged", fault))
        else:
            found.append((record, store))
    accounted = {store.folder.name for _, store in found} | {problem.cell for problem in problems}
    problems |= {Problem(cell, "missing") for cell in expected - accounted}

    cells, details = [], {}
    for cell, copies in grouped(found, lambda copy: copy[0].cell).items():
        record, store = max(
            copies, key=lambda copy: (copy[0].complete, len(copy[0].trials), len(copy[0].exam))
        )
        cells.append(_in_order(record))
        if len(copies) > 1:
            problems.add(Problem(cell.id, "repeated", f"stored {len(copies)} times, counted once"))
        if not record.complete:
            problems.add(Problem(cell.id, "incomplete", record.error))
        elif record.error:
            problems.add(Problem(cell.id, "not extended", record.error))
        if detail := _read(store, store.detail, problems, "damaged detail"):
            details[cell] = detail
    cells.sort(key=lambda record: _place(record.cell))
    return Pool(name, tuple(runs.values()), tuple(cells), details, tuple(sorted(problems)))


def _read(
    store: CellStore, read: Callable[[], Item | None], problems: set[Problem], state: str = "damaged"
) -> Item | None:
    try:
        return read()
    except (DamagedRecord, OSError) as error:
        # A report is shared, and the folder's place on this machine is no part of it.
        problems.add(Problem(store.folder.name, state, str(error).replace(f"{store.folder}/", "")))
        return None


def _contradiction(record: CellRecord) -> str:
    if not {trial.client for trial in (*record.trials, *record.exam)} <= {
        client.id for client in record.clients
    }:
        return "cell.json holds a trial of a client that it does not list"
    corpora = record.audit.corpora if record.audit else ()
    counts = (count for corpus in corpora for count in (corpus.total, *corpus.by_type.values()))
    if any(not 0 <= count.leaked <= count.entities for count in counts):
        return "cell.json counts more leaks than entities"
    return ""


def _in_order(record: CellRecord) -> CellRecord:
    trials = tuple(sorted(record.trials, key=lambda trial: (trial.round, trial.client)))
    return record.model_copy(update={"trials": trials})


def natural(text: str) -> tuple[object, ...]:
    """A key that sorts `peers_2` before `peers_10`."""
    return (*(int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]{1,18})", text))),)


def _place(cell: Cell) -> tuple[object, ...]:
    stem = cell.setting.partition("__")[0]
    rank = SETTING_ORDER.index(stem) if stem in SETTING_ORDER else len(SETTING_ORDER)
    setting = natural(cell.setting), cell.setting
    return cell.evolver != DEFAULT_EVOLVER, cell.evolver, rank, setting, cell.family, cell.seed
