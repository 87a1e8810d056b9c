"""A model as one step of one cell sees it: seeded, recorded, retried, metered and within the budget."""

import json
import random
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from threading import Lock
from time import monotonic, sleep
from typing import Any, TypeVar

from fedskill.common.base import digest
from fedskill.config.rosters import Roster
from fedskill.errors import ContextOverflow, Halt, Outage
from fedskill.llm import limits, provider, reading
from fedskill.llm.faults import Rejection, Transient, refuse_silence, refuse_spoiled
from fedskill.llm.messages import Message, Reply, Request
from fedskill.llm.recording import Recorded, Recording
from fedskill.llm.slots import slot
from fedskill.protocol.usage import Role, Usage
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore

Result = TypeVar("Result")

LONGEST_WAIT = 600


@dataclass
class Models:
    """The roster's models, for one cell."""

    roster: Roster
    budget: Budget
    recording: Recording
    replay: Recording | None = None
    halted: Halt | None = field(default=None, init=False)
    """Once set, it ends the cell's other threads at their next call."""
    schemaless: set[str] = field(default_factory=set, init=False)
    """The models that rejected a request with a JSON schema, and answered it without."""

    @classmethod
    def of(
        cls, roster: Roster, budget: Budget, store: CellStore, replay: CellStore | None = None
    ) -> "Models":
        def calls(cell: CellStore) -> Recording:
            return Recording(cell.private / "calls.jsonl")

        return cls(roster, budget, calls(store), calls(replay) if replay else None)

    def open(self, name: str, role: Role, caller: str, seed: int) -> "Model":
        """`caller` is a client's id, or `server`."""
        return Model(self, name, role, caller, seed)


class Model:
    def __init__(self, models: Models, name: str, role: Role, caller: str, seed: int) -> None:
        self.models, self.name, self.role, self.caller, self.seed = models, name, role, caller, seed
        self.spec = models.roster.models[name]
        self._usages: list[Usage] = []
        self._keys: list[str] = []
        self._counting = Lock()

    @property
    def usage(self) -> Usage:
        """Of the calls that were answered. Summed in a fixed order, as threads finish in any."""
        with self._counting:
            return sum(sorted(self._usages, key=lambda usage: usage.cost_usd or 0), Usage())

    @property
    def has_tools(self) -> bool:
        return provider.supports_tools(self.spec)

    @property
    def room(self) -> int:
        """How many characters a prompt may hold, at a cautious three to the token."""
        return 3 * (self.spec.context_tokens - self.spec.reply_tokens)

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
            json_schema=json_schema,
            temperature=temperature,
        )

        def fetch(key: str) -> Reply:
            # With the same seed, a server would write again the reply that was of no use.
            seed = self.seed + self.models.recording.voided(key)
            return self._live(request.model_copy(update={"seed": seed}))

        return self._recorded(request.model_dump(), fetch)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        def step() -> tuple[Reply, Usage]:
            vectors, usage = provider.embed(self.spec, texts)
            return Reply(text=json.dumps(vectors), usage=usage), usage

        vectors: list[list[float]] = json.loads(
            self._recorded(list(texts), lambda _: self.guarded(step)[0]).text
        )
        return vectors

    def forget(self, calls: int) -> None:
        """The latest so many replies were of no use, so a resume must ask again."""
        for key in self._keys[-calls:]:
            self.models.recording.add(Recorded(key=key, reply=None, void=True))

    def guarded(self, step: Callable[[], tuple[Result, Usage]]) -> tuple[Result, float]:
        """Runs one live call, again and again if it raises `Transient`. Also returns the seconds lost."""
        if self.models.replay:
            raise Outage(
                f"{self.spec.model}: the replayed run holds no reply to this request of {self.caller}"
            )
        began, failures, spoiled = monotonic(), 0, 0
        while True:
            try:
                with nullcontext() if self.spec.simulated else slot(self.models.budget.run, self.spec):
                    self._permit()
                    waited = monotonic() - began
                    result, usage = step()
                    self._charge(usage)
            except Halt as halt:
                self.models.halted = halt
                raise
            except Transient as fault:
                self._charge(fault.usage or Usage())
                spoiled += fault.tries is not None
                if failures == self.spec.retries or spoiled == fault.tries:
                    raise Outage(f"{fault}, on each of {failures + 1} tries") from None
                backoff = min(self.spec.backoff * 2**failures, 60) * random.uniform(0.5, 1)
                sleep(min(max(backoff, fault.retry_after or 0), LONGEST_WAIT))
                failures += 1
            else:
                self._count(usage)
                return result, waited

    def _live(self, request: Request) -> Reply:
        silences, name = count(1), self.spec.model

        def step() -> tuple[Reply, Usage]:
            reply = self._call(request)
            refuse_spoiled(reply, request.messages, name)
            if reply.is_empty:
                working = any(message["role"] == "assistant" for message in request.messages)
                refuse_silence(reply, next(silences), working, name)
            return reply, reply.usage

        reply, _ = self.guarded(step)
        texts = (reading.flattened(message).get("content") or "" for message in request.messages)
        limits.refuse_cut_prompt(self.spec, texts, request.tools, reply.usage)
        return reply

    def _call(self, request: Request) -> Reply:
        """Not every provider that is listed as taking a schema does. The prompt holds the schema too."""
        plain = request.model_copy(update={"json_schema": None})
        if (
            not (request.json_schema and provider.supports_schema(self.spec))
            or self.name in self.models.schemaless
        ):
            return provider.call(self.spec, plain)
        with suppress(Rejection):
            return provider.call(self.spec, request)
        reply = provider.call(self.spec, plain)
        self.models.schemaless.add(self.name)
        return reply

    def _recorded(self, request: object, fetch: Callable[[str], Reply]) -> Reply:
        key, models, began = (
            digest(self.name, self.spec.model, self.caller, request),
            self.models,
            monotonic(),
        )
        self._keys.append(key)
        if models.halted:
            raise models.halted
        if found := (models.replay or models.recording).get(key):
            self._count(found.reply.usage if found.reply else Usage())
        else:
            try:
                found = Recorded(key=key, reply=fetch(key))
            except ContextOverflow:
                found = Recorded(key=key, reply=None)
            models.recording.add(found)
        if found.reply is None:
            raise ContextOverflow(f"{self.spec.model}: the request does not fit its context")
        return found.reply.model_copy(update={"waited": monotonic() - began - found.seconds})

    def _permit(self) -> None:
        if self.models.halted:
            raise self.models.halted
        if self.spec.costs_money:
            self.models.budget.check()

    def _charge(self, usage: Usage) -> None:
        if not self.spec.costs_money:
            return
        # A provider that reports no tokens is charged for a full context, so that the cap still holds.
        worst = self.spec.cost(self.spec.context_tokens, 0, self.spec.max_output_tokens)
        if dollars := (worst if usage.cost_usd is None else usage).cost_usd:
            self.models.budget.charge(self.role, dollars)

    def _count(self, usage: Usage) -> None:
        with self._counting:
            self._usages.append(usage)
