import threading
import time

import pytest

from fedskill.common.parallel import concurrently
from fedskill.errors import ContextOverflow, Halt, Outage
from fedskill.llm import classify, similarities
from tests.provider import Raw, in_turn, provider, says

HELLO = [{"role": "user", "content": "Hello"}]
PRICE = {"input": 1000, "output": 10_000}  # $0.20 a call


def error(status, /, headers=None, **fields):
    return Raw(status, {"error": {"message": "no", **fields}}, headers or {})


TRANSIENT = {
    "rate limit": error(429),
    "server error": error(500),
    "overload": error(529),
    "proxy page": Raw(502, "<html>Bad gateway</html>"),
    "cut": Raw(body=says("Hi"), cut=True),
    "invalid JSON": Raw(body="{not json"),
    "no body": Raw(body=""),
    "no choices": {"choices": []},
    "empty reply": says("", tokens=0),
    "hang": Raw(body=says("late"), hang=1.5),
}


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_transient_fault_is_retried_and_then_an_outage(fault, tmp_path):
    timeout = 0.5 if fault == "hang" else 60
    with provider(in_turn(TRANSIENT[fault], says("Hi"))) as server:
        model = server.model(tmp_path / "a", timeout=timeout)
        assert model.complete(HELLO).text == "Hi"
        assert model.usage.calls == 1
    with provider(in_turn(TRANSIENT[fault])) as server, pytest.raises(Outage, match="each of 2 tries"):
        server.model(tmp_path / "b", timeout=timeout, retries=1).complete(HELLO)


def test_a_refused_connection_is_an_outage(tmp_path):
    with provider() as server:
        model = server.model(tmp_path, retries=1)
    with pytest.raises(Outage):
        model.complete(HELLO)


@pytest.mark.parametrize(
    ("answer", "raised"),
    [
        (error(401, message="Incorrect key sk-secret"), Halt),
        (error(404, code="model_not_found"), Halt),
        (error(400, code="model_not_found"), Halt),
        (error(400, code="context_length_exceeded"), ContextOverflow),
        (error(400, type="exceed_context_size_error"), ContextOverflow),
        (error(400, message="Range of input length should be [1, 98304]"), ContextOverflow),
        (error(400, message="rows 418-429 hit a rate limit, sk-secret"), Outage),
    ],
)
def test_a_lasting_fault_is_not_retried_and_quotes_nothing(answer, raised, tmp_path):
    with provider(in_turn(answer)) as server, pytest.raises(raised) as caught:
        server.model(tmp_path).complete(HELLO)
    assert len(server.requests) == 1
    assert "sk-secret" not in str(caught.value)


def test_waits_grow_with_jitter_and_honour_retry_after(tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("fedskill.llm.model.sleep", waits.append)
    with provider(
        in_turn(error(500), error(500), error(500), error(429, {"Retry-After": "90"}), says("Hi"))
    ) as server:
        server.model(tmp_path, backoff=2).complete(HELLO)
    assert [1 <= waits[0] < 2, 2 <= waits[1] < 4, 4 <= waits[2] < 8, waits[3]] == [True, True, True, 90]


def test_retry_after_may_be_a_date():
    assert classify(429, "", {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, "m").retry_after > 1e6
    assert classify(429, "", {"retry-after": "soon"}, "m").retry_after is None


def test_a_model_may_end_its_work_without_a_word(tmp_path):
    with provider(in_turn(says("", tokens=1))) as server:
        working = [*HELLO, {"role": "assistant", "content": "ls"}, {"role": "user", "content": "a.csv"}]
        assert server.model(tmp_path).complete(working).text == ""


def test_calls_in_flight_are_capped(tmp_path):
    flying, peaks, lock = set(), [], threading.Lock()

    def answer(request):
        with lock:
            flying.add(id(request))
            peaks.append(len(flying))
        time.sleep(0.05)
        flying.discard(id(request))
        return says("Hi")

    with provider(answer) as server:
        concurrently(
            lambda n: server.model(tmp_path, max_concurrency=2).complete(
                [{"role": "user", "content": f"{n}"}]
            ),
            range(8),
        )
    assert len(peaks) == 8
    assert max(peaks) <= 2


def test_the_budget_is_checked_before_each_call_and_kept_by_role(tmp_path):
    with provider(in_turn(says("Hi"))) as server:
        model = server.model(tmp_path, cap=0.5, price=PRICE)
        for _ in range(3):
            model.complete(HELLO)
        with pytest.raises(Halt, match="max-cost"):
            server.model(tmp_path, cap=0.5, price=PRICE).complete([{"role": "user", "content": "More"}])
    assert len(server.requests) == 3
    assert model.usage.cost_usd == pytest.approx(0.6)
    assert model.models.budget.spent() == {"agent": pytest.approx(0.6)}


def test_uncounted_tokens_are_unknown_and_still_use_up_the_budget(tmp_path):
    with provider(in_turn({"choices": says("Hi")["choices"]})) as server:
        model = server.model(tmp_path, cap=1, price=PRICE)
        model.complete(HELLO)
    assert (model.usage.prompt_tokens, model.usage.cost_usd) == (None, None)
    assert model.models.budget.spent()["agent"] > 1


def test_a_recorded_call_is_not_paid_for_again_even_after_a_torn_write(tmp_path):
    with provider(in_turn(says("Hi"), says("Other"))) as server:
        first = server.model(tmp_path)
        first.complete(HELLO)
        with first.models.recording.path.open("a") as file:
            file.write('\n{"key": "ab')
        again = server.model(tmp_path)
        assert again.complete(HELLO).text == "Hi"
    assert len(server.requests) == 1
    assert again.usage == first.usage


def test_only_the_named_key_is_sent(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-this-server")
    monkeypatch.setenv("MY_KEY", "sk-mine")
    with provider(in_turn(says("Hi"))) as server:
        server.model(tmp_path / "a").complete(HELLO)
        server.model(tmp_path / "b", api_key_env="MY_KEY").complete(HELLO)
    assert server.keys == {"Bearer none", "Bearer sk-mine"}


def test_similarity_by_embeddings_or_by_words(tmp_path):
    vectors = [
        {"index": i, "object": "embedding", "embedding": v} for i, v in enumerate([[1, 0], [0, 2], [3, 0]])
    ]
    with provider(in_turn({"data": vectors, "usage": {"prompt_tokens": 3, "total_tokens": 3}})) as server:
        assert similarities("a", ["b", "c"], server.model(tmp_path)) == [0, 1]
    assert similarities("pay invoices", ["Invoices: pay", "fix slides", ""]) == pytest.approx([1, 0, 0])
