"""The two ways by which a reply reaches us, and replies in each maker's own protocol."""

import pytest

from fedskill.errors import ContextOverflow, Halt, Outage
from tests.clis.test_gateway import WORKING, gateway
from tests.provider import Raw, in_turn, provider

TOOLS = [{"type": "function", "function": {"name": "run", "parameters": {"type": "object"}}}]


def direct(folder, answer, messages=WORKING, **spec):
    """What went wrong, if anything, how many requests it took, and the model."""
    with provider(in_turn(answer)) as server:
        model = server.model(folder, api_key_env="LOOPBACK_KEY", **{"retries": 4, **spec})
        try:
            model.complete(messages)
        except (Outage, Halt, ContextOverflow) as fault:
            return fault, len(server.requests), model
    return None, len(server.requests), model


def relayed(folder, answer, messages=WORKING, **spec):
    answer = answer if isinstance(answer, Raw) else Raw(body=answer)
    with gateway(folder, in_turn(answer), **{"retries": 4, **spec}) as g:
        g.ask(messages=messages, stream=False)
    return g.relay.fault or g.relay.rejection, len(g.server.requests), g.model


each_route = pytest.mark.parametrize("route", [direct, relayed])


def anthropic(*content, stop="end_turn", **usage):
    counts = {"input_tokens": 100, "output_tokens": 10, **usage}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    return Raw(body=head | {"content": list(content), "stop_reason": stop, "usage": counts})


def gemini(finish):
    candidate = {"content": {"role": "model", "parts": [{"text": "Half"}]}, "finishReason": finish}
    counts = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return Raw(body={"candidates": [candidate], "usageMetadata": counts})


def ollama(reason):
    said = {"message": {"role": "assistant", "content": "Half"}, "done": True, "done_reason": reason}
    return Raw(body={"model": "m", "prompt_eval_count": 100, "eval_count": 10, **said})
