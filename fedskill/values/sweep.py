"""One command's resolved options. The controller hands this whole to each worker."""

from itertools import product
from pathlib import Path

from fedskill.values.base import Frozen
from fedskill.values.messages import Profile
from fedskill.values.records import DEFAULT_EVOLVER, Cell
from fedskill.values.roster import Roster
from fedskill.values.settings import Setting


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
    max_cost: float | None = None
    replay: Path | None = None
    shard: tuple[int, int] = (1, 1)
    """Which part, counted from 1, of how many."""

    def cells(self) -> list[Cell]:
        """By seed, family and setting, so that a run that is stopped early still has pairs to compare."""
        index, count = self.shard
        return [
            Cell(setting=name, family=family, seed=seed, evolver=evolver)
            for seed, family in list(product(range(self.seeds), self.families))[index - 1 :: count]
            for name, setting in self.settings.items()
            for evolver in (self.evolvers if setting.learn else (DEFAULT_EVOLVER,))
        ]

    def profiles(self, cell: Cell) -> tuple[Profile, ...]:
        return self.settings[cell.setting].profiles(self.roster, self.settings.values())
