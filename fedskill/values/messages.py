"""All that passes between a client and the server."""

from fedskill.values.base import Frozen
from fedskill.values.skills import Patch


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
