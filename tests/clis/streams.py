"""A provider on loopback that streams in the three protocols of the agent CLIs."""

import itertools
import json
from contextlib import contextmanager
from dataclasses import dataclass

from tests.provider import Raw, provider, simulate

PROMPT, CACHED, COMPLETION = 1000, 400, 50
AT_LIMIT = {"chat": "length", "messages": "max_tokens", "responses": "max_output_tokens"}
_numbers = itertools.count()


@dataclass
class Turn:
    """What the model says, and the tools that it calls, each as (name, arguments)."""

    text: str = ""
    calls: tuple = ()
    thought: str = ""
    ending: str | None = None
    """The provider's word for it, if it is not the usual one."""


def protocol_of(request):
    return "responses" if "input" in request else "messages" if "system" in request else "chat"


@contextmanager
def streaming(answer):
    """`answer` gives a `Turn` or a `Raw`. What is not streamed, such as a patch, is simulated."""

    def respond(request):
        if not request.get("stream"):
            return simulate(request)
        turn = answer(request)
        return turn if isinstance(turn, Raw) else stream(protocol_of(request), turn)

    with provider(respond) as server:
        yield server


def stream(protocol, turn, **options):
    calls = [(f"call_{next(_numbers)}", name, json.dumps(arguments)) for name, arguments in turn.calls]
    events = {"chat": _chat, "messages": _messages, "responses": _responses}[protocol](turn, calls)
    body = "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
    body += "data: [DONE]\n\n" if protocol == "chat" else ""
    return Raw(body=body, headers={"Content-Type": "text/event-stream"}, **options)


def _chat(turn, calls):
    head = {"id": f"chat_{next(_numbers)}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    deltas = [{"role": "assistant"}, {"reasoning_content": turn.thought}, {"content": turn.text}]
    for index, (id, name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": arguments}
        deltas.append({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]})
    for delta in deltas:
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {
        "choices": [
            {"index": 0, "delta": {}, "finish_reason": turn.ending or ("tool_calls" if calls else "stop")}
        ]
    }
    usage = {"prompt_tokens": PROMPT, "completion_tokens": COMPLETION, "total_tokens": PROMPT + COMPLETION}
    yield head | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}}


def _messages(turn, calls):
    usage = {
        "input_tokens": PROMPT - CACHED - 100,
        "cache_creation_input_tokens": 100,
        "cache_read_input_tokens": CACHED,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "m"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [
        ({"type": kind, kind: ""}, {"type": f"{kind}_delta", kind: text})
        for kind, text in (("thinking", turn.thought), ("text", turn.text))
        if text
    ]
    for id, name, arguments in calls:
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": arguments}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": turn.ending or ("tool_use" if calls else "end_turn")}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": COMPLETION}}
    yield {"type": "message_stop"}


def _responses(turn, calls):
    items = []
    if turn.thought:
        items.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": turn.thought}]})
    if turn.text:
        content = [{"type": "output_text", "text": turn.text}]
        items.append({"type": "message", "role": "assistant", "content": content})
    items += [{"type": "function_call", "call_id": i, "name": n, "arguments": a} for i, n, a in calls]
    items = [item | {"id": f"item_{next(_numbers)}"} for item in items]
    response = {"id": f"resp_{next(_numbers)}"}
    yield {"type": "response.created", "response": response}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": PROMPT, "output_tokens": COMPLETION, "total_tokens": PROMPT + COMPLETION}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    status = "incomplete" if turn.ending else "completed"
    response |= {"status": status, "incomplete_details": turn.ending and {"reason": turn.ending}}
    yield {"type": f"response.{status}", "response": response | {"output": items, "usage": usage}}
