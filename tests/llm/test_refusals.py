"""A provider's refusal stops what it concerns, and names its cause without a key or a private value."""

import json
from random import Random

import pytest

from fedskill.errors import Halt, Outage
from fedskill.llm import classify
from tests.clis.driving import KEY
from tests.clis.test_gateway import HELLO
from tests.llm.routes import direct, each_route
from tests.llm.test_faults import error
from tests.provider import in_turn, provider

PRIVATE = "Pay Marta Long-Okafor (mokafor@corp.example, SSN 536-90-4399, José 김민준) $48,210.55 in May"
QUOTA = "You exceeded your current quota, please check your plan and billing details."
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


def test_a_key_is_masked_whatever_its_variable_is_called(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_LOGIN", "opensesame")
    with provider(in_turn(error(401, message="invalid key opensesame"))) as server:
        model = server.model(tmp_path, api_key_env="LAB_LOGIN")
        with pytest.raises(Halt, match="invalid key …"):
            model.complete(HELLO)
