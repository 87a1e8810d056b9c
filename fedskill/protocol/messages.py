"""All that passes between a client and the server."""

from typing import Protocol

from pydantic import Field

from fedskill.common.base import Frozen
from fedskill.protocol.skills import Patch


class Profile(Frozen):
    """Who a client is. Clients in the same seat hold the same data, in every setting."""

    id: str
    seat: int
    backbone: str
    harness: str


class Upload(Frozen):
    client: Profile
    round: int
    """Counted from 1."""
    reward: float
    """A claim, as is all else here but the sender."""
    verified: bool = Field(True, exclude_if=bool)  # Left out, so that stored uploads keep their sizes.
    """Without a verifier the outcome is unknown. `reward` is then 0, so that no strategy sees a pass."""
    checks_passed: float | None = None
    """The share of the verifier's checks that passed, where it reports them."""
    patch: Patch
    transcript: str = ""
    """The whole trajectory, where a setting shares those."""


class Update(Frozen):
    """A broadcast to one client: the difference between its old and its new library."""

    client: str
    round: int
    patch: Patch


class Invitation(Frozen):
    """Asks a client to take part in a round."""

    round: int


class Silence(Frozen):
    """A reply that brings nothing, by the setting's design. An outage is raised, and is not one."""

    reason: str


class Participant(Protocol):
    """A function from message to message. The round loop knows no more of a client than this."""

    @property
    def profile(self) -> Profile: ...

    @property
    def rounds(self) -> int:
        """How many it has work for."""

    def __call__(self, message: Invitation | Update) -> Upload | Silence: ...
