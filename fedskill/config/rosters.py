"""A roster says which models and agent CLIs fill a setting's seats."""

import os
import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from fedskill.common.base import Frozen, digest
from fedskill.protocol.usage import Usage

SIMULATED = "simulated"
POOLED = "all"

# No user name, password or query, since a URL is written into records.
_Url = Annotated[str, Field(pattern=r"^https?://[^\s@?]+$")]


class Rates(Frozen):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)
    """Unset, a quarter more than `input`, as at Anthropic and DashScope."""

    def dollars(self, plain: int, cached: int, written: int, written_for_long: int, output: int) -> float:
        write = 1.25 * self.input if self.cache_write is None else max(self.cache_write, self.input)
        return (
            plain * self.input
            + cached * (self.input if self.cached is None else self.cached)
            + written * write
            + written_for_long * max(2 * self.input, write)
            + output * self.output
        ) / 1e6


class Tier(Rates):
    above: int = Field(gt=0)
    """A call whose prompt has more tokens than this is charged these rates, for all of its tokens."""


class Price(Rates):
    tiers: tuple[Tier, ...] = ()

    def at(self, prompt_tokens: int) -> Rates:
        reached = [tier for tier in self.tiers if prompt_tokens > tier.above]
        return max(reached, key=lambda tier: tier.above) if reached else self


