"""The one model that a share or a merge may use."""

import shutil
from pathlib import Path

from fedskill import config
from fedskill.errors import BadInput
from fedskill.exchange.options import Options, scratch_of
from fedskill.llm import Models, access
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore


def opened(options: Options, exchange: Path, team: str) -> Models:
    if options.model is None:
        raise BadInput("this needs a model: give --model")
    roster = config.single_model(options.model, options.api_base, options.max_tokens, None)
    roster, folder = access.affordable(roster, "--model", options.max_cost), scratch_of(exchange, team)
    return Models.of(roster, Budget(RunStore(folder), options.max_cost), CellStore(folder))


def close(models: Models) -> None:
    """Once its work is written. The replies may be private, and the next command has a new budget."""
    shutil.rmtree(models.budget.run.folder)
