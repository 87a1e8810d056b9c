"""The server turns uploads into libraries. It never sees a task, a trial or a client's disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from fedskill.common import registry
from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.llm import Model
from fedskill.protocol.merging import Evolution, ServerState
from fedskill.protocol.messages import Upload

STRATEGIES = registry.BUILT_IN["strategy"]


@runtime_checkable
class Strategy(Protocol):
    """It keeps nothing between calls: what it must remember goes in the state.

    Its constructor's parameters are its options, but for `spec`, which is given the `ServerSpec`.
    """

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        """`state` already lists every member with a library, also those that have uploaded nothing."""


def strategy(spec: ServerSpec, folder: Path | None = None) -> Strategy:
    made = registry.make("strategy", spec.strategy, spec.options, folder, spec=spec)
    if not isinstance(made, Strategy):
        raise BadInput(f"the strategy {spec.strategy!r} has no method evolve(state, uploads, model)")
    return made
