"""Each provider's own replies, as the built-in agent and the gateway take them."""

import json
import threading
from random import Random

import pytest

from fedskill.common.base import Frozen
from fedskill.errors import ContextOverflow, Halt, Outage
from fedskill.llm import ask, classify, reading
from fedskill.trial.gateway import relay as relaying
from tests.clis.driving import KEY
from tests.clis.streams import AT_LIMIT, Turn, stream
from tests.clis.test_gateway import GOOD, HELLO, WORKING, each_protocol, events, gateway
from tests.llm.test_faults import error
from tests.provider import Raw, in_turn, provider, says

PRIVATE = "Pay Marta Long-Okafor (mokafor@corp.example, SSN 536-90-4399, José 김민준) $48,210.55 in May"
TOOLS = [{"type": "function", "function": {"name": "run", "parameters": {"type": "object"}}}]
QUOTA = "You exceeded your current quota, please check your plan and billing details."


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


def natively(ending):
    answer = says("Half")
    answer["choices"][0]["native_finish_reason"] = ending
    return answer


def ollama(reason):
    said = {"message": {"role": "assistant", "content": "Half"}, "done": True, "done_reason": reason}
    return Raw(body={"model": "m", "prompt_eval_count": 100, "eval_count": 10, **said})


@each_route
@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        (says("Half", "content_filter"), "`content_filter`", 3),
        (says("Half", "sensitive"), "`sensitive`", 3),
        (says("Half", "network_error"), "`network_error`", 5),
        (says("Half", "insufficient_system_resource"), "`insufficient_system_resource`", 5),
        (says("Half", "never_seen_before"), "`never_seen_before`", 3),
        (says("Sorry", refusal="I cannot help with that."), "`refusal`", 3),
        (says("Half", None), "a reply", 5),
        (natively("MALFORMED_FUNCTION_CALL"), "`MALFORMED_FUNCTION_CALL`", 3),
        (says("Half", "error") | {"error": {"code": 502}}, "502", 5),
        (Raw(body={"error": {"code": "data_inspection_failed"}, "usage": says()["usage"]}), "moderation", 3),
        (Raw(body=json.dumps(says("Half"))[:-9]), "tries", 5),
    ],
)
def test_a_spoiled_reply_is_paid_for_and_not_used(tmp_path, route, answer, cause, tries):
    fault, requests, model = route(tmp_path, answer, price={"input": 1000, "output": 10_000})
    assert (type(fault), requests) == (Outage, tries)
    assert cause in str(fault)
    assert model.models.budget.spent()["agent"] >= 0.199 * tries


@pytest.mark.parametrize(
    ("model", "reply", "good", "bad"),
    [
        (
            "anthropic/claude-sonnet-5",
            lambda end: anthropic({"type": "text", "text": "Half"}, stop=end),
            "end_turn",
            ["refusal", "novel"],
        ),
        ("gemini/gemini-2.5-pro", gemini, "STOP", ["MALFORMED_FUNCTION_CALL", "SAFETY", "NOVEL"]),
        ("ollama_chat/llama3", ollama, "stop", ["unload"]),
        ("deepseek/deepseek-chat", lambda end: says("Half", end), "stop", ["insufficient_system_resource"]),
    ],
)
def test_an_ending_is_read_in_each_makers_own_protocol(tmp_path, model, reply, good, bad):
    def ended(word):
        with provider(lambda request: reply(word)) as server:
            return server.model(tmp_path / word, model=model, retries=0).complete(HELLO)

    assert ended(good).text == "Half"
    for word in bad:
        with pytest.raises(Outage, match=f"`{word}`"):
            ended(word)


@each_protocol
@pytest.mark.parametrize("ending", ["content_filter", "refusal", "never_seen_before"])
def test_a_spoiled_stream_never_reaches_the_cli(tmp_path, protocol, ending):
    with gateway(tmp_path, in_turn(stream(protocol, Turn("Half", ending=ending))), protocol) as g:
        assert "Half" not in g.ask().text
    assert (type(g.relay.fault), ending in str(g.relay.fault)) == (Outage, True)


@each_protocol
def test_a_cli_that_ends_on_a_cut_reply_is_not_scored(tmp_path, protocol):
    cut, good = stream(protocol, Turn("Half", ending=AT_LIMIT[protocol])), stream(protocol, GOOD)
    with gateway(tmp_path, in_turn(cut, good, good, cut), protocol) as g:
        seen = []
        for tools in (TOOLS, None, TOOLS, None):  # A title or a summary is asked for without tools.
            assert g.ask(tools=tools).status_code == 200
            seen.append("max_output_tokens" in str(g.relay.rejection))
    assert seen == [True, True, False, False]


