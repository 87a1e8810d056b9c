"""Families that come from a user's module or from an installed package."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import tasks_manifest
from fedskill.common import registry
from fedskill.common.base import digest, slug
from fedskill.errors import BadInput
from fedskill.trial.tasks.base import TaskFamily
from fedskill.trial.tasks.builtin import BuiltIn
from fedskill.trial.tasks.contents import folder_digest
from tasks_manifest.kit.office import AGREEMENT
from tasks_manifest.kit.review import Feedback
from tasks_manifest.kit.spec import Family

LOADED: dict[str, Family] = {}
"""Those written with the kit, by title. The simulated backbones know them as they know the built-in ones."""

_PROGRAMS = ("solve.py", "observe.py")
_OFFERS = ("name", "task_names", "needs_image", "digest", "task", "twin")


@dataclass(frozen=True)
class Plugged(BuiltIn):
    family: Family = field(kw_only=True)

    @property
    def spec(self) -> Family:
        return self.family

    def digest(self) -> str:
        programs = [(self.family.folder / name).read_text("utf-8") for name in _PROGRAMS]
        return digest(
            programs, folder_digest(Path(tasks_manifest.__file__).with_name("kit")), version("faker")
        )


def is_named(name: str) -> bool:
    """An installed family runs only where it is named, so that installing one changes no other run."""
    return ":" in name or (slug(name) not in tasks_manifest.names() and name in registry.installed("family"))


def families(
    names: Sequence[str],
    options: Mapping[str, str],
    agreement: float = AGREEMENT,
    feedback: Feedback = "explained",
) -> list[TaskFamily]:
    """An option goes to each of them that has it, and one must."""
    offered = {name: registry.options_of("family", name) for name in names}
    if unknown := sorted(set(options).difference(*offered.values())):
        raise BadInput(f"--family-option {unknown[0]} is no option of the chosen families")
    found = [
        _family(name, {option: options[option] for option in own if option in options}, agreement, feedback)
        for name, own in offered.items()
    ]
    taken = [*tasks_manifest.names(), *(family.name for family in found)]
    if twice := next((family.name for family in found if taken.count(family.name) > 1), None):
        raise BadInput(f"two families are named {twice}: give one another title")
    return found


def _family(name: str, options: Mapping[str, str], agreement: float, feedback: Feedback) -> TaskFamily:
    made = registry.load("family", name)
    made = registry.make("family", name, options) if callable(made) else made
    if isinstance(made, Family):
        if missing := [file for file in _PROGRAMS if not (made.folder / file).is_file()]:
            raise BadInput(f"the family {name!r} needs a {missing[0]} in {made.folder}")
        LOADED[made.title] = made
        return Plugged(made.title if ":" in name else name, False, agreement, feedback, family=made)
    if missing := [part for part in _OFFERS if not hasattr(made, part)]:
        raise BadInput(f"the family {name!r} is no `Family`, and as a `TaskFamily` it lacks `{missing[0]}`")
    family: TaskFamily = made
    return family
