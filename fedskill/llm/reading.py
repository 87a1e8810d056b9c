"""Reads a provider's reply: how it ended, what it cost, and which part is the answer."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from fedskill.config.rosters import ModelSpec
from fedskill.llm.messages import Call, Reply
from fedskill.protocol.usage import UNCOUNTED, Usage

Json = dict[str, Any]

_FINISHED = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"}
_FINISHED |= {"tool_calls", "tool_call", "tool_use", "function_call"}
_LIMITED = {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
_BLOCKED = re.compile("malformed|filter|refusal|safety|recitation|prohibited|blocklist|error", re.IGNORECASE)
_SIGNED = ("thinking_blocks", "reasoning_details", "reasoning_items", "extra_content")
_THOUGHTS_END = "</think>"


def metered(spec: ModelSpec, **counts: Any) -> Usage:
    """Takes `prompt`, `completion`, `total`, `reasoning`, `cached`, `written` and `written_for_long`.

    Providers differ in which counts include which. Where they do not add up, the dearer reading holds.
    """
    given = {name: count for name, count in counts.items() if count is not None}
    if not all(isinstance(count, int | float) and 0 <= count < 1e12 for count in given.values()):
        return UNCOUNTED
    n = defaultdict(int, {name: int(count) for name, count in given.items()})
    prompt, completion, written = n["prompt"], n["completion"], max(n["written"], n["written_for_long"])
    if n["cached"] + written > prompt:
        prompt += n["cached"] + written
    if n["reasoning"] > completion:
        completion += n["reasoning"]
    if not prompt:  # Some providers, and litellm, fill in zeros where nothing was counted.
        return UNCOUNTED
    rest = max(0, n["total"] - prompt - completion)
    readings = (
        spec.cost(read, n["cached"], wrote, written=written, written_for_long=n["written_for_long"])
        for read, wrote in ((prompt, completion + rest), (prompt + rest, completion))
    )
    return max(readings, key=lambda usage: usage.cost_usd or 0)


def finished(word: object, usage: Usage, **said: Any) -> Reply:
    """A reply that the provider ended with this word. Only an ending that we know is taken for a good one."""
    ending = str(word).lower()
    return Reply(
        **said,
        truncated=ending in _LIMITED,
        spoiled_by=None if ending in _FINISHED | _LIMITED else str(word),
        # Nothing is written in no tokens, so that count is missing.
        usage=UNCOUNTED if usage.completion_tokens == 0 and any(said.values()) else usage,
    )


def chat_usage(counts: Json, spec: ModelSpec) -> Usage:
    read, wrote = (counts.get(f"{side}_tokens_details") or {} for side in ("prompt", "completion"))
    return metered(
        spec,
        prompt=counts.get("prompt_tokens"),
        completion=counts.get("completion_tokens"),
        total=counts.get("total_tokens"),
        reasoning=wrote.get("reasoning_tokens") or counts.get("reasoning_tokens"),
        cached=read.get("cached_tokens")
        or counts.get("cached_tokens")
        or counts.get("prompt_cache_hit_tokens"),
        written=read.get("cache_write_tokens")
        or read.get("cache_creation_tokens")
        or read.get("cache_creation_input_tokens")
        or counts.get("cache_creation_input_tokens"),
        written_for_long=(read.get("cache_creation_token_details") or {}).get("ephemeral_1h_input_tokens"),
    )


def chat(events: list[Json], spec: ModelSpec) -> Reply | None:
    """From the chunks of a chat completion, or a whole one. `None` if it has no ending."""
    choices = [choice for event in events for choice in event.get("choices") or ()]
    deltas = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    if not (finish := [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]):
        return None
    # OpenRouter can say `stop`, and give the ending of the provider behind it apart.
    native = [str(choice.get("native_finish_reason")) for choice in choices]
    finish += [word for word in native if _BLOCKED.search(word) or word.lower() in _LIMITED]
    # Moonshot puts the usage inside the last choice.
    counts = [part["usage"] for part in (*choices, *events) if part.get("usage")]
    flat = [flattened(delta) for delta in deltas]
    return finished(
        "refusal" if any(delta.get("refusal") for delta in flat) else finish[-1],
        chat_usage(counts[-1] if counts else {}, spec),
        text="".join(delta.get("content") or "" for delta in flat),
        reasoning="".join(d.get("reasoning_content") or d.get("reasoning") or "" for d in flat) or None,
        calls=_calls(deltas),
        signed={name: delta[name] for delta in deltas for name in _SIGNED if delta.get(name)},
    )


def flattened(message: Json) -> Json:
    """A chat message whose content is one text, where the provider sent a list of parts."""
    if not isinstance(parts := message.get("content"), list):
        return message
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    thinking = [flattened({"content": part["thinking"]})["content"] for part in parts if part.get("thinking")]
    extra = {
        "reasoning_content": "".join(thinking),
        "refusal": "".join(part.get("refusal") or "" for part in parts),
    }
    text = "".join(part.get("text") or "" for part in parts)
    return message | {"content": text} | {name: value for name, value in extra.items() if value}


def apart(text: str) -> tuple[str, str]:
    """A text's thoughts, and its answer. Many servers put the opening tag into the prompt."""
    start = 0
    for tag in re.finditer(_THOUGHTS_END, text):
        if not _is_quoted(text[start:], tag.start() - start):
            start = tag.end()
    if not start and text.lstrip().startswith("<think>"):
        start = len(text)
    thoughts = text[:start].strip().removeprefix("<think>").removesuffix(_THOUGHTS_END).strip()
    return thoughts, text[start:].lstrip() if start else text


def _is_quoted(text: str, at: int) -> bool:
    """Whether the tag at this place is part of a command or of a JSON object."""
    if text.lstrip().startswith("<think>"):
        return False
    if text.count("```", 0, at) % 2 and text[at - 1] != "\n":
        return True
    with suppress(ValueError, RecursionError):
        if opening := re.search(r'\{\s*"', text[:at]):
            return json.JSONDecoder(strict=False).raw_decode(text, opening.start())[1] > at
    return False


def _calls(deltas: list[Json]) -> tuple[Call, ...]:
    pieces: dict[object, list[Json]] = defaultdict(list)
    for delta in deltas:
        for position, call in enumerate(delta.get("tool_calls") or ()):
            index = call.get("index") if len(deltas) > 1 else None
            pieces[position if index is None else index].append(call | (call.get("function") or {}))
    return tuple(
        Call(
            id=next((piece["id"] for piece in call if piece.get("id")), ""),
            name=next((piece["name"] for piece in call if piece.get("name")), ""),
            arguments="".join(_text(piece.get("arguments") or "") for piece in call) or "{}",
            signed={name: piece[name] for piece in call for name in _SIGNED if piece.get(name)},
        )
        for call in pieces.values()
    )


def _text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
