"""A user's folder of Harbor families, in which all clients get the same task."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fedskill.common.base import digest, safe_text, slug
from fedskill.errors import BadInput
from fedskill.protocol.tasks import Task, Truth
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.contents import folder_digest
from fedskill.trial.tasks.harbor import load_task

RANKING = "ALL_TASK_DIFFICULTY_RANKING.json"


@dataclass(frozen=True)
class Outside:
    name: str
    folders: tuple[Path, ...]
    twins: tuple[Path, ...] = ()

    @property
    def task_names(self) -> tuple[str, ...]:
        return tuple(folder.name for folder in self.folders)

    @property
    def needs_image(self) -> bool:
        return bool(self.with_images)

    @cached_property
    def with_images(self) -> list[Task]:
        """This reads every task, so one that cannot be run is refused before anything starts."""
        tasks = [load_task(folder, self.name) for folder in (*self.folders, *self.twins)]
        return [task for task in tasks if task.environment.workspace is None]

    def survey(self) -> dict[str, Task | BadInput]:
        """Each task by name, or why it is refused."""
        found: dict[str, Task | BadInput] = {}
        for folder in self.folders:
            try:
                found[folder.name] = load_task(folder, self.name)
            except BadInput as refusal:
                found[folder.name] = refusal
        return found

    def digest(self) -> str:
        return digest([(folder.name, folder_digest(folder)) for folder in (*self.folders, *self.twins)])

    def task(self, index: int, seed: int, seat: int, scratch: Path) -> tuple[Task, Truth]:
        return self._load(self.folders[index])

    def twin(
        self, index: int, seed: int, seat: int, variant: int, scratch: Path
    ) -> tuple[Task, Truth] | None:
        return next((self._load(twin) for twin in self.twins if twin.name == self.task_names[index]), None)

    def _load(self, folder: Path) -> tuple[Task, Truth]:
        task = load_task(folder, self.name)
        return task, Truth(public=task.instruction)


def families(folder: Path, twins: Path | None) -> list[TaskFamily]:
    found = _layout(folder)
    spare = _layout(twins) if twins else {}
    if len(found) == len(spare) == 1:
        # A folder that is itself the family cannot have the same name as its twin beside it.
        spare = dict(zip(found, spare.values(), strict=True))
    if twins and not spare.keys() & found.keys():
        raise BadInput(f"{twins} holds no twin of a family in {folder}: their folders need the same names")
    return [Outside(name, tasks, spare.get(name, ())) for name, tasks in found.items()]


def _layout(given: Path) -> dict[str, tuple[Path, ...]]:
    """Task folders in round order, by family."""
    folder = given.resolve()
    if not folder.is_dir():
        raise BadInput(f"{given} is not a folder of tasks")
    if _is_task(folder):
        _require_text(folder)
        return {slug(folder.name) or "tasks": (folder,)}
    if (folder / "test_tasks").is_dir() and not any(map(_is_task, _subfolders(folder / "test_tasks"))):
        folder /= "test_tasks"
    found: dict[str, tuple[Path, ...]] = {}
    for family in (folder, *(child for child in _subfolders(folder) if not _is_task(child))):
        if tasks := [child for child in _subfolders(family) if _is_task(child)]:
            _require_text(*tasks)
            name = slug(family.name) or "tasks"
            if name in found:
                raise BadInput(f"{found[name][0].parent} and {family} would both be {name}: rename one")
            found[name] = _ranked(family, tasks)
    if not found:
        raise BadInput(f"{given} holds no Harbor task: expected FAMILY/TASK/task.toml or TASK/task.toml")
    return found


def _require_text(*folders: Path) -> None:
    """A task's name goes into records and tables."""
    for path in map(str, folders):
        if safe_text(path) != path:
            raise BadInput(f"the name of {safe_text(path)} is not UTF-8 text: rename it")


def _is_task(folder: Path) -> bool:
    """Either file will do, so that a task that lacks the other is refused and not silently left out."""
    return (folder / "task.toml").is_file() or (folder / "instruction.md").is_file()


def _subfolders(folder: Path) -> list[Path]:
    """In a person's order, with 2 before 10."""
    children = [path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))]
    return sorted(children, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(12), path.name), path.name))


def _ranked(family: Path, tasks: list[Path]) -> tuple[Path, ...]:
    """Tasks that the ranking leaves out come last."""
    file = family / RANKING
    if not file.exists():
        return tuple(tasks)
    try:
        ranking = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not readable JSON: {error}") from error
    if not isinstance(ranking, list) or not all(isinstance(name, str) for name in ranking):
        raise BadInput(f"{file} must be a list of task folder names")
    by_name = {task.name: task for task in tasks}
    if missing := [name for name in ranking if name not in by_name]:
        raise BadInput(f"{file} lists tasks that are not in its folder: {', '.join(missing)}")
    if repeated := [name for name, count in Counter(ranking).items() if count > 1]:
        raise BadInput(f"{file} lists {repeated[0]} more than once")
    return (*(by_name[name] for name in ranking), *(task for task in tasks if task.name not in ranking))
