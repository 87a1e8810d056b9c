"""Evolvers turn a client's experience into a patch."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from fedskill.client.context import Allowance, EvolverContext
from fedskill.common import registry
from fedskill.common.base import digest
from fedskill.errors import BadInput

if TYPE_CHECKING:
    from fedskill.client.workbench import Workbench
    from fedskill.protocol.skills import Library
    from fedskill.protocol.steps import Experience, Lesson, Selection

EVOLVERS = registry.BUILT_IN["evolver"]


@runtime_checkable
class Evolver(Protocol):
    """Its constructor's parameters are its options."""

    def evolve(self, experience: "Experience", library: "Library", bench: "Workbench") -> "Lesson":
        """Called once a round, after the scored attempt."""


@runtime_checkable
class Selector(Protocol):
    """An evolver that also decides what an agent is given."""

    def select(self, instruction: str, library: "Library", desk: EvolverContext) -> "Selection":
        """Called before the scored attempt."""


def evolver(name: str, options: Mapping[str, str] | None = None) -> Evolver:
    made = registry.make("evolver", name, _own(name, options or {}))
    if not isinstance(made, Evolver):
        raise BadInput(f"the evolver {name!r} has no method evolve(experience, library, bench)")
    return made


def allowance(options: Mapping[str, str]) -> Allowance:
    try:
        return Allowance.model_validate({n: v for n, v in options.items() if n in Allowance.model_fields})
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise BadInput(f"--evolver-option {'; '.join(faults)}") from None


def check(names: Sequence[str], options: Mapping[str, str]) -> None:
    """An option goes to each of these evolvers that has it, and one must."""
    allowance(options)
    for name in names:
        evolver(name, options)
    known = sorted(
        {*Allowance.model_fields, *(o for name in names for o in registry.options_of("evolver", name))}
    )
    if unknown := sorted(options.keys() - known):
        raise BadInput(
            f"--evolver-option {unknown[0]} is no option of {' or '.join(names)}: "
            f"choose from {', '.join(known)}"
        )


def identity(name: str, options: Mapping[str, str]) -> str:
    """A digest of its options and its own prompts."""
    made = evolver(name, options)
    prompts = sorted(Path(__file__).parent.glob(f"{name}/prompts/*.md")) if name in EVOLVERS else []
    return digest(
        made.model_dump(mode="json") if isinstance(made, BaseModel) else changed_options(name, options),
        allowance(options).model_dump(),
        [path.read_text("utf-8") for path in prompts],
    )


def changed_options(name: str, options: Mapping[str, str]) -> dict[str, Any]:
    """Those that it takes, as it reads them, and that differ from its defaults."""
    made = evolver(name, options)
    if isinstance(made, BaseModel):
        return made.model_dump(mode="json", exclude_defaults=True)
    kind = registry.load("evolver", name)
    defaults = {option: one.default for option, one in inspect.signature(kind).parameters.items()}
    read = registry.checked_options(kind, _own(name, options), {})
    return {option: to_jsonable_python(value) for option, value in read.items() if value != defaults[option]}


def _own(name: str, options: Mapping[str, str]) -> dict[str, str]:
    known = registry.options_of("evolver", name)
    return {option: value for option, value in options.items() if option in known}
