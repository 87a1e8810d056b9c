"""OpenAI's Chat Completions."""

from collections.abc import Iterator

from fedskill.config.rosters import ModelSpec
from fedskill.llm import Reply, reading
from fedskill.llm.messages import sendable
from fedskill.trial.gateway.wires.base import Input, Json, Wire, texts


class Chat(Wire):
    path = "/chat/completions"
    limits = ("max_tokens", "max_completion_tokens")

    def outgoing(self, request: Json, spec: ModelSpec) -> Json:
        counted = {"stream_options": {"include_usage": True}} if request.get("stream") else {}
        messages = {"messages": [*map(sendable, request["messages"])]} if "messages" in request else {}
        return super().outgoing(request, spec) | counted | messages

    def incoming(self, event: Json) -> Json:
        choices = [
            choice
            | {name: reading.flattened(choice[name]) for name in ("delta", "message") if choice.get(name)}
            for choice in event.get("choices") or ()
        ]
        return event | {"choices": choices} if choices else event

    def inputs(self, request: Json) -> Iterator[Input]:
        for message in request["messages"]:
            role, parts = message["role"], texts(message.get("content"))
            if role == "assistant":
                yield Input(role, "")
            elif role == "tool":
                yield Input(role, "\n".join(parts), message["tool_call_id"])
            else:
                yield from (Input(role, text) for text in parts)

    def reply(self, events: list[Json], spec: ModelSpec) -> Reply | None:
        return reading.chat(events, spec)
