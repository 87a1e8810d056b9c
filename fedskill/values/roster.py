"""A roster says which models and agent CLIs fill a setting's seats."""

from typing import Any, Self

from pydantic import Field, model_validator

from fedskill.values.base import Frozen, digest

SIMULATED = "simulated"


class Price(Frozen):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)


class ModelSpec(Frozen):
    model: str
    """Its name in litellm, with the provider."""
    api_base: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    tools: bool | None = None
    """Whether it makes native tool calls. Unset, litellm's list decides."""
    json_schema: bool | None = None
    """Whether its server can hold a reply to a JSON schema. Unset, litellm's list decides."""
    temperature: float | None = None
    """For a model that accepts only one."""
    context_tokens: int = Field(128_000, ge=2048)
    max_output_tokens: int = Field(8192, ge=64)
    timeout: float = Field(600, gt=0)
    """Seconds for one call."""

    @property
    def simulated(self) -> bool:
        return self.model.startswith(f"{SIMULATED}/")


class Seat(Frozen):
    model: str
    patcher: str | None = None
    """The model that distils this seat's patches, if not its own."""
    harness: str | None = None
    """Its agent in a setting with mixed harnesses, if not the roster's."""


class Roster(Frozen):
    name: str
    models: dict[str, ModelSpec]
    seats: tuple[Seat, ...] = Field(min_length=1)
    """A setting with more clients than this goes through them again."""
    harness: str = "builtin"
    server: str
    homogeneous: str | None = None
    """The model of a setting whose clients are all alike, if not the first seat's."""
    max_turns: int = Field(30, ge=1)
    """For the built-in agent."""

    @model_validator(mode="after")
    def _names_its_own_models(self) -> Self:
        used = {"server": self.server, "homogeneous": self.homogeneous}
        for number, seat in enumerate(self.seats):
            used |= {f"seats.{number}.model": seat.model, f"seats.{number}.patcher": seat.patcher}
        for field, name in used.items():
            if name is not None and name not in self.models:
                raise ValueError(
                    f"{field}: {name!r} is not under `models`, which has {', '.join(self.models)}"
                )
        return self

    @property
    def simulated(self) -> bool:
        """Whether any figure comes from a simulated backbone."""
        return any(spec.simulated for spec in self.models.values())

    @property
    def offline(self) -> bool:
        """Whether no real model takes part."""
        return all(spec.simulated for spec in self.models.values())

    def patcher_of(self, backbone: str) -> str:
        return next(
            (seat.patcher for seat in self.seats if seat.model == backbone and seat.patcher), backbone
        )

    def identity(self) -> dict[str, str]:
        """What changes results. Where a model is served, and at what price, does not."""
        incidental = {"api_base", "api_key_env", "price", "timeout"}
        rest: dict[str, Any] = self.model_dump(exclude={"name", "models"}, exclude_defaults=True)
        return {"roster": digest(rest)} | {
            f"model {name}": digest(spec.model_dump(exclude=incidental, exclude_defaults=True))
            for name, spec in self.models.items()
        }
