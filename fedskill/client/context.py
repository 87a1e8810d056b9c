"""An evolver's models, memory and budget. Before a task is scored, it gets no more than this."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field

from fedskill.common.base import Frozen, derive_seed
from fedskill.errors import FedskillError
from fedskill.llm import Message, Model, Models, Reply, similarities
from fedskill.protocol.messages import Profile
from fedskill.protocol.usage import Usage, total


class Allowance(Frozen):
    """What one client may spend on one round's learning, whichever evolver it has."""

    max_rollouts: int = Field(60, ge=0)
    max_calls: int = Field(200, ge=1)
    """The evolver's own. A rollout's are bounded by the roster's `max_turns`."""


class CannotLearn(FedskillError):
    """The round's patch is lost. The message is published, so it quotes nothing."""


class Exhausted(CannotLearn):
    """The allowance is spent. An evolver that catches this keeps what it has so far."""


class EvolverContext:
    def __init__(self, models: Models, client: Profile, seed: int, memory: str, allowance: Allowance) -> None:
        self._models, self._client, self._seed, self._allowance = models, client, seed, allowance
        self._opened: list[_Metered] = []
        self._calls = 0
        self._patcher = models.roster.patcher_of(client.backbone)
        self._embedder = self._open(name, seed) if (name := models.roster.embedder) else None
        self.model = self._open(self._patcher, seed)
        self.memory = memory
        """What the evolver left itself last round."""
        self.notes_skill = ""
        """The skill that never leaves the client, where the setting has private notes."""
        self.notes: set[str] = set()
        """Departures from the evolver's method. They are published, so they quote nothing."""

    @property
    def embeds(self) -> bool:
        """Whether `similarities` compares embeddings, and not words."""
        return self._embedder is not None

    @property
    def usage(self) -> Usage:
        return total(model.usage for model in self._opened)

    @property
    def truncated(self) -> bool:
        return any(model.truncated for model in self._opened)

    def fresh(self, salt: str) -> Model:
        """The same model with a seed of its own, for a role that must be independent."""
        return self._open(self._patcher, derive_seed(self._seed, salt))

    def similarities(self, query: str, texts: Sequence[str]) -> list[float]:
        return similarities(query, texts, self._embedder)

    def _open(self, name: str, seed: int) -> Model:
        self._opened.append(_Metered(self._models.open(name, "patcher", self._client.id, seed), self._spend))
        return self._opened[-1]

    def _spend(self) -> None:
        if self._calls >= self._allowance.max_calls:
            raise self._exhausted("max_calls")
        self._calls += 1

    def _exhausted(self, option: str) -> Exhausted:
        self.notes.add(why := f"An evolver stopped early: it had spent the round's {option}.")
        return Exhausted(why)


class _Metered(Model):
    def __init__(self, plain: Model, spend: Callable[[], None]) -> None:
        super().__init__(plain.models, plain.name, plain.role, plain.caller, plain.seed)
        self._spend, self.truncated = spend, False

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        self._spend()
        reply = super().complete(messages, **options)
        self.truncated |= reply.truncated
        return reply

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        self._spend()
        return super().embed(texts)
