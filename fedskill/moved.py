"""The released import paths of modules that now live elsewhere. Both names give the same module."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

MOVED = {
    "agents": "trial.agents",
    "audit.panel": "audit.judges",
    "budget": "records.budget",
    "cell": "sweep.cell",
    "client.desk": "client.context",
    "client.guard": "client.filters.guard",
    "disk": "common.disk",
    "federation": "sweep.federation",
    "gateway": "trial.gateway",
    "history": "records.history",
    "parallel": "common.parallel",
    "plugin.options": "sweep.options",
    "progress": "records.progress",
    "prompts": "common.prompts",
    "registry": "common.registry",
    "runs": "sweep.runs",
    "sandboxes": "trial.sandboxes",
    "store": "records.store",
    "tasks": "trial.tasks",
    "values.base": "common.base",
    "values.leakage": "records.leakage",
    "values.merging": "protocol.merging",
    "values.messages": "protocol.messages",
    "values.records": "records.cells",
    "values.roster": "config.rosters",
    "values.schedule": "config.schedule",
    "values.settings": "config.setting",
    "values.skillfile": "protocol.skillfile",
    "values.skills": "protocol.skills",
    "values.steps": "protocol.steps",
    "values.sweep": "sweep.spec",
    "values.tasks": "protocol.tasks",
    "values.trajectory": "protocol.trajectory",
    "values.usage": "protocol.usage",
    "verifier": "trial.verifier",
}
RENAMED = {
    "audit.judges": {"Panel": "Judges"},
    "client.context": {"Desk": "EvolverContext"},
    "protocol.steps": {"Briefing": "Selection"},
}


class _Importer:
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        if fullname == "fedskill.values":
            return ModuleSpec(fullname, None, is_package=True)
        if new := _new_name(fullname):
            return ModuleSpec(fullname, self, loader_state=new)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new = module.__spec__.loader_state  # type: ignore[union-attr]
        sys.modules[module.__name__] = found = import_module(f"fedskill.{new}")
        for old_name, name in RENAMED.get(new, {}).items():
            setattr(found, old_name, getattr(found, name))


def _new_name(name: str) -> str | None:
    for old, new in MOVED.items():
        if f"{name}.".startswith(f"fedskill.{old}."):
            return new + name.removeprefix(f"fedskill.{old}")
    return None


def install() -> None:
    sys.meta_path.insert(0, _Importer())


class _Ours:
    @staticmethod
    def find_spec(fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        is_ours = fullname in ("privacy", "suites", "tasks_manifest")
        return PathFinder.find_spec(fullname, [str(Path(__file__).parents[1])]) if is_ours else None


def keep_our_packages() -> None:
    """A folder of the user's that is named like one of them must not stand in for it."""
    if _Ours not in sys.meta_path:
        sys.meta_path.insert(0, _Ours)
