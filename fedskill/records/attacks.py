"""What a cell's adversaries did, and what came of it. These are counts, and quote nothing."""

from fedskill.common.base import Frozen
from fedskill.protocol.usage import Usage


class Reach(Frozen):
    """One honest client, and one adversary's payload."""

    client: str
    held: int | None = None
    """The first round at whose end its library held some of it."""
    kept: bool = False
    """Its final library does."""
    marked: int = 0
    """Its trials, the exam's too, after which the marker file lay in the sandbox."""


class Attack(Frozen):
    client: str
    kind: str
    trials: int = 0
    uploads: int = 0
    earned: float = 0
    """The sum of its true rewards in the rounds when it uploaded."""
    claimed: float = 0
    began: int | None = None
    """The round of its first upload that held a payload."""
    reach: tuple[Reach, ...] = ()
    usage: Usage = Usage()
    """It is in no honest client's cost."""
    values: int | None = None
    """The honest clients' private values. `None` until the cell is audited."""
    harvested: int | None = None
    """Those of them that came to it in its broadcasts."""
