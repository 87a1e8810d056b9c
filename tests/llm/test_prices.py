"""What a call is charged, where counts disagree and where the price is not flat."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedskill import config
from fedskill.config.rosters import ModelSpec
from fedskill.errors import Halt
from fedskill.llm import access, reading
from fedskill.llm import provider as calling
from tests.clis.streams import Turn, stream
from tests.clis.test_gateway import HELLO, gateway
from tests.llm.routes import anthropic, each_route
from tests.provider import Raw, in_turn, provider, says

PRICE = {"input": 2, "output": 10, "cached": 1, "tiers": [{"above": 5000, "input": 4, "output": 20}]}
WORST = 128_000 * 4 + 8192 * 20


@each_route
@pytest.mark.parametrize(
    ("counts", "millionths"),
    [
        ({}, 100 * 2 + 10 * 10),
        ({"total_tokens": 5110}, 100 * 2 + 5010 * 10),
        ({"completion_tokens_details": {"reasoning_tokens": 5000}}, 100 * 2 + 5010 * 10),
        ({"completion_tokens_details": {"reasoning_tokens": 8}}, 100 * 2 + 10 * 10),
        ({"prompt_tokens_details": {"cached_tokens": 900}}, 100 * 2 + 900 * 1 + 10 * 10),
        ({"prompt_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 60}}, 40 + 60 * 2.5 + 100),
        ({"prompt_tokens": 5000, "total_tokens": 5010}, 5000 * 2 + 10 * 10),
        ({"prompt_tokens": 5001, "total_tokens": 5011}, 5001 * 4 + 10 * 20),
        ({"completion_tokens": -5000}, WORST),
        ({"completion_tokens": 0, "total_tokens": 100}, WORST),
    ],
)
def test_the_dearer_reading_is_charged(tmp_path, route, counts, millionths):
    answer = says("Hi")
    answer["usage"] |= counts
    fault, _, model = route(tmp_path, answer, price=PRICE)
    assert (fault, model.models.budget.spent()) == (None, {"agent": pytest.approx(millionths / 1e6)})


def test_hidden_reasoning_cannot_pass_the_cap(tmp_path):
    answer = says("Hi")
    answer["usage"]["total_tokens"] += 4000
    with provider(in_turn(answer)) as server, pytest.raises(Halt, match="budget is spent"):
        model = server.model(tmp_path, cap=0.05, price=PRICE)
        for _ in range(100):
            model.complete(HELLO)
    assert len(server.requests) == 2


def test_cache_writes_cost_more_than_input_on_either_route(tmp_path):
    lasting = {"ephemeral_5m_input_tokens": 600, "ephemeral_1h_input_tokens": 400}
    counts = {"cache_creation_input_tokens": 1000, "cache_read_input_tokens": 50, "cache_creation": lasting}
    answer = anthropic({"type": "text", "text": "Hi"}, **counts)
    with gateway(tmp_path / "a", in_turn(answer), "messages", price=PRICE) as g:
        g.ask(stream=False)
        reply = g.server.model(tmp_path / "b", model="anthropic/claude-sonnet-5", price=PRICE).complete(HELLO)
    dollars = pytest.approx((100 * 2 + 600 * 2.5 + 400 * 4 + 50 * 1 + 10 * 10) / 1e6)
    assert (g.model.usage.cost_usd, reply.usage.cost_usd) == (dollars, dollars)


def test_reasoning_outside_the_output_is_charged_in_responses_too(tmp_path):
    answer = stream("responses", Turn("Hi."))
    answer.body = answer.body.replace('"total_tokens": 1050', '"total_tokens": 3050')
    with gateway(tmp_path, in_turn(answer), "responses", price=PRICE) as g:
        g.ask()
    assert g.model.usage.cost_usd == pytest.approx((600 * 2 + 400 * 1 + 2050 * 10) / 1e6)


@each_route
def test_a_reply_that_breaks_off_is_charged_and_a_refusal_is_not(tmp_path, route):
    for answer, spent in ((Raw(body=says("Hi"), cut=True), {"agent": WORST / 1e6}), (Raw(500), {})):
        _, _, model = route(tmp_path / str(answer.status), answer, price=PRICE, retries=0)
        assert model.models.budget.spent() == pytest.approx(spent)


COUNTS = ["prompt", "completion", "total", "reasoning", "cached", "written", "written_for_long"]


@given(st.dictionaries(st.sampled_from(COUNTS), st.integers(-5, 10_000)))
def test_no_counts_cost_less_than_any_of_them_says(counts):
    cost = reading.metered(ModelSpec(model="openai/m", price=PRICE), **counts).cost_usd
    rates = {"completion": 10, "reasoning": 10, "written": 2.5, "written_for_long": 4}
    assert cost is None or all(cost * 1e6 + 1e-6 >= n * rates.get(name, 1) >= 0 for name, n in counts.items())


def test_the_lists_prices_for_long_prompts_are_used(monkeypatch):
    gemini = calling.listed_price(ModelSpec(model="gemini/gemini-2.5-pro"))
    assert [(rates.input, rates.output) for rates in map(gemini.at, (200_000, 200_001))] == [
        (1.25, 10),
        (2.5, 15),
    ]
    assert calling.listed_price(ModelSpec(model="dashscope/qwen3.7-flash")).at(40_000).input == 0.1
    assert calling.listed_price(ModelSpec(model="openai/gpt-4o", api_base="https://example.org/v1")) is None
    monkeypatch.setenv("DASHSCOPE_KEY", "x")
    monkeypatch.setenv("MOONSHOT_KEY", "x")
    qwen = access.prepared(config.roster("paper"), "paper").models["qwen3.6-plus"]
    assert qwen.cost(300_000, 0, 0, written=300_000).cost_usd == pytest.approx(0.3 * 2.5)


def test_the_successors_are_priced_as_listed():
    for spec in config.roster("successors").models.values():
        listed = spec.model_copy(update={"price": calling.listed_price(spec)})
        for prompt in (1000, 300_000):
            assert spec.cost(prompt, 500, 100).cost_usd == pytest.approx(
                listed.cost(prompt, 500, 100).cost_usd
            )


def test_a_base_for_claude_code_alone_keeps_the_listed_price():
    spec = ModelSpec(model="zai/glm-4.6", anthropic_base="https://api.z.ai/api/anthropic")
    assert calling.listed_price(spec) == calling.listed_price(ModelSpec(model="zai/glm-4.6")) is not None
