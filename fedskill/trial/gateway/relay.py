"""One attempt's calls to its model: each retried, metered and within the budget, like any other call."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

from fedskill.common.base import digest
from fedskill.errors import ContextOverflow, Outage
from fedskill.llm import Model, Reply, limits
from fedskill.llm.faults import refuse_silence, refuse_spoiled
from fedskill.llm.messages import safe
from fedskill.protocol.usage import Usage
from fedskill.trial.gateway.clock import Clock
from fedskill.trial.gateway.upstream import Answer, Upstream
from fedskill.trial.gateway.wires.base import Input, Json, Wire

MAX_CALLS = 500
"""In one attempt. The time limit would not end a CLI that does little but wait for its model."""
MAX_REPEATS = 12
MAX_REJECTIONS = 6
"""In a row. A CLI gets a few, since it may mend its request, as by summarising a long conversation."""

_LOCAL_TOOLS = {None, "function", "custom", "namespace", "tool_search"}
_PROVIDER_SIDE = {"mcp_servers", "web_search_options", "enable_search", "background"}


class Listener(Protocol):
    def asked(self, inputs: list[Input]) -> None: ...

    def answered(self, reply: Reply) -> None: ...


class Relay:
    def __init__(self, wire: Wire, model: Model, seconds: float, listener: Listener) -> None:
        self.wire, self.clock = wire, Clock(seconds)
        self.requests = 0
        self._model, self._listener, self._upstream = model, listener, Upstream(wire, model.spec)
        self._fault: Exception | None = None
        self._closed = False
        self._rejections = 0
        self._has_acted = False
        self._setbacks: dict[bool, Exception | None] = {}
        """Of the latest request with tools, and the latest without: CLIs ask for summaries on the side."""
        self._repeats: Counter[str] = Counter()
        self._silences: Counter[str] = Counter()

    @property
    def fault(self) -> Exception | None:
        """Once there is one, nothing more is forwarded, and the agent must be ended."""
        return self._fault or self._model.models.halted

    @property
    def rejection(self) -> Exception | None:
        """Why the agent's latest request got no whole reply, if it did not."""
        return self._setbacks.get(True) or self._setbacks.get(False)

    @property
    def exhausted(self) -> bool:
        return self.requests >= MAX_CALLS

    def answer(self, body: bytes, headers: Mapping[str, str]) -> Answer:
        try:
            request = safe(json.loads(body))
            inputs = list(self.wire.inputs(request))
            if _asks_for_more(request):
                return Answer.refusal(400, "only one reply at a time, and only tools that run in the sandbox")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Answer.refusal(400, f"this is not a request to {self.wire.path}")
        with self.clock.call() as in_time:
            try:
                if not (self.fault or self._closed):
                    self._listener.asked(inputs)
                    if in_time and not self.exhausted:
                        return self._forward(request, headers, inputs)
            except _Closed:
                pass
            except Exception as error:  # noqa: BLE001 - The agent's own thread raises it.
                self._fault = self._fault or error
        return Answer.refusal(400, "this attempt has ended")

    def close(self, *, wait: bool) -> None:
        """With `wait`, a call in flight is still counted. It is not tried again."""
        self._closed = True
        if wait:
            self.clock.wait_for_calls()
        self._upstream.close()

    def _forward(self, request: Json, headers: Mapping[str, str], inputs: list[Input]) -> Answer:
        name, same = self._model.spec.model, digest(request)
        self.requests += 1
        self._repeats[same] += 1
        if self._repeats[same] > MAX_REPEATS:
            raise Outage(f"{name}: the agent did not accept {MAX_REPEATS} answers to the same request")

        def step() -> tuple[Answer, Usage]:
            if self._closed or self._fault:
                raise _Closed
            answer = self._upstream.send(request, headers)
            reply = answer.reply
            if reply:
                refuse_spoiled(reply, request, name)
            if reply and reply.is_empty:
                self._silences[same] += 1
                working = any(item.role == "assistant" for item in inputs)
                refuse_silence(reply, self._silences[same], working, name)
            return answer, reply.usage if reply else Usage()

        answer, _ = self._model.guarded(step)
        self._note(answer, request, inputs)
        if answer.reply:
            self._listener.answered(answer.reply)
        return answer

    def _note(self, answer: Answer, request: Json, inputs: list[Input]) -> None:
        """Keeps what would make the attempt's ending not the agent's own, should it end here."""
        spec, reply, has_tools = self._model.spec, answer.reply, bool(request.get("tools"))
        self._has_acted |= any(item.role == "assistant" for item in inputs)
        setback: Exception | None = answer.rejection
        if reply:
            try:
                limits.refuse_cut_prompt(spec, (i.text for i in inputs), request.get("tools"), reply.usage)
            except ContextOverflow as overflow:
                raise overflow if self._has_acted else limits.no_room(spec) from None
            if reply.truncated and (has_tools or True not in self._setbacks):
                setback = None if limits.is_endless(reply, spec) else limits.cut_replies(spec)
        elif isinstance(setback, ContextOverflow) and not self._has_acted:
            setback = limits.no_room(spec)
        self._setbacks |= {False: None, has_tools: setback}
        self._rejections = self._rejections + 1 if answer.rejection else 0
        if setback and self._rejections >= MAX_REJECTIONS:
            raise setback


class _Closed(Exception):
    pass


def _asks_for_more(request: Json) -> bool:
    """A tool that the provider runs, such as web search, would be a way out, and is not metered."""
    kinds = {tool.get("type") for tool in request.get("tools") or ()}
    provider_side = any(request.get(name) not in (None, False) for name in _PROVIDER_SIDE)
    return provider_side or not kinds <= _LOCAL_TOOLS or request.get("n") not in (None, 1)
