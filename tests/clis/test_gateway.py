"""The gateway, called over its socket as a CLI would call it."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx
import pytest

from fedskill.config.rosters import ModelSpec
from fedskill.errors import BadInput, ContextOverflow, Halt, Outage
from fedskill.llm.faults import Rejection
from fedskill.trial.agents.cli.transcript import Transcript
from fedskill.trial.gateway import relay as relaying
from fedskill.trial.gateway import server as listening
from fedskill.trial.gateway.clock import Clock
from fedskill.trial.gateway.wires.chat import Chat
from fedskill.trial.gateway.wires.messages import Messages
from fedskill.trial.gateway.wires.responses import Responses
from tests.clis.driving import KEY, served
from tests.clis.streams import CACHED, COMPLETION, PROMPT, Turn, stream
from tests.provider import Raw, in_turn, provider, says

WIRES = {"chat": Chat(), "messages": Messages(), "responses": Responses()}
HELLO = [{"role": "user", "content": "Hello"}]
GOOD = Turn("Hi.", [("run", {"command": "ls"})], "Hm.")
PRICE = {"input": 2, "output": 10, "cached": 1, "cache_write": 2}
WORKING = [*HELLO, {"role": "assistant", "content": "Hi."}, *HELLO]
COST = (600 * 2 + 400 * 1 + 50 * 10) / 1e6
each_protocol = pytest.mark.parametrize("protocol", WIRES)


@contextmanager
def gateway(folder, answer, protocol="chat", cap=None, seconds=60, **spec):
    wire, steps = WIRES[protocol], []
    with provider(answer) as server, TemporaryDirectory() as short:
        model = server.model(folder, cap, **served(server, **spec))
        transcript = Transcript(steps.append)
        relay = relaying.Relay(wire, model, seconds, transcript)
        transport = httpx.HTTPTransport(uds=f"{short}/s", verify=False)
        with listening.serving(relay, Path(short, "s")), httpx.Client(transport=transport, timeout=60) as cli:

            def ask(path=wire.path, **fields):
                request = {"input" if protocol == "responses" else "messages": HELLO, "stream": True}
                headers = {"authorization": "Bearer theirs"}
                return cli.post(f"http://gateway{path}", json=request | fields, headers=headers)

            yield SimpleNamespace(**locals())
        relay.close(wait=True)
        transcript.close()


def events(*data):
    return Raw(body="".join(f"data: {json.dumps(event)}\n\n" for event in data))


@each_protocol
def test_a_reply_is_passed_on_unchanged_and_metered_alike(tmp_path, protocol):
    answer = stream(protocol, GOOD)
    with gateway(tmp_path, in_turn(answer), protocol, price=PRICE) as g:
        assert g.ask().text == answer.body
    usage = g.model.usage
    assert (usage.calls, usage.prompt_tokens, usage.cached_tokens) == (1, PROMPT, CACHED)
    assert (usage.completion_tokens, usage.cost_usd) == (COMPLETION, pytest.approx(COST))
    assert g.model.models.budget.spent() == {"agent": pytest.approx(COST)}
    (step,) = g.steps
    assert (step.message, step.reasoning_content, step.metrics.prompt_tokens) == ("Hi.", "Hm.", PROMPT)
    assert [(call.function_name, call.arguments) for call in step.tool_calls] == GOOD.calls
    assert g.server.keys == {f"Bearer {KEY}"}


@pytest.mark.parametrize(
    ("protocol", "body"),
    [
        ("chat", says("Hi.")),
        (
            "messages",
            {
                "content": [{"type": "text", "text": "Hi."}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 100, "output_tokens": 10},
            },
        ),
        (
            "responses",
            {
                "output": [{"type": "message", "content": [{"type": "output_text", "text": "Hi."}]}],
                "error": None,
                "usage": {"input_tokens": 100, "output_tokens": 10},
            },
        ),
    ],
)
def test_a_reply_that_is_not_streamed_is_metered_too(tmp_path, protocol, body):
    with gateway(tmp_path, in_turn(Raw(body=body)), protocol) as g:
        assert g.ask(stream=False).json() == body
    assert (g.model.usage.prompt_tokens, g.model.usage.completion_tokens) == (100, 10)
    assert g.steps[0].message == "Hi."


def test_a_call_in_pieces_and_usage_inside_the_choice(tmp_path):
    pieces = [
        {"id": "a", "function": {"name": "run", "arguments": '{"x'}},
        {"function": {"arguments": '": 1}'}},
    ]
    counts = {"prompt_tokens": 9, "completion_tokens": 2, "cached_tokens": 4}
    choices = [{"delta": {"tool_calls": [piece | {"index": 0}]}} for piece in pieces]
    choices.append({"delta": {}, "finish_reason": "tool_calls", "usage": counts})
    with gateway(tmp_path, in_turn(events(*({"choices": [choice]} for choice in choices)))) as g:
        g.ask()
    assert g.steps[0].tool_calls[0].arguments == {"x": 1}
    assert (g.model.usage.prompt_tokens, g.model.usage.cached_tokens) == (9, 4)


def test_uncounted_tokens_are_unknown_and_still_spend_the_budget(tmp_path):
    answer = events({"choices": [{"delta": {"content": "Hi."}, "finish_reason": "stop"}]})
    with gateway(tmp_path, in_turn(answer), price=PRICE) as g:
        g.ask()
    assert (g.model.usage.calls, g.model.usage.prompt_tokens, g.model.usage.cost_usd) == (1, None, None)
    assert g.model.models.budget.spent()["agent"] > COST


@each_protocol
def test_passing_faults_never_reach_the_cli(tmp_path, protocol):
    good = stream(protocol, GOOD)
    faults = [
        Raw(429),
        Raw(500),
        Raw(529),
        Raw(body=""),
        Raw(body="data: {oops\n\n"),
        Raw(body="data: [1]\n\n"),
        stream(protocol, GOOD, cut=True),
        Raw(body="\n\n".join(good.body.split("\n\n")[:3]) + "\n\n"),
        events({"type": "error", "error": {"type": "overloaded_error"}}),
        events({"type": "response.failed", "response": {"error": {"code": "server_error"}, "output": []}}),
        events({"choices": [{"delta": {"content": "Half"}, "finish_reason": "network_error"}]}),
        stream(protocol, Turn()),
    ]
    with gateway(tmp_path, in_turn(*faults, good), protocol, retries=len(faults)) as g:
        assert g.ask().text == good.body
    assert (len(g.server.requests), g.model.usage.calls, g.relay.fault) == (len(faults) + 1, 1, None)


@pytest.mark.parametrize(
    ("answer", "fault", "tries"),
    [
        (Raw(429), Outage, 3),
        (Raw(hang=2), Outage, 3),
        (stream("chat", Turn()), Outage, 3),
        (Raw(401, {"error": {"message": f"Incorrect key {KEY}"}}), Halt, 1),
        (Raw(404), Halt, 1),
    ],
)
def test_a_lasting_fault_ends_the_attempt_and_nothing_more_is_sent(tmp_path, answer, fault, tries):
    with gateway(tmp_path, in_turn(answer), retries=2, timeout=0.5 if answer.hang else 60) as g:
        told = [g.ask(), g.ask()]
    assert type(g.relay.fault) is fault
    assert len(g.server.requests) == tries
    assert [response.status_code for response in told] == [400, 400]
    assert KEY not in f"{g.relay.fault} {told[0].text}"


def test_the_budget_is_checked_before_each_call(tmp_path):
    with gateway(tmp_path, in_turn(stream("chat", GOOD)), cap=1.5 * COST, price=PRICE) as g:
        assert [g.ask().status_code for _ in range(4)] == [200, 200, 400, 400]
    assert len(g.server.requests) == 2
    assert isinstance(g.relay.fault, Halt)


def test_a_call_that_times_out_is_charged(tmp_path):
    with gateway(tmp_path, in_turn(Raw(hang=2)), cap=COST, price=PRICE, retries=2, timeout=0.5) as g:
        assert g.ask().status_code == 400
    assert (len(g.server.requests), type(g.relay.fault)) == (1, Halt)


def test_calls_share_the_providers_cap(tmp_path):
    flying, most = [], []

    def answer(request):
        flying.append(1)
        most.append(len(flying))
        time.sleep(0.1)
        flying.pop()
        return stream("chat", GOOD)

    with gateway(tmp_path, answer, max_concurrency=2) as g, ThreadPoolExecutor(6) as pool:
        assert {response.status_code for response in pool.map(lambda _: g.ask(), range(6))} == {200}
    assert max(most) <= 2
    assert g.model.usage.calls == 6


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Raw(400, {"error": {"message": f"prompt is too long for {KEY}"}}), ContextOverflow),
        (
            events({"response": {"error": {"code": "context_length_exceeded", "message": KEY}}}),
            ContextOverflow,
        ),
        (Raw(400, {"error": {"message": f"unknown field, says {KEY}"}}), Rejection),
    ],
)
def test_a_cli_may_mend_a_rejected_request_but_not_for_ever(tmp_path, answer, kind):
    with gateway(tmp_path, in_turn(answer, stream("chat", GOOD), answer)) as g:
        told = g.ask(messages=WORKING)
        assert (told.status_code, type(g.relay.rejection)) == (answer.status, kind)
        assert "[key]" in told.text and KEY not in told.text
        assert (g.ask().status_code, g.relay.rejection) == (200, None)
        for _ in range(relaying.MAX_REJECTIONS + 3):
            g.ask()
    assert type(g.relay.fault) is kind
    assert len(g.server.requests) == 2 + relaying.MAX_REJECTIONS


def test_a_cli_that_repeats_an_answered_request_is_stopped(tmp_path):
    with gateway(tmp_path, in_turn(stream("chat", GOOD))) as g:
        for _ in range(relaying.MAX_REPEATS + 3):
            g.ask()
    assert (len(g.server.requests), type(g.relay.fault)) == (relaying.MAX_REPEATS, Outage)


def test_a_model_may_end_its_work_without_a_word(tmp_path):
    with gateway(tmp_path, in_turn(stream("chat", Turn()))) as g:
        assert g.ask(messages=WORKING).status_code == 200
    assert len(g.server.requests) == 3


@each_protocol
def test_the_roster_decides_the_model_and_its_limits(tmp_path, protocol):
    limit = WIRES[protocol].limits[0]
    spec = {"temperature": 1, "max_output_tokens": 100, "extra_body": {"top_k": 5}}
    with gateway(tmp_path, in_turn(stream(protocol, GOOD)), protocol, **spec) as g:
        for asked in ({limit: 10**6}, {limit: 70}, {limit: -1}, {}):
            g.ask(model="a-dearer-one", temperature=0, stream_options={"include_usage": False}, **asked)
    assert [request[limit] for request in g.server.requests] == [100, 70, 100, 100]
    sent = g.server.requests[0]
    assert (sent["model"], sent["temperature"], sent["top_k"]) == ("lister", 1, 5)
    assert sent["stream_options"]["include_usage"] == (protocol == "chat")


def test_nothing_else_is_forwarded(tmp_path):
    with gateway(tmp_path, in_turn(stream("chat", GOOD))) as g:
        refused = [
            g.ask("/files"),
            g.ask("/chat/completions/1"),
            g.ask("/responses"),
            g.cli.get("http://gateway/chat/completions"),
            g.cli.post("http://gateway/chat/completions", content="not JSON"),
            g.ask(messages=3),
            g.ask(n=50),
            g.ask(tools=[{"type": "web_search"}]),
            g.ask(web_search_options={}),
        ]
        assert [response.status_code for response in refused] == [404] * 4 + [400] * 5
        assert (g.server.requests, g.relay.fault) == ([], None)
        assert g.ask().status_code == 200


def test_half_a_character_is_replaced_on_the_way_to_the_provider(tmp_path):
    answer = stream("chat", Turn("Cut \ud83d", GOOD.calls, "\ud83d"))
    with gateway(tmp_path, in_turn(answer)) as g:
        g.ask()
        output = {"role": "tool", "tool_call_id": g.transcript.calls[0].tool_call_id, "content": "a\ud83d"}
        g.cli.post("http://gateway/chat/completions", content=json.dumps({"messages": [output], "stream": 1}))
    assert g.server.requests[1]["messages"] == [output | {"content": "a\ufffd"}]
    assert "a\ufffd" in g.steps[0].model_dump_json()


def test_a_waiting_stream_is_kept_alive(tmp_path, monkeypatch):
    monkeypatch.setattr(listening, "KEEP_ALIVE_SECONDS", 0.02)
    answer = stream("chat", GOOD, hang=0.5)
    with gateway(tmp_path, in_turn(answer)) as g:
        text = g.ask().text
    assert text.startswith(": waiting\n\n") and text.replace(": waiting\n\n", "") == answer.body


def test_waiting_for_the_provider_is_not_the_agents_time(tmp_path):
    answers = in_turn(Raw(429, headers={"Retry-After": "1"}), stream("chat", GOOD, drip=1))
    with gateway(tmp_path, answers, seconds=0.9) as g:
        assert g.ask().status_code == 200
        assert not g.relay.clock.expired


def test_no_call_is_made_once_time_is_up(tmp_path):
    with gateway(tmp_path, in_turn(stream("chat", GOOD)), seconds=0) as g:
        assert g.ask().status_code == 400
    assert (g.server.requests, g.relay.fault, g.relay.clock.expired) == ([], None, True)


def test_the_clock_runs_only_between_calls(monkeypatch):
    now = [0]
    monkeypatch.setattr("fedskill.trial.gateway.clock.monotonic", lambda: now[0])
    clock = Clock(10)
    now[0] = 6
    with clock.call():
        with clock.call():
            now[0] = 100
        now[0] = 200
        assert not clock.expired
    now[0] = 203
    assert not clock.expired
    now[0] = 204
    assert clock.expired


def test_a_call_that_outlives_its_cli_is_still_counted(tmp_path):
    arrived = threading.Event()

    def answer(request):
        arrived.set()
        return stream("chat", GOOD, hang=0.3)

    with gateway(tmp_path, answer) as g, ThreadPoolExecutor() as pool:
        pool.submit(g.ask)
        arrived.wait()
        g.relay.close(wait=True)
        assert g.model.usage.calls == 1


def test_a_makers_key_goes_to_no_other_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert Chat().key(ModelSpec(model="openai/m")) == KEY
    assert Chat().key(ModelSpec(model="openai/m", api_base="http://127.0.0.1:1/v1")) is None
    with pytest.raises(BadInput, match="anthropic_base"):
        Messages().url(ModelSpec(model="openai/m"))
    with pytest.raises(BadInput, match="api_base"):
        Chat().url(ModelSpec(model="moonshot/m"))
