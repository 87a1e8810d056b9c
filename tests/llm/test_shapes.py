"""The shapes of request and reply in which providers differ: schemas, empty turns, thoughts and parts."""

import json

import pytest

from fedskill.common.base import Frozen
from fedskill.llm import ask, reading
from tests.clis.test_gateway import HELLO, events, gateway
from tests.llm.routes import TOOLS, anthropic, each_route
from tests.llm.test_faults import error
from tests.provider import Raw, in_turn, provider, says


class Count(Frozen):
    name: str


def test_a_schema_that_the_provider_rejects_is_left_out_from_then_on(tmp_path):
    def deepseek(request):
        refusal = error(400, message="This response_format type is unavailable now")
        return refusal if "response_format" in request else says({"name": "a"})

    with provider(deepseek) as server:
        model = server.model(tmp_path, model="deepseek/deepseek-chat")
        for text in ("One", "Two"):
            assert (
                ask(model, "Name it.", lambda _, text=text: text, Count, lambda found: found.name).value
                == "a"
            )
    assert ["response_format" in request for request in server.requests] == [True, False, False]


@each_route
@pytest.mark.parametrize(
    "turn",
    [
        {"content": ""},
        {"content": None, "reasoning_content": ""},
        {"content": [{"type": "text", "text": " "}]},
        {"content": "", "tool_calls": [{"id": "1", "function": {"name": "run", "arguments": '{"a": '}}]},
    ],
)
def test_a_turn_that_providers_reject_is_mended(tmp_path, route, turn, monkeypatch):
    def moonshot(request):
        said = request["messages"][1]
        try:
            whole = said.get("content") == "(nothing)" or json.loads(
                said["tool_calls"][0]["function"]["arguments"]
            )
        except (KeyError, ValueError):
            return error(400, message="the message at position 1 with role 'assistant' must not be empty")
        return Raw(body=says(whole))

    monkeypatch.setattr("tests.llm.routes.in_turn", lambda _: moonshot)
    assert route(tmp_path, Raw(), [*HELLO, {"role": "assistant", **turn}, *HELLO])[:2] == (None, 1)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('Try {"name": "draft"}.\n</think>\n\n{"name": "a"}', '{"name": "a"}'),
        ('{"name": "draft"} No.</think>{"name": "a"}', '{"name": "a"}'),
        ("```bash\nls\n</think>\nDONE", "DONE"),
        ('<think>Hm.</think>{"name": "cut at </think>"}', '{"name": "cut at </think>"}'),
        ('{"name": "cut at </think>"}', None),
        ("```bash\nsed 's,</think>,,' log\n```", None),
        ("<think>Perhaps\n```bash\nls\n```", ""),
    ],
)
def test_thoughts_are_not_the_answer_and_a_quoted_tag_is_no_thought(text, answer):
    assert reading.apart(text)[1] == (text if answer is None else answer)


def test_thinking_blocks_go_back_with_the_tools_results_also_after_a_resume(tmp_path):
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "ZGF0YQ"},
    ]
    call = {"type": "tool_use", "id": "toolu_1", "name": "run", "input": {}}
    with provider(in_turn(anthropic(*blocks, call, stop="tool_use"))) as server:
        spec = {"model": "anthropic/claude-sonnet-5", "extra_body": {"thinking": {"type": "adaptive"}}}
        server.model(tmp_path, **spec).complete(HELLO, tools=TOOLS)
        resumed = server.model(tmp_path, **spec)
        turn = resumed.complete(HELLO, tools=TOOLS).as_message()
        resumed.complete(
            [*HELLO, turn, {"role": "tool", "tool_call_id": "toolu_1", "content": "42"}], tools=TOOLS
        )
    assert server.requests[1]["messages"][1]["content"][:2] == blocks


PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
    {"type": "text", "text": "Hi"},
    {"type": "text", "text": "."},
]


@pytest.mark.parametrize("model", ["openai/m", "hosted_vllm/m"])
def test_content_may_be_a_list_of_parts(tmp_path, model):
    answer = says()
    answer["choices"][0]["message"]["content"] = PARTS
    with provider(in_turn(answer)) as server:
        reply = server.model(tmp_path, model=model).complete(HELLO)
    assert (reply.text, reply.reasoning, reply.usage.prompt_tokens, len(server.requests)) == (
        "Hi.",
        "Hm.",
        100,
        1,
    )


def test_a_cli_gets_a_list_of_parts_as_text(tmp_path):
    with gateway(
        tmp_path, in_turn(events({"choices": [{"delta": {"content": PARTS}, "finish_reason": "stop"}]}))
    ) as g:
        told = json.loads(g.ask().text.removeprefix("data: "))
    assert told["choices"][0]["delta"] == {"content": "Hi.", "reasoning_content": "Hm."}