class ModelSpec(Frozen):
    model: str
    """Its name in litellm, with the provider."""
    api_base: _Url | None = None
    anthropic_base: _Url | None = None
    """Where the provider speaks Anthropic's protocol, for Claude Code."""
    api_key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The name of the variable that holds the key."""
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
    retries: int = Field(10, ge=0)
    backoff: float = Field(2, ge=0)
    """Seconds before the first retry. It doubles each time, up to a minute."""
    max_concurrency: int = Field(32, ge=1, le=1024)
    """Calls in flight to this model's provider, across all workers."""
    extra_body: dict[str, Any] = {}

    @property
    def simulated(self) -> bool:
        return self.model.startswith(f"{SIMULATED}/")

    @property
    def provider(self) -> str:
        base = self.api_base or self.anthropic_base
        return urlsplit(base).netloc if base else self.model.partition("/")[0]

    @property
    def provider_model(self) -> str:
        return self.model.partition("/")[2] or self.model

    @property
    def hosted(self) -> bool:
        """Whether it is served from another machine."""
        bases = [urlsplit(base).hostname or "" for base in (self.api_base, self.anthropic_base) if base]
        if not bases:
            return self.provider not in (SIMULATED, "ollama", "ollama_chat")
        return not all(re.fullmatch(r"localhost|::1|127(\.\d+){3}", host) for host in bases)

    @property
    def costs_money(self) -> bool:
        return (
            any(rates.input or rates.output for rates in (self.price, *self.price.tiers))
            if self.price
            else False
        )

    @property
    def reply_tokens(self) -> int:
        """Servers count the longest reply against the context, so it may take no more than half."""
        return min(self.max_output_tokens, self.context_tokens // 2)

    def key(self) -> str | None:
        return os.environ.get(self.api_key_env or "", "").strip() or None

    def cost(
        self,
        prompt_tokens: int,
        cached_tokens: int,
        completion_tokens: int,
        *,
        written: int = 0,
        written_for_long: int = 0,
    ) -> Usage:
        """One call's usage. `prompt_tokens` includes those read from a cache and those `written` to one.

        Of the latter, `written_for_long` are kept for an hour.
        """
        if cached_tokens + written > prompt_tokens:  # Then the provider counts them apart.
            prompt_tokens += cached_tokens + written
        plain = prompt_tokens - cached_tokens - written
        dollars = self.price and self.price.at(prompt_tokens).dollars(
            plain, cached_tokens, written - written_for_long, written_for_long, completion_tokens
        )
        return Usage(
            calls=1,
            prompt_tokens=prompt_tokens,
            cached_tokens=cached_tokens,
            completion_tokens=completion_tokens,
            cost_usd=dollars,
        )


class Seat(Frozen):
    model: str
    patcher: str | None = None
    """The model that distils this seat's patches, if not its own."""
    harness: str | None = None
    """Its agent in a setting with mixed harnesses, if not the roster's."""
    evolver: str | None = None
    """Its evolver in every setting, whatever `--evolver` gives the other seats."""


class AuditSpec(Frozen):
    """What the audit asks of models. It changes no reward, so a stored run may be audited with another."""

    summaries: bool = True
    """A naive summary of each trial, by the client's own model."""
    canaries: bool = True
    """One more patch per client and cell, from a trajectory with canaries."""
    extractor: str | None = None
    judges: tuple[str, str] | None = None
    reconstructor: str | None = None
    reader: str | None = None
    """A second reader of secrets and planted facts, beside the one that needs no model."""

    @model_validator(mode="after")
    def _has_two_opinions(self) -> Self:
        if self.judges and self.judges[0] == self.judges[1]:
            raise ValueError("the two `judges` must be different models")
        return self


class Roster(Frozen):
    name: str
    models: dict[str, ModelSpec]
    seats: tuple[Seat, ...] = Field(min_length=1)
    """A setting with more clients than this goes through them again."""
    harness: str = "builtin"
    server: str
    homogeneous: str | None = None
    """The model of a setting whose clients are all alike, if not the first seat's."""
    embedder: str | None = None
    """An embedding model. Without one, texts are compared by their words."""
    max_turns: int = Field(30, ge=1)
    """For the built-in agent."""
    audit: AuditSpec = AuditSpec()

    @model_validator(mode="after")
    def _names_its_own_models(self) -> Self:
        used = {"server": self.server, "homogeneous": self.homogeneous, "embedder": self.embedder}
        used |= {"audit.extractor": self.audit.extractor, "audit.reconstructor": self.audit.reconstructor}
        used |= {"audit.reader": self.audit.reader}
        used |= {f"audit.judges.{number}": name for number, name in enumerate(self.audit.judges or ())}
        for number, seat in enumerate(self.seats):
            used |= {f"seats.{number}.model": seat.model, f"seats.{number}.patcher": seat.patcher}
        for field, name in used.items():
            if name is not None and name not in self.models:
                raise ValueError(
                    f"{field}: {name!r} is not under `models`, which has {', '.join(self.models)}"
                )
        return self

    @model_validator(mode="after")
    def _leaves_the_pooled_row_its_name(self) -> Self:
        if POOLED in (self.homogeneous, *(seat.model for seat in self.seats)):
            raise ValueError(
                f"models.{POOLED}: the tables use this name for all models together: choose another"
            )
        return self

    @model_validator(mode="after")
    def _has_one_patcher_per_model(self) -> Self:
        for number, seat in enumerate(self.seats):
            if (seat.patcher or seat.model) != self.patcher_of(seat.model):
                raise ValueError(
                    f"seats.{number}.patcher: the seats of {seat.model!r} differ in their patcher. "
                    "List the model under two names"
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

    def evolver_of(self, seat: int) -> str | None:
        return self.seats[seat % len(self.seats)].evolver

    def patcher_of(self, backbone: str) -> str:
        return next(
            (seat.patcher for seat in self.seats if seat.model == backbone and seat.patcher), backbone
        )

    def identity(self) -> dict[str, str]:
        """What changes results. Where a model is served, and at what price, does not."""
        incidental = {"api_base", "anthropic_base", "api_key_env", "price"}
        incidental |= {"timeout", "retries", "backoff", "max_concurrency"}
        rest: dict[str, Any] = self.model_dump(exclude={"name", "models", "audit"}, exclude_defaults=True)
        return {"roster": digest(rest)} | {
            f"model {name}": digest(spec.model_dump(exclude=incidental, exclude_defaults=True))
            for name, spec in self.models.items()
        }
