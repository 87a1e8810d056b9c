"""OpenAI's Responses."""

import json
from collections.abc import Iterator

from fedskill.config.rosters import ModelSpec
from fedskill.llm import Call, Reply, reading
from fedskill.protocol.usage import Usage
from fedskill.trial.gateway.wires.base import Input, Json, Wire, texts

_ENDS = ("response.completed", "response.incomplete")


class Responses(Wire):
    path = "/responses"
    limits = ("max_output_tokens",)

    def inputs(self, request: Json) -> Iterator[Input]:
        yield from (Input("system", text) for text in texts(request.get("instructions")))
        items = request["input"]
        for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
            if "output" in item:
                yield Input("tool", "\n".join(texts(item["output"])), item["call_id"])
            elif "call_id" in item or item.get("role") == "assistant":
                yield Input("assistant", "")
            elif "role" in item:
                role = "user" if item["role"] == "user" else "system"
                yield from (Input(role, text) for text in texts(item.get("content")))

    def reply(self, events: list[Json], spec: ModelSpec) -> Reply | None:
        whole = [e.get("response", e) for e in events if e.get("type") in _ENDS or "output" in e]
        if not whole:
            return None
        streamed = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
        items = streamed or whole[-1].get("output") or ()
        said = [text for item in items if item["type"] == "message" for text in texts(item["content"])]
        thoughts = [
            text
            for item in items
            if item["type"] == "reasoning"
            for text in texts(item.get("content") or item.get("summary"))
        ]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        refused = any(isinstance(part, dict) and part.get("type") == "refusal" for part in parts)
        return reading.finished(
            "refusal" if refused else _ending(whole[-1], any(e.get("type") == _ENDS[1] for e in events)),
            _usage(whole[-1].get("usage") or {}, spec),
            text="\n".join(said),
            reasoning="\n".join(thoughts) or None,
            calls=tuple(_call(item) for item in items if item.get("call_id")),
        )


def _ending(response: Json, incomplete: bool) -> object:
    if incomplete or response.get("status") == "incomplete":
        return (response.get("incomplete_details") or {}).get("reason") or "incomplete"
    return response.get("status") or "completed"


def _call(item: Json) -> Call:
    """A custom tool, such as `apply_patch`, takes free text."""
    arguments = item.get("arguments", {"input": item.get("input")})
    return Call(
        id=item["call_id"],
        name=item.get("name", item["type"]),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


def _usage(counts: Json, spec: ModelSpec) -> Usage:
    read, wrote = (counts.get(f"{side}_tokens_details") or {} for side in ("input", "output"))
    return reading.metered(
        spec,
        prompt=counts.get("input_tokens"),
        completion=counts.get("output_tokens"),
        total=counts.get("total_tokens"),
        reasoning=wrote.get("reasoning_tokens"),
        cached=read.get("cached_tokens"),
        written=read.get("cache_write_tokens"),
    )
