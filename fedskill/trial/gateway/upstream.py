"""One try of one request at the provider.

The answer is read to its end before a CLI sees any of it, so that a broken one can be asked for again.
"""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from fedskill.config.rosters import ModelSpec
from fedskill.errors import FedskillError, Halt
from fedskill.llm import Reply, Transient, classify, limits
from fedskill.llm.faults import error_in, paid_for
from fedskill.llm.messages import safe
from fedskill.protocol.usage import UNCOUNTED
from fedskill.trial.gateway.wires.base import Json, Wire

_PASSED_ON = {"accept", "anthropic-beta", "anthropic-version", "openai-beta", "user-agent", "x-app"}
_DATA = re.compile(r"^(data: *)(?!\[DONE\])(\S[^\r\n]*)", re.MULTILINE)
"""Of a server-sent event, which these protocols keep to one line of JSON."""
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
        spec = self._spec
        response, body = limits.in_time(spec, lambda: self._fetch(request, headers))
        if len(key := self._wire.key(spec) or "") >= _SHORTEST_SECRET:
            body = body.replace(key.encode(), b"[key]")
        sent = request | {"key": key}  # A part of it is masked too.
        status, kind = response.status_code, response.headers.get("content-type", "application/json")
        fault: FedskillError | None
        if status != 200:
            fault = classify(status, body, response.headers, spec.model, sent=sent, host=spec.provider)
        else:
            # Whatever has begun to arrive is billed, though its counts may never come.
            billed = UNCOUNTED if re.search(rb"^(data|\s*\{)", body, re.MULTILINE) else None
            try:
                body, events = self._read(body)
                errors = (
                    error_in(e.get("response", e), spec.model, sent=sent, host=spec.provider) for e in events
                )
                if not (fault := next(filter(None, errors), None)):
                    reply = self._wire.reply(events, spec)
                    if reply is None or (request.get("stream") and not _DATA.search(body.decode())):
                        raise Transient(
                            f"{spec.model}: a reply that was cut short or not streamed", usage=billed
                        )
                    return Answer(status, body, kind, reply)
                if len(events) > 2 or any(e.get("response", e).get("usage") for e in events):
                    fault = paid_for(fault, UNCOUNTED)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise Transient(f"{spec.model}: a reply that cannot be read", usage=billed) from None
        if isinstance(fault, Transient | Halt):
            raise fault
        return Answer(status, body, kind, rejection=fault)

    def _read(self, body: bytes) -> tuple[bytes, list[Json]]:
        """The body with each event made safe, and the events. A CLI may drop one with half a character."""
        events = []

        def mended(data: str) -> str:
            events.append(self._wire.incoming(safe(event := json.loads(data))))
            return data if events[-1] == event else json.dumps(events[-1])

        text = body.decode("utf-8-sig", errors="replace")
        is_whole = text.lstrip().startswith("{")
        return (mended(text) if is_whole else _DATA.sub(lambda m: m[1] + mended(m[2]), text)).encode(), events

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
        except httpx.ReadTimeout:
            raise limits.timed_out(self._spec) from None
        except httpx.HTTPError as error:
            why = f"{self._spec.model}: no usable answer ({type(error).__name__})"
            raise Transient(why, usage=UNCOUNTED if body else None) from None
        return response, bytes(body)
