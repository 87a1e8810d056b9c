"""Task families: the built-in ones, or a folder of Harbor tasks."""

from collections.abc import Iterable
from pathlib import Path

from fedskill.errors import BadInput
from fedskill.protocol.tasks import Task
from fedskill.trial.tasks import builtin, outside
from fedskill.trial.tasks.base import TaskFamily
from tasks_manifest.kit.office import AGREEMENT
from tasks_manifest.kit.review import Feedback

__all__ = ["TaskFamily", "families", "with_images"]


def families(
    folder: Path | None = None,
    twins: Path | None = None,
    agreement: float = AGREEMENT,
    feedback: Feedback = "explained",
) -> dict[str, TaskFamily]:
    """By name, in order. This only lists folders, so it is cheap enough for test collection."""
    if folder is None and twins is not None:
        raise BadInput("a folder of twins goes with --tasks=DIR: the built-in families make their own")
    found = builtin.families(agreement, feedback) if folder is None else outside.families(folder, twins)
    return {family.name: family for family in sorted(found, key=lambda family: family.name)}


def with_images(chosen: Iterable[TaskFamily]) -> list[Task]:
    return [task for family in chosen if isinstance(family, outside.Outside) for task in family.with_images]
