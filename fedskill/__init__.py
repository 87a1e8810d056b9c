"""A privacy-audited benchmark for agents that learn skills together.

`run` and `load` are for experiments. The other names are for plug-ins, and `fedskill.kit` is for families.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fedskill import moved

if TYPE_CHECKING:
    from fedskill.api import Options as Options
    from fedskill.api import RunFailed as RunFailed
    from fedskill.api import run as run
    from fedskill.client.adversaries import AdversaryView as AdversaryView
    from fedskill.client.adversaries import Behaviour as Behaviour
    from fedskill.client.context import EvolverContext as EvolverContext
    from fedskill.client.evolvers import Evolver as Evolver
    from fedskill.client.evolvers import Selector as Selector
    from fedskill.client.filters import Filter as Filter
    from fedskill.client.filters import FilterContext as FilterContext
    from fedskill.client.patching import write_patch as write_patch
    from fedskill.client.workbench import Rollout as Rollout
    from fedskill.client.workbench import Workbench as Workbench
    from fedskill.config.setting import ServerSpec as ServerSpec
    from fedskill.errors import BadInput as BadInput
    from fedskill.errors import FedskillError as FedskillError
    from fedskill.llm import Model as Model
    from fedskill.llm import Rejected as Rejected
    from fedskill.llm import ask as ask
    from fedskill.protocol.merging import Decision as Decision
    from fedskill.protocol.merging import Evolution as Evolution
    from fedskill.protocol.merging import Merge as Merge
    from fedskill.protocol.merging import ServerState as ServerState
    from fedskill.protocol.messages import Profile as Profile
    from fedskill.protocol.messages import Update as Update
    from fedskill.protocol.messages import Upload as Upload
    from fedskill.protocol.skills import Change as Change
    from fedskill.protocol.skills import Library as Library
    from fedskill.protocol.skills import Patch as Patch
    from fedskill.protocol.steps import Experience as Experience
    from fedskill.protocol.steps import Lesson as Lesson
    from fedskill.protocol.steps import Selection as Selection
    from fedskill.protocol.tasks import Task as Task
    from fedskill.protocol.tasks import Truth as Truth
    from fedskill.report.frames import Results as Results
    from fedskill.report.frames import load as load
    from fedskill.server import Strategy as Strategy
    from fedskill.trial.tasks.base import TaskFamily as TaskFamily
    from fedskill.trial.tasks.harbor import load_task as load_task

__version__ = "0.2.0"

_HOMES = {
    "api": "run RunFailed Options",
    "report.frames": "load Results",
    "errors": "BadInput FedskillError",
    "protocol.skills": "Library Patch Change",
    "protocol.messages": "Upload Update Profile",
    "protocol.merging": "ServerState Evolution Merge Decision",
    "protocol.steps": "Experience Lesson Selection",
    "protocol.tasks": "Task Truth",
    "server": "Strategy",
    "config.setting": "ServerSpec",
    "client.filters": "Filter FilterContext",
    "client.adversaries": "Behaviour AdversaryView",
    "client.evolvers": "Evolver Selector",
    "client.context": "EvolverContext",
    "client.workbench": "Workbench Rollout",
    "client.patching": "write_patch",
    "trial.tasks.base": "TaskFamily",
    "trial.tasks.harbor": "load_task",
    "llm": "Model ask Rejected",
}
__all__ = [name for names in _HOMES.values() for name in names.split()]

moved.install()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Nothing is imported before it is used, since every pytest run loads this package."""
        for home, names in _HOMES.items():
            if name in names.split():
                moved.keep_our_packages()
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module 'fedskill' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
