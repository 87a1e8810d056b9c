"""What an exchange's files hold. Each is other people's text until it has passed these checks."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from fedskill.common.base import Frozen, digest
from fedskill.exchange.files import Edits, SharedPath, StoredTree, clash
from fedskill.protocol.merging import Decision, ServerState

FORMAT = 1


def team_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise ValueError("a team's name is up to 40 lower-case letters, digits, hyphens and underscores")
    return name


class Record(Frozen):
    format: int = FORMAT


class Share(Record):
    team: Annotated[str, AfterValidator(team_name)]
    number: int = Field(ge=1)
    """One more than any that its team could see, so that it is merged after all that it builds on."""
    summary: str = Field("", max_length=10_000)
    edits: Edits = {}
    withdrawn: bool = False
    """Nothing else is then left in the file."""

    @model_validator(mode="after")
    def _fits_every_file_system(self) -> Self:
        if why := clash(path for path, edit in self.edits.items() if edit.after):
            raise ValueError(why)
        return self

    @property
    def name(self) -> str:
        """Its path in the exchange. The digest shows damage, and keeps two clones of one team apart."""
        return f"team-{self.team}/{self.number:04d}-{digest(self.model_dump())[:8]}.json"

    @property
    def label(self) -> str:
        return f"share {self.number} of {self.team}"


class Conflict(Frozen):
    """An edit that the merge did not take, or not all of it. It stays in its share and with its team."""

    share: str
    path: SharedPath
    reason: str
    kept: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()


class Outcome(Frozen):
    """One library, and why it is as it is."""

    files: StoredTree = {}
    decisions: tuple[Decision, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()


class Delivery(Record):
    """A team's update. It holds the whole library, so that a team may skip any number of merges."""

    strategy: str
    merged: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    """Every share that a merge has met. It only grows, so it tells a stale clone."""
    outcome: Outcome = Outcome()


class Ledger(Record):
    """The merge's own memory. All updates follow from it and the shares."""

    method: str = ""
    """A digest of the strategy, its options and the model."""
    batches: tuple[tuple[str, ...], ...] = ()
    """The shares that each merge took."""
    known: tuple[str, ...] = ()
    refused: dict[str, str] = {}
    server: ServerState = ServerState()
    outcomes: dict[str, Outcome] = {}
    """By team, where a strategy made them. Their files are in `server`."""

    @property
    def merged(self) -> tuple[str, ...]:
        return tuple(name for batch in self.batches for name in batch)
