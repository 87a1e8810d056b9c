"""OpenAI's Chat Completions."""

from collections import defaultdict
from collections.abc import Iterator

from fedskill.gateway.wires.base import Input, Json, Wire, texts
from fedskill.llm import Call, Reply
from fedskill.values.roster import ModelSpec
from fedskill.values.usage import UNCOUNTED, Usage


class Chat(Wire):
    path = "/chat/completions"
    limits = ("max_tokens", "max_completion_tokens")

    def outgoing(self, request: Json, spec: ModelSpec) -> Json:
        counted = {"stream_options": {"include_usage": True}} if request.get("stream") else {}
        return super().outgoing(request, spec) | counted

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
        choices = [choice for event in events for choice in event.get("choices") or ()]
        finish = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
        if not finish or finish[-1] in ("error", "network_error"):
            return None
        deltas = [choice.get("delta") or choice.get("message") or {} for choice in choices]
        # Moonshot puts the usage inside the last choice.
        counts = [part["usage"] for part in (*choices, *events) if part.get("usage")]
        return Reply(
            text="".join(text for delta in deltas for text in texts(delta.get("content"))),
            reasoning="".join(d.get("reasoning_content") or d.get("reasoning") or "" for d in deltas) or None,
            calls=_calls(deltas),
            truncated=finish[-1] == "length",
            usage=_usage(counts[-1] if counts else {}, spec),
        )


def _calls(deltas: list[Json]) -> tuple[Call, ...]:
    pieces: dict[int, list[Json]] = defaultdict(list)
    for delta in deltas:
        for position, call in enumerate(delta.get("tool_calls") or ()):
            pieces[call.get("index", position)].append({"id": call.get("id"), **(call.get("function") or {})})
    return tuple(
        Call(
            id=next((piece["id"] for piece in call if piece["id"]), ""),
            name=next((piece["name"] for piece in call if piece.get("name")), ""),
            arguments="".join(piece.get("arguments") or "" for piece in call) or "{}",
        )
        for call in pieces.values()
    )


def _usage(counts: Json, spec: ModelSpec) -> Usage:
    if not counts.get("prompt_tokens"):
        return UNCOUNTED
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or counts.get("cached_tokens")
    return spec.cost(counts["prompt_tokens"], cached or 0, counts.get("completion_tokens") or 0)
