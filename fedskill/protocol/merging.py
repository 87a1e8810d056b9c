"""What the server remembers and decides."""

from typing import Literal

from pydantic import JsonValue

from fedskill.common.base import Frozen
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.protocol.usage import Usage

Action = Literal["absorb", "repair", "refactor", "drop"]
Coverage = Literal["covered", "absorbing", "broken", "missing"]


class Capability(Frozen):
    """One entry of the capability matrix."""

    kind: str
    client: str
    state: Coverage
    evidence: str = ""


class Decision(Frozen):
    action: Action
    path: str
    source: str
    """The client whose patch or library it came from; empty for the server's own work."""
    source_round: int | None = None
    """The round of that client's patch; `None` for a file taken from a library."""
    reward: float | None = None
    reason: str


class Merge(Frozen):
    """How one library came to be."""

    decisions: tuple[Decision, ...] = ()
    fallback: str = ""
    """Why the model's work was replaced by the reward-weighted merge, if it was."""


class ServerState(Frozen):
    """Everything the server knows. It all derives from uploads and from the updates that it sent."""

    clients: dict[str, Profile] = {}
    libraries: dict[str, Library] = {}
    matrix: tuple[Capability, ...] = ()
    findings: str = ""
    memories: dict[str, str] = {}
    own: dict[str, JsonValue] = {}
    """Whatever else a strategy must remember from sync to sync."""


class Evolution(Frozen):
    """The result of one sync."""

    state: ServerState
    merges: dict[str, Merge] = {}
    """By client; a merge that serves all clients stands once, under `EVERYONE`."""
    memory_failed: bool = False
    usage: Usage = Usage()


EVERYONE = "all"
