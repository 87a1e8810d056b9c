"""Writes built-in families as ordinary Harbor tasks."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.errors import BadInput
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.outside import RANKING
from tasks_manifest.kit.planter import SEATS


def export(families: Sequence[TaskFamily], folder: Path, seed: int, seat: int) -> None:
    """One client's copy. A family appears whole or not at all, and nothing is overwritten."""
    if not 0 <= seat < SEATS:
        raise BadInput(f"the seat must be from 0 to {SEATS - 1}, not {seat}")
    if taken := [family.name for family in families if (folder / family.name).exists()]:
        raise BadInput(f"{folder / taken[0]} already exists: remove it, or export to another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for family in families:
        with TemporaryDirectory(prefix=".export-", dir=folder) as scratch:
            draft = Path(scratch) / family.name
            for index in range(len(family.task_names)):
                family.task(index, seed, seat, draft)
            (draft / RANKING).write_text(json.dumps(family.task_names, indent=1) + "\n")
            draft.rename(folder / family.name)
