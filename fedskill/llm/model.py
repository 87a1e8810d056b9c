"""A model as one step of one cell sees it: seeded and metered."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

from fedskill.llm import provider
from fedskill.llm.messages import Message, Reply, Request
from fedskill.values.roster import ModelSpec, Roster
from fedskill.values.usage import Role, Usage


@dataclass(frozen=True)
class Models:
    """The roster's models, for one cell."""

    roster: Roster

    def open(self, name: str, role: Role, caller: str, seed: int) -> "Model":
        """`caller` is a client's id, or `server`."""
        return Model(self, self.roster.models[name], role, caller, seed)


class Model:
    def __init__(self, models: Models, spec: ModelSpec, role: Role, caller: str, seed: int) -> None:
        self.models, self.spec, self.role, self.caller, self.seed = models, spec, role, caller, seed
        self.usage = Usage()
        self._adding = Lock()

    @property
    def has_tools(self) -> bool:
        return provider.supports_tools(self.spec)

    @property
    def room(self) -> int:
        """How many characters a prompt may hold, at a cautious three to the token."""
        context = self.spec.context_tokens
        return 3 * max(context - self.spec.max_output_tokens, context // 2)

    def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: list[dict[str, Any]] | None = None,
        json_schema: dict[str, Any] | None = None,
        temperature: float | None = None,
    ) -> Reply:
        """Raises `ContextOverflow`, `Outage` or `Halt`."""
        request = Request(
            messages=list(messages),
            seed=self.seed,
            tools=tools,
            json_schema=json_schema if json_schema and provider.supports_schema(self.spec) else None,
            temperature=temperature,
        )
        reply = provider.call(self.spec, request)
        with self._adding:
            self.usage += reply.usage
        return reply
