"""A request to a model, and its reply."""

from typing import Any

from fedskill.values.base import Frozen
from fedskill.values.usage import Usage

Message = dict[str, Any]
"""In OpenAI's chat format, which litellm translates for each provider."""


class Request(Frozen):
    messages: list[Message]
    seed: int
    tools: list[dict[str, Any]] | None = None
    json_schema: dict[str, Any] | None = None
    temperature: float | None = None


class Call(Frozen):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


class Reply(Frozen):
    text: str
    calls: tuple[Call, ...] = ()
    reasoning: str | None = None
    truncated: bool = False
    usage: Usage = Usage()
    waited: float = 0
    """Seconds spent in queues, failed tries and back-off. For a stored reply, minus those that it saved."""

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
                }
                for call in self.calls
            ]
            if self.reasoning:  # Thinking models want it back beside their tool calls.
                message["reasoning_content"] = self.reasoning
        return message
