"""A request to a model, and its reply."""

import json
import re
from typing import Any

from pydantic import model_validator

from fedskill.common.base import Frozen
from fedskill.protocol.usage import Usage

Message = dict[str, Any]
"""In OpenAI's chat format, which litellm translates for each provider."""

_UNSAFE = re.compile("[\0\ud800-\udfff]")
_DEEPEST = 64


def safe(value: Any) -> Any:
    """Decoded JSON in which U+FFFD stands for each NUL and half character. Those cannot be stored or run."""
    if isinstance(value, str) and _UNSAFE.search(value):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {safe(name): safe(part) for name, part in value.items()}
    return [safe(part) for part in value] if isinstance(value, list) else value


def arguments_of(text: str) -> dict[str, Any]:
    """A tool call's arguments. Unless they are an object that can be stored, its text under `unparsed`."""
    try:
        found = json.loads(text, strict=False)
        if isinstance(found, dict) and _depth(found) < _DEEPEST and safe(found) == found:
            json.dumps(found, allow_nan=False)
            return found
    except (ValueError, RecursionError):
        pass
    return {"unparsed": text}


def sendable(message: Message) -> Message:
    """Providers reject a turn of the model's own that is empty, or whose arguments are not JSON."""
    if message.get("role") != "assistant":
        return message
    if calls := message.get("tool_calls"):
        return message | {"tool_calls": [_sendable_call(call) for call in calls]}
    content = message.get("content")
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if any(
        part.get("type") not in ("text", "thinking") or (part.get("text") or "").strip() for part in parts
    ):
        return message
    return message | {"content": "(nothing)"}


def _sendable_call(call: dict[str, Any]) -> dict[str, Any]:
    if "function" not in call:
        return call
    text = call["function"].get("arguments") or ""
    try:
        if isinstance(json.loads(text), dict) and "unparsed" not in arguments_of(text):
            return call
    except (ValueError, RecursionError):
        pass
    return call | {"function": call["function"] | {"arguments": json.dumps(arguments_of(text))}}


def _depth(value: Any) -> int:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, parts), default=0)


class Request(Frozen):
    messages: list[Message]
    seed: int
    tools: list[dict[str, Any]] | None = None
    json_schema: dict[str, Any] | None = None
    temperature: float | None = None


class _FromModel(Frozen):
    @model_validator(mode="before")
    @classmethod
    def _made_safe(cls, fields: Any) -> Any:
        return safe(fields)


class Call(_FromModel):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    signed: dict[str, Any] = {}
    """As in `Reply`."""


class Reply(_FromModel):
    text: str
    calls: tuple[Call, ...] = ()
    reasoning: str | None = None
    signed: dict[str, Any] = {}
    """Fields that the provider wants back unchanged beside the tool calls, such as thinking blocks."""
    truncated: bool = False
    spoiled_by: str | None = None
    """The provider's word for an ending that is neither the model's own nor the output limit."""
    usage: Usage = Usage()
    waited: float = 0
    """Seconds spent waiting for it, queues and failed tries included."""

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.calls or self.truncated)

    def as_message(self) -> Message:
        message: Message = {"role": "assistant", "content": self.text}
        if self.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                    **call.signed,
                }
                for call in self.calls
            ]
            message |= self.signed
            if self.reasoning:  # Thinking models want it back beside their tool calls.
                message["reasoning_content"] = self.reasoning
        return message
