"""How a reply ended decides whether it is used, in the built-in agent and the gateway alike."""

import json
import threading

import pytest

from fedskill.errors import Outage
from fedskill.trial.gateway import relay as relaying
from tests.clis.streams import AT_LIMIT, Turn, stream
from tests.clis.test_gateway import GOOD, HELLO, each_protocol, gateway
from tests.llm.routes import TOOLS, anthropic, each_route, gemini, ollama, relayed
from tests.provider import Raw, in_turn, provider, says


def natively(ending):
    answer = says("Half")
    answer["choices"][0]["native_finish_reason"] = ending
    return answer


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


@each_route
def test_keep_alive_bytes_do_not_lengthen_a_call(tmp_path, route):
    earlier = {*threading.enumerate()}
    fault, _, _ = route(tmp_path, Raw(body=says("Late"), drip=1), timeout=0.3, retries=0)
    for abandoned in {*threading.enumerate()} - earlier:
        abandoned.join(1)
    assert (type(fault), "`timeout` of 0.3 s" in str(fault)) == (Outage, True)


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
