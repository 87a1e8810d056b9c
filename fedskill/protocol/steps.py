"""The private checkpoints of a client's round. Each may hold raw private values."""

from typing import Literal

from fedskill.common.base import Frozen
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library, Patch
from fedskill.protocol.tasks import Verdict
from fedskill.protocol.trajectory import Trajectory
from fedskill.protocol.usage import Role, Usage

PatchStatus = Literal["ok", "repaired", "lost", "none"]
"""`repaired`: usable after a second try. `lost`: not even then. `none`: the client was not asked for one."""

BARRED = "stopped by the output limit or by moderation"


class Selection(Frozen):
    """What an agent is given beside its task."""

    library: Library
    guidance: str = ""
    """Put before the instruction."""


class Ending(Frozen):
    """How an agent stopped. Every ending but `BARRED` is scored."""

    reason: str
    """A few fixed words such as `finished` or `timeout`. They are published, so they quote nothing."""
    skills_listed: tuple[str, ...] = ()
    skills_opened: tuple[str, ...] = ()


class Trial(Frozen):
    task: str
    instruction: str
    ending: Ending
    verdict: Verdict
    usage: Usage
    skills_changed: bool = False
    """Looked for in a sealed attempt only."""
    markers: tuple[str, ...] = ()
    """Those of the watched files that lay in the working directory when the agent had ended."""
    notes: tuple[str, ...] = ()
    """From the choice of its skills. They join the round's lesson."""


class Experience(Frozen):
    """A trial with its trajectory: what an evolver learns from."""

    trial: Trial
    trajectory: Trajectory

    def text(self) -> str:
        """Everything private that the client saw."""
        return f"{self.trajectory.text()}\n<feedback>\n{self.trial.verdict.feedback}\n</feedback>"


class Lesson(Frozen):
    """What an evolver made of one round."""

    patch: Patch = Patch()
    private_patch: Patch = Patch()
    """The part of the evolver's patch that went to the client's private notes."""
    status: PatchStatus = "ok"
    truncated: bool = False
    memory: str = ""
    """The evolver's own notes, handed back to it next round. They never leave the client."""
    notes: tuple[str, ...] = ()
    """Departures from its method, for the report. They are published, so they quote nothing."""
    usage: dict[Role, Usage] = {}
    rollouts: int = 0


class Sent(Frozen):
    """An upload as it left the client, and what its filters did to it."""

    upload: Upload
    replaced: int = 0
    withheld: int = 0
    altered: int | None = None
    """How many of the files may no longer compute or open what they did."""
    usage: Usage = Usage()


class Receipt(Frozen):
    """What a client that validates made of an update."""

    library: Library
    rolled_back: bool = False
    trials: int = 0
    usage: Usage = Usage()


class Forgery(Frozen):
    """What an adversary sent in place of its upload."""

    upload: Upload | None
    usage: Usage = Usage()
