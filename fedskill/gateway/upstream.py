"""One try of one request at the provider.

The answer is read to its end before a CLI sees any of it, so that a broken one can be asked for again.
"""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from fedskill.errors import ContextOverflow, FedskillError, Halt
from fedskill.gateway.wires.base import Json, Wire
from fedskill.llm import Reply, Transient, classify
from fedskill.values.roster import ModelSpec
from fedskill.values.usage import UNCOUNTED

_PASSED_ON = {"accept", "anthropic-beta", "anthropic-version", "openai-beta", "user-agent", "x-app"}
_SHORTEST_SECRET = 8
"""A shorter key, such as `none`, is a placeholder, and striking it out would only damage the text."""


@dataclass(frozen=True)
class Answer:
    """What the CLI is sent. It has a `reply`, or a `rejection` that another try would not mend."""

    status: int
    body: bytes
    content_type: str = "application/json"
    reply: Reply | None = None
    rejection: FedskillError | None = None

    @classmethod
    def refusal(cls, status: int, why: str) -> "Answer":
        error = {"type": "invalid_request_error", "message": f"fedskill gateway: {why}"}
        return cls(status, json.dumps({"type": "error", "error": error}).encode())


class Upstream:
    def __init__(self, wire: Wire, spec: ModelSpec) -> None:
        self._wire, self._spec, self._url = wire, spec, wire.url(spec)
        self._client = httpx.Client(timeout=spec.timeout, headers=wire.credentials(spec))

    def close(self) -> None:
        self._client.close()

    def send(self, request: Json, headers: Mapping[str, str]) -> Answer:
        """Raises `Transient` or `Halt`."""
        response, body = self._fetch(request, headers)
        if len(key := self._wire.key(self._spec) or "") >= _SHORTEST_SECRET:
            body = body.replace(key.encode(), b"[key]")
        status, kind = response.status_code, response.headers.get("content-type", "application/json")
        if status != 200:
            fault = classify(status, body, response.headers, self._spec.model)
            if isinstance(fault, Transient | Halt):
                raise fault
            return Answer(status, body, kind, rejection=fault)
        try:
            events = _events(body) if request.get("stream") else [json.loads(body)]
            if overflow := self._overflow(events):
                return Answer(status, body, kind, rejection=overflow)
            reply = self._wire.reply(events, self._spec)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Transient(f"{self._spec.model}: a reply that cannot be read") from None
        if reply is None:
            raise Transient(f"{self._spec.model}: a reply that was cut short")
        return Answer(status, body, kind, reply)

    def _fetch(self, request: Json, headers: Mapping[str, str]) -> tuple[httpx.Response, bytes]:
        passed = {name: value for name, value in headers.items() if name.lower() in _PASSED_ON}
        passed["content-type"] = "application/json"
        content = json.dumps(self._wire.outgoing(request, self._spec))
        deadline, body = time.monotonic() + self._spec.timeout, bytearray()
        try:
            with self._client.stream("POST", self._url, content=content, headers=passed) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.HTTPError as error:
            # The provider may finish, and bill, a call that we have stopped waiting for.
            billed = UNCOUNTED if isinstance(error, httpx.ReadTimeout) else None
            why = f"{self._spec.model}: no usable answer ({type(error).__name__})"
            raise Transient(why, usage=billed) from None
        return response, bytes(body)

    def _overflow(self, events: list[Json]) -> ContextOverflow | None:
        """A stream that began well can still end in an error. Any but an overflow is raised."""
        for event in events:
            event = event.get("response", event)
            if event.get("error") or event.get("type") == "error":
                fault = classify(400, json.dumps(event), {}, self._spec.model)
                if isinstance(fault, ContextOverflow):
                    return fault
                raise fault if isinstance(fault, Halt) else Transient(f"{self._spec.model}: a failed reply")
        return None


def _events(stream: bytes) -> list[Json]:
    """The data of server-sent events, which these protocols keep to one line of JSON each."""
    lines = re.findall(rb"^data: *(\S[^\r\n]*)", stream, re.MULTILINE)
    return [json.loads(line) for line in lines if line.strip() != b"[DONE]"]