def test_a_cli_that_only_waits_for_its_model_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(relaying, "MAX_CALLS", 2)
    with gateway(tmp_path, in_turn(stream("chat", GOOD))) as g:
        assert [g.ask().status_code for _ in range(3)] == [200, 200, 400]
    assert (g.relay.exhausted, g.relay.fault) == (True, None)


FLAGGED = {"reasons": ["violence"], "flagged_input": PRIVATE, "provider_name": "OpenAI"}
REFUSALS = {
    "openai credit": (
        error(429, message=QUOTA, type="insufficient_quota", code="insufficient_quota"),
        Halt,
        "no credit",
    ),
    "moonshot credit": (error(429, type="exceeded_current_quota_error"), Halt, "no credit"),
    "anthropic credit": (
        error(
            400,
            type="invalid_request_error",
            message="Your credit balance is too low to access the Anthropic API.",
        ),
        Halt,
        "no credit",
    ),
    "dashscope minute": (
        error(
            429,
            code="insufficient_quota",
            message=f"{QUOTA} For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit",
        ),
        Outage,
        "each of 5 tries",
    ),
    "gemini minute": (
        error(429, code=429, status="RESOURCE_EXHAUSTED", message=QUOTA),
        Outage,
        "each of 5 tries",
    ),
    "gemini key": (
        error(400, code=400, message="API key not valid. Please pass a valid API key."),
        Halt,
        "refused the key",
    ),
    "forbidden": (error(403), Halt, "refused the key"),
    "openrouter moderation": (error(403, code=403, metadata=FLAGGED), Outage, "moderation"),
    "moderation after 200": (error(200, code=403, metadata=FLAGGED), Outage, "moderation"),
    "named code after 200": (error(200, code="data_inspection_failed"), Outage, "moderation"),
    "credit after 200": (error(200, code=402), Halt, "no credit"),
    "groq minute": (error(413, code="rate_limit_exceeded"), Outage, "rate_limit_exceeded"),
    "parameter": (
        error(400, message="Unsupported parameter: 'seed' is not supported with this model."),
        Outage,
        "Unsupported parameter: 'seed' is not supported with this model.",
    ),
}


@each_route
@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_stops_what_it_concerns_and_names_its_cause(tmp_path, route, name):
    answer, kind, cause = REFUSALS[name]
    fault, requests, _ = route(tmp_path, answer)
    assert isinstance(fault, kind) and cause in str(fault), fault
    assert requests == (5 if "tries" in cause else 1)


@pytest.mark.parametrize(
    "body",
    [
        [
            {
                "error": {
                    "code": 400,
                    "message": "The input token count exceeds the maximum number of tokens allowed.",
                }
            }
        ],
        {"message": "Input is too long for requested model."},
        {"error": "However, the model is loaded with context length of only 4096 tokens"},
        {"error": "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."},
        {"error": {"message": "input length and `max_tokens` exceed context limit: 178902 + 32000 > 200000"}},
        {
            "error": {
                "message": "You passed 9001 input tokens. However, the model's context length is only 8000"
            }
        },
        {
            "object": "error",
            "message": "The decoder prompt (length 9001) is longer than the maximum model length",
        },
        {"error": {"message": "Your input exceeds the context window of this model."}},
        {
            "error": {
                "message": "Provider returned error",
                "metadata": {"raw": '{"error": {"message": "prompt is too long"}}'},
            }
        },
    ],
)
@each_route
def test_an_overflow_is_known_in_each_providers_words(tmp_path, route, body):
    assert type(route(tmp_path, Raw(400, body))[0]) is ContextOverflow


def test_a_cli_whose_first_request_overflows_is_not_scored(tmp_path):
    fault, _, _ = relayed(tmp_path, error(400, code="context_length_exceeded"), HELLO)
    assert (type(fault), "first request" in str(fault)) == (Outage, True)


def test_words_quoted_from_the_prompt_decide_nothing():
    body = json.dumps({"error": {"message": "Bad value 'your credit balance is too low'"}})
    assert isinstance(classify(400, body, {}, "m"), Halt)
    assert isinstance(classify(400, body, {}, "m", sent=["Say: your credit balance is too low."]), Outage)


@each_route
@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_cause_holds_no_key_and_no_private_value(tmp_path, route, status):
    answer = error(status, code="Okafor", message=f"Invalid content, for {KEY} or {KEY[:14]}***: {PRIVATE}")
    fault, _, _ = route(tmp_path, answer, [{"role": "user", "content": PRIVATE}], retries=0)
    assert "Invalid content, for" in str(fault)
    assert [
        word for word in ("loopback", "Marta", "kafor", "4399", "Jos", "김", "210") if word in str(fault)
    ] == []


