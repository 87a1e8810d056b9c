"""A setting says who federates, and how."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from fedskill.common.base import Frozen, digest, slug
from fedskill.config.rosters import Roster, Seat
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library

BASELINE = "self_evolve"

Partition = Literal["replicate", "round_robin", "block", "random"]
Sync = Annotated[int, Field(ge=1, strict=True)] | Literal["end"]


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


class Setting(Frozen):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    description: str = ""
    clients: Annotated[int, Field(ge=1, le=64, strict=True)] | Literal["every"] = 3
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
    baseline: str = BASELINE
    """The setting that its gain is measured against."""
    folder: Path | None = None
    """Where its file lies, and so may its plug-ins."""

    @property
    def chain(self) -> tuple[FilterSpec, ...]:
        guard = FilterSpec(name="guard")
        return (*self.filters, *[guard] * (self.guard and guard not in self.filters))

    def identity(self) -> str:
        """A digest of all in it that changes its results."""
        return digest(self.model_dump(exclude={"description", "baseline", "folder"}, exclude_defaults=True))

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
