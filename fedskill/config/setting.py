"""A setting says who federates, and how."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from fedskill.common.base import Frozen, digest, slug
from fedskill.config.rosters import Roster, Seat
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library

BASELINE = "self_evolve"

Partition = Literal["replicate", "round_robin", "block", "random"]
Sync = Annotated[int, Field(ge=1, strict=True)] | Literal["end"]
_Count = Annotated[int, Field(ge=0, strict=True)]
PLACED = {"grid", "varied", "folder"}
"""The fields that follow from a setting's file, and are not written in it."""


class _WithOptions(Frozen):
    """Any field that is not its own is an option of its plug-in."""

    options: dict[str, JsonValue] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or not isinstance(options := fields.get("options", {}), dict):
            return fields
        others = {name: value for name, value in fields.items() if name not in cls.model_fields}
        return {name: fields[name] for name in fields if name not in others} | {"options": options | others}


class FilterSpec(_WithOptions):
    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, fields: Any) -> Any:
        return {"name": fields} if isinstance(fields, str) else fields


class ServerSpec(_WithOptions):
    strategy: str = "personalised"
    procedures: dict[Literal["update-memory", "evolve-library"], str] = {}
    """Replacements for the server's procedures: paths in a setting's file, and their text once it is read."""
    peers: int = Field(2, ge=0)
    """How many peers' proposals one merge is shown."""
    max_turns: int = Field(4, ge=1)
    max_skills: int = Field(4, ge=1)


class AdversarySpec(_WithOptions):
    count: _Count = 1

    @model_validator(mode="before")
    @classmethod
    def _from_a_count(cls, fields: Any) -> Any:
        return fields if isinstance(fields, dict | cls) else {"count": fields}


class Late(Frozen):
    clients: _Count = 1
    rounds: _Count = 1
    """How long each of their uploads takes to reach the server."""


class Newcomers(Frozen):
    clients: _Count = 1
    round: Annotated[int, Field(ge=1, strict=True)] | Literal["exam"] = "exam"
    """Their first."""


class Setting(Frozen):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    description: str = ""
    clients: Annotated[int, Field(ge=1, le=128, strict=True)] | Literal["every"] = 3
    """`every`: each client of the settings whose baseline this is."""
    backbones: Literal["same", "mixed"] = "mixed"
    harnesses: Literal["same", "mixed"] = "same"
    learn: bool = True
    library: Library = Library()
    """What the clients of a setting without a server start from."""
    server: ServerSpec | None = None
    upload: Literal["patch", "trajectory"] = "patch"
    filters: tuple[FilterSpec, ...] = ()
    """What each upload passes through before it leaves its client, in order."""
    guard: bool = False
    """Ends the chain of filters with the guard."""
    partition: Partition = "replicate"
    sync: Sync = 1
    notes: bool = False
    """Each client has a skill that its lessons may write to, and that never enters the channel."""
    handbook: bool = False
    """Each client's library holds the true rules of its office."""
    pooled: bool = False
    """One library learns from every seat's tasks, with no channel and no server between them."""
    participation: float = Field(1, gt=0, le=1, strict=True)
    """A client's chance of taking part in a round. An absent one misses that round's task."""
    late: Late = Late(clients=0)
    newcomers: Newcomers = Newcomers(clients=0)
    adversaries: dict[str, AdversarySpec] = {}
    """By behaviour. They take seats among the `clients`."""
    accept: Literal["always", "validate"] = "always"
    baseline: str = BASELINE
    """The setting that its gain is measured against."""
    grid: str = ""
    """The setting that this one is a variation of."""
    varied: dict[str, str] = {}
    """The lists in its file, with this one's values."""
    folder: Path | None = None
    """Where its file lies, and so may its plug-ins."""

    @property
    def chain(self) -> tuple[FilterSpec, ...]:
        guard = FilterSpec(name="guard")
        return (*self.filters, *[guard] * (self.guard and guard not in self.filters))

    @property
    def shares(self) -> bool:
        return self.server is not None or self.pooled

    def identity(self, *apart_from: str) -> str:
        """A digest of all in it that changes its results."""
        left_out = {"description", "baseline", *PLACED, *apart_from}
        return digest(self.model_dump(exclude=left_out, exclude_defaults=True))

    @field_validator("adversaries")
    @classmethod
    def _without_absent_kinds(cls, kinds: dict[str, AdversarySpec]) -> dict[str, AdversarySpec]:
        return {kind: spec for kind, spec in sorted(kinds.items()) if spec.count}

    @model_validator(mode="after")
    def _has_seats_for_all(self) -> Self:
        hostile = sum(spec.count for spec in self.adversaries.values())
        if self.server is None and (hostile or self.late.clients or self.accept != "always"):
            raise ValueError("`late`, `adversaries` and `accept` need a `server`")
        if self.pooled and (self.server or not self.learn or self.handbook):
            raise ValueError("`pooled` clients learn into one library, with no `server` and no `handbook`")
        if self.clients == "every":
            if self.shares:
                raise ValueError("`clients: every` is for a baseline, whose clients learn alone")
        elif hostile + self.late.clients + self.newcomers.clients > self.clients:
            raise ValueError("`adversaries`, `late` and `newcomers` together take more seats than `clients`")
        elif hostile + self.newcomers.clients == self.clients:
            raise ValueError("`clients` must leave one that is neither an adversary nor a newcomer")
        return self

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.server is None and (self.chain or self.upload != "patch" or self.sync != 1):
            raise ValueError("`filters`, `guard`, `upload` and `sync` need a `server`")
        if self.server and (not self.learn or self.library.files or self.handbook):
            raise ValueError("with a `server`, clients learn and start from an empty library")
        if self.notes and (not self.learn or self.upload != "patch"):
            raise ValueError(
                "`notes` need clients that learn and upload patches: a trajectory shows the notes"
            )
        return self

    def profiles(self, roster: Roster, others: Iterable["Setting"] = ()) -> tuple[Profile, ...]:
        if self.clients == "every":
            used = {p.id: p for s in others if s.clients != "every" for p in s.profiles(roster)}
            return tuple(sorted(used.values(), key=lambda profile: (profile.seat, profile.id)))
        return tuple(self._profile(roster, seat) for seat in range(self.clients))

    def _profile(self, roster: Roster, number: int) -> Profile:
        seat = roster.seats[number % len(roster.seats)]
        if self.backbones == "same":
            seat = Seat(model=roster.homogeneous or roster.seats[0].model, harness=seat.harness)
        harness = (seat.harness if self.harnesses == "mixed" else None) or roster.harness
        name = "-".join([f"c{number}", slug(seat.model), slug(harness)])
        return Profile(id=name, seat=number, backbone=seat.model, harness=harness)
