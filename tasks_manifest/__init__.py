"""The built-in task families: every folder here that holds a `family.py`."""

from importlib import import_module
from pathlib import Path

from tasks_manifest.kit.spec import Family


def names() -> list[str]:
    return sorted(path.parent.name for path in Path(__file__).parent.glob("*/family.py"))


def family(name: str) -> Family:
    found: Family = import_module(f"{__name__}.{name}.family").FAMILY
    return found
