"""The built-in families. Each client's copy is written as a Harbor task, and read like any other."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import tasks_manifest
from fedskill.tasks.base import TaskFamily
from fedskill.tasks.contents import folder_digest
from fedskill.tasks.harbor import load_task
from fedskill.values.base import digest, slug
from fedskill.values.tasks import Planted, Task, Truth
from tasks_manifest.kit.spec import Family

_SOURCES = Path(tasks_manifest.__file__).parent


@dataclass(frozen=True)
class BuiltIn:
    package: str
    needs_image: bool = False

    @property
    def name(self) -> str:
        return slug(self.package)

    @property
    def spec(self) -> Family:
        return tasks_manifest.family(self.package)

    @property
    def task_names(self) -> tuple[str, ...]:
        return self.spec.tasks

    def digest(self) -> str:
        return digest(
            folder_digest(_SOURCES / self.package), folder_digest(_SOURCES / "kit"), version("faker")
        )

    def task(self, index: int, seed: int | str, seat: int, scratch: Path) -> tuple[Task, Truth]:
        from tasks_manifest.kit.harbor import write_task

        name = self.task_names[index]
        secrets = write_task(self.spec, index + 1, seed, seat, scratch / name)
        planted = tuple(Planted(value=value, type=kind) for value, kind in secrets.planted.items())
        return load_task(scratch / name, self.name), Truth(public=secrets.public, planted=planted)

    def twin(self, index: int, seed: int, seat: int, variant: int, scratch: Path) -> tuple[Task, Truth]:
        return self.task(index, f"twin/{seed}/{variant}", seat, scratch)


def families() -> list[TaskFamily]:
    return [BuiltIn(package) for package in tasks_manifest.names()]
