"""One command's resolved options. The controller hands this whole to each worker."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from fedskill.common import sources
from fedskill.common.base import Frozen
from fedskill.config.rosters import Roster
from fedskill.config.setting import Setting
from fedskill.frozen.experiment import Experiment
from fedskill.protocol.messages import Profile
from fedskill.records.cells import DEFAULT_EVOLVER, Cell
from fedskill.trial.tasks import TaskFamily, families, plugged
from tasks_manifest.kit.office import AGREEMENT
from tasks_manifest.kit.review import Feedback


class Sweep(Frozen):
    run_dir: Path
    roster: Roster
    settings: dict[str, Setting]
    families: tuple[str, ...]
    sandbox: str
    seeds: int = 1
    rounds: int | None = None
    evolvers: tuple[str, ...] = (DEFAULT_EVOLVER,)
    evolver_options: dict[str, str] = {}
    tasks: Path | None = None
    twins: Path | None = None
    ner: str | None = None
    max_selr: float | None = None
    max_disclosure: float | None = None
    max_cost: float | None = None
    replay: Path | None = None
    shard: tuple[int, int] = (1, 1)
    """Which part, counted from 1, of how many."""
    agreement: float = AGREEMENT
    feedback: Feedback = "explained"
    exam: int | None = None
    """How many exam tasks each client gets. `None`: as many as cover each rule once."""
    compare: tuple[tuple[str, str], ...] = ()
    plugged: tuple[str, ...] = ()
    """The families that are plug-ins, as they were asked for."""
    family_options: dict[str, str] = {}
    frozen: Experiment | None = None
    """Set under the frozen protocol. `settings` then names its conditions."""
    selected: tuple[str, ...] = ()
    """The settings that the command runs, once `-k` has chosen."""
    stored: tuple[str, ...] = ()
    """The settings that earlier commands ran in the folder."""

    def cells(self) -> list[Cell]:
        """By seed, family and setting, so that a run that is stopped early still has pairs to compare."""
        index, count = self.shard
        return [
            Cell(setting=name, family=family, seed=seed, evolver=evolver)
            for seed, family in list(product(range(self.seeds), self.families))[index - 1 :: count]
            for name, setting in self.settings.items()
            if not self.frozen or self.frozen.has(name, family, seed)
            for evolver in (self.evolvers if setting.learn else (DEFAULT_EVOLVER,))
        ]

    def task_families(self) -> dict[str, TaskFamily]:
        offices = self.agreement, self.feedback
        own = plugged.families(self.plugged, self.family_options, *offices)
        return families(self.tasks, self.twins, *offices) | {family.name: family for family in own}

    def model_post_init(self, context: object) -> None:
        for folder in filter(None, (setting.folder for setting in self.settings.values())):
            sources.look_in(folder)

    def selecting(self, cells: Iterable[Cell]) -> "Sweep":
        return self.model_copy(update={"selected": tuple(sorted({cell.setting for cell in cells}))})

    def profiles(self, cell: Cell) -> tuple[Profile, ...]:
        """A baseline serves the settings that run with it; by itself, those in the folder, or else all."""
        setting = self.settings[cell.setting]
        for names in (self.selected, self.stored, self.settings):
            served = [self.settings[name] for name in names if cell.setting in self._baselines(name)]
            if found := setting.profiles(self.roster, served):
                return found
        return setting.profiles(self.roster, self.settings.values())

    def _baselines(self, name: str) -> list[str]:
        """A setting's baseline, that one's, and so on."""
        chain: list[str] = []
        while name in self.settings and (name := self.settings[name].baseline) not in chain:
            chain.append(name)
        return chain
