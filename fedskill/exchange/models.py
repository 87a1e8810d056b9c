"""The one model that a share or a merge may use. It is set up at its first use, which takes seconds."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fedskill import config
from fedskill.client.filters import FilterContext
from fedskill.errors import BadInput
from fedskill.exchange.options import Options, scratch_of
from fedskill.llm import Model, Models, access
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.usage import Role
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore
from privacy import Detector


@dataclass
class ChosenModel:
    options: Options
    exchange: Path
    caller: str

    def open(self, role: Role) -> Model:
        return self._models.open(self._models.roster.server, role, self.caller, 0)

    def close(self) -> None:
        """Once its work is written. The replies may be private, and the next command has a new budget."""
        if "_models" in vars(self):
            shutil.rmtree(self._models.budget.run.folder)

    @cached_property
    def _models(self) -> Models:
        options = self.options
        if options.model is None:
            raise BadInput("one of the filters needs a model: choose one with --model")
        roster = config.single_model(options.model, options.api_base, options.max_tokens, None)
        roster = access.affordable(roster, "--model", options.max_cost)
        folder = scratch_of(self.exchange, self.caller)
        return Models.of(roster, Budget(RunStore(folder), options.max_cost), CellStore(folder))


class TeamContext(FilterContext):
    def __init__(self, detector: Detector, chosen: ChosenModel) -> None:
        super().__init__(Profile(id=chosen.caller, seat=0, backbone="unknown", harness="unknown"), detector)
        self._chosen = chosen

    def model(self, upload: Upload) -> Model:
        return self._chosen.open(self.role)
