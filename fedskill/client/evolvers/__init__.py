"""Evolvers turn a client's experience into a patch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from pydantic import BaseModel, ValidationError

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
    """If it is a pydantic model, its fields are its options."""

    def evolve(self, experience: "Experience", library: "Library", bench: "Workbench") -> "Lesson":
        """Called once a round, after the scored attempt."""


@runtime_checkable
class Selector(Protocol):
    """An evolver that also decides what an agent is given."""

    def select(self, instruction: str, library: "Library", desk: EvolverContext) -> "Selection":
        """Called before the scored attempt."""


def evolver(name: str, options: Mapping[str, str] | None = None) -> Evolver:
    made = _configured(registry.load("evolver", name), options or {})
    if not isinstance(made, Evolver):
        raise BadInput(f"the evolver {name!r} has no method evolve(experience, library, bench)")
    return made


def allowance(options: Mapping[str, str]) -> Allowance:
    made: Allowance = _configured(Allowance, options)
    return made


def check(names: Sequence[str], options: Mapping[str, str]) -> None:
    """An option goes to each of these evolvers that has it, and one must."""
    kinds = [type(allowance(options)), *(type(evolver(name, options)) for name in names)]
    known = sorted({field for kind in kinds for field in _fields(kind)})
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
        made.model_dump(mode="json") if isinstance(made, BaseModel) else {},
        allowance(options).model_dump(),
        [path.read_text("utf-8") for path in prompts],
    )


def _fields(kind: object) -> Mapping[str, object]:
    return getattr(kind, "model_fields", {})


def _configured(kind: Any, options: Mapping[str, str]) -> Any:
    try:
        return kind(**{name: value for name, value in options.items() if name in _fields(kind)})
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise BadInput(f"--evolver-option {'; '.join(faults)}") from None