def test_no_part_of_a_prompt_shows_however_it_is_quoted():
    draws = Random(0)
    spellings = [str, str.lower, str.upper, json.dumps, ascii, lambda text: text.replace("-", " ")]
    for _ in range(300):
        start = draws.randrange(len(PRIVATE))
        quoted = draws.choice(spellings)(PRIVATE[start : start + draws.randrange(4, 60)])
        body = json.dumps(
            {"error": {"message": draws.choice(["{}", "Bad input: {}", "No. '{}'."]).format(quoted)}}
        )
        told = str(classify(400, body, {}, "m", sent={"messages": [PRIVATE]})).partition("400")[2].lower()
        assert [
            part for part in ("mar", "oka", "for@", "536", "439", "jos", "민", "48", "may") if part in told
        ] == []


@pytest.mark.parametrize("model", ["deepseek/m", "anthropic/m", "gemini/m"])
def test_the_status_decides_on_each_makers_protocol(tmp_path, model):
    assert [type(direct(tmp_path, error(status), model=model, retries=0)[0]) for status in (401, 429)] == [
        Halt,
        Outage,
    ]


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

    monkeypatch.setattr(f"{__name__}.in_turn", lambda _: moonshot)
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


@each_route
def test_keep_alive_bytes_do_not_lengthen_a_call(tmp_path, route):
    earlier = {*threading.enumerate()}
    fault, _, _ = route(tmp_path, Raw(body=says("Late"), drip=1), timeout=0.3, retries=0)
    for abandoned in {*threading.enumerate()} - earlier:
        abandoned.join(1)
    assert (type(fault), "`timeout` of 0.3 s" in str(fault)) == (Outage, True)


@each_route
@pytest.mark.parametrize(
    ("text", "read", "spec", "kind"),
    [
        ("A row of the ledger. " * 1500, 4096, {}, Outage),
        ("A row of the ledger. " * 800, 2050, {"price": {"input": 1, "output": 1}}, Outage),
        ("A row of the ledger. " * 1500, 3700, {}, Outage),
        ("A row of the ledger. " * 1500, 4096, {"context_tokens": 4096}, ContextOverflow),
        ("A row of the ledger. " * 1500, 4096, {"context_tokens": 8192}, Outage),
        ("A row of the ledger. " * 1500, 9000, {}, type(None)),
        (("word" + " " * 60 + "=" * 60 + "\n") * 600, 2400, {}, type(None)),
    ],
    ids=["cut", "halved", "messages dropped", "as the roster says", "less than it says", "whole", "padded"],
)
def test_a_prompt_that_the_server_cut_is_noticed(tmp_path, route, text, read, spec, kind):
    answer = says("Hi") | {"usage": {"prompt_tokens": read, "completion_tokens": 1}}
    fault, _, _ = route(tmp_path, answer, [*WORKING, {"role": "user", "content": text}], **spec)
    assert type(fault) is kind
    assert ("OLLAMA_CONTEXT_LENGTH" in str(fault)) == (kind is Outage)


@each_route
def test_a_native_ending_that_is_good_spoils_nothing(tmp_path, route):
    assert route(tmp_path, natively("STOP"))[:2] == (None, 1)


def test_a_cli_that_ends_on_an_endless_reply_is_scored(tmp_path):
    assert relayed(tmp_path, says("Again. " * 2000, "length"))[0] is None
    assert "cut off" in str(relayed(tmp_path, says(str([*range(3000)]), "length"))[0])


@pytest.mark.parametrize(("tokens", "is_cut"), [(64, True), (30, False)])
def test_a_broken_call_at_the_limit_was_cut_whatever_its_ending(tmp_path, tokens, is_cut):
    call = {"id": "1", "type": "function", "function": {"name": "run", "arguments": '{"a": "b'}}
    with provider(in_turn(says("", "tool_calls", tokens, tool_calls=[call]))) as server:
        assert server.model(tmp_path, max_output_tokens=64).complete(HELLO).truncated == is_cut


def test_a_key_is_masked_whatever_its_variable_is_called(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_LOGIN", "opensesame")
    with provider(in_turn(error(401, message="invalid key opensesame"))) as server:
        model = server.model(tmp_path, api_key_env="LAB_LOGIN")
        with pytest.raises(Halt, match="invalid key …"):
            model.complete(HELLO)
