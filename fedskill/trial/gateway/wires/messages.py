"""Anthropic's Messages."""

import json
from collections.abc import Iterator

from fedskill.config.rosters import ModelSpec
from fedskill.llm import Call, Reply, reading
from fedskill.llm.messages import sendable
from fedskill.protocol.usage import Usage
from fedskill.trial.gateway.wires.base import Input, Json, Wire, texts


class Messages(Wire):
    path = "/v1/messages"
    limits = ("max_tokens",)
    base_field = "anthropic_base"
    maker = ("anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY")

    def credentials(self, spec: ModelSpec) -> dict[str, str]:
        # Providers of this protocol differ in which of the two they read.
        return super().credentials(spec) | {"x-api-key": self.key(spec) or "none"}

    def outgoing(self, request: Json, spec: ModelSpec) -> Json:
        return super().outgoing(request, spec) | {"messages": [*map(sendable, request["messages"])]}

    def inputs(self, request: Json) -> Iterator[Input]:
        yield from (Input("system", text) for text in texts(request.get("system")))
        for message in request["messages"]:
            role, content = message["role"], message["content"]
            if role == "assistant":
                yield Input(role, "")
                continue
            for block in content if isinstance(content, list) else ():
                if block["type"] == "tool_result":
                    yield Input("tool", "\n".join(texts(block.get("content"))), block["tool_use_id"])
            yield from (Input(role, text) for text in texts(content))

    def reply(self, events: list[Json], spec: ModelSpec) -> Reply | None:
        blocks: dict[int, Json] = {}
        counts: Json = {}
        stop = None
        for event in events:
            message, delta = event.get("message", event), event.get("delta") or {}
            blocks |= enumerate(message.get("content") or ())
            # Later counts replace earlier ones, but some providers fill those that they omit with zero.
            counts |= {name: count for name, count in (message.get("usage") or {}).items() if count}
            stop = delta.get("stop_reason") or message.get("stop_reason") or stop
            if event.get("type") == "content_block_start":
                blocks[event["index"]] = event["content_block"]
            elif event.get("type") == "content_block_delta":
                block = blocks[event["index"]]
                for name in delta.keys() & {"text", "thinking", "partial_json"}:
                    block[name] = (block.get(name) or "") + (delta[name] or "")
        if stop is None:
            return None
        return reading.finished(
            stop,
            _usage(counts, spec),
            text="\n".join(texts(list(blocks.values()))),
            reasoning="\n".join(b["thinking"] for b in blocks.values() if b.get("thinking")) or None,
            calls=tuple(
                Call(
                    id=b["id"], name=b["name"], arguments=b.get("partial_json") or json.dumps(b.get("input"))
                )
                for b in blocks.values()
                if b["type"] == "tool_use"
            ),
        )


def _usage(counts: Json, spec: ModelSpec) -> Usage:
    """Here `input_tokens` leaves out what was read from the cache or written to it."""
    cached, written = (counts.get(f"cache_{how}_input_tokens", 0) for how in ("read", "creation"))
    return reading.metered(
        spec,
        prompt=counts.get("input_tokens", 0) + cached + written,
        completion=counts.get("output_tokens"),
        total=counts.get("total_tokens"),
        reasoning=counts.get("output_tokens_details", {}).get("thinking_tokens"),
        cached=cached,
        written=written,
        written_for_long=counts.get("cache_creation", {}).get("ephemeral_1h_input_tokens"),
    )
