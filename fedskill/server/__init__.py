"""The server turns uploads into libraries. It never sees a task, a trial or a client's disk."""

from collections.abc import Callable, Sequence
from typing import Protocol

from fedskill import registry
from fedskill.llm import Model
from fedskill.values.merging import Evolution, ServerState
from fedskill.values.messages import Upload
from fedskill.values.settings import ServerSpec

STRATEGIES = {
    "personalised": "fedskill.server.personalised:Personalised",
    "global": "fedskill.server.global_library:GlobalLibrary",
    "reward_weighted": "fedskill.server.reward_weighted:RewardWeighted",
}


class Strategy(Protocol):
    """Made from a `ServerSpec`. It keeps nothing between calls: what it must remember goes in the state."""

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        """`state` already lists every client that has uploaded, each with a library."""


def strategy(spec: ServerSpec) -> Strategy:
    make: Callable[[ServerSpec], Strategy] = registry.load("server strategy", spec.strategy, STRATEGIES)
    return make(spec)
