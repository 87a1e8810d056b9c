"""A prompt that does not fit is noticed, whether the provider refuses it or cuts it."""

import pytest

from fedskill.errors import ContextOverflow, Outage
from tests.clis.test_gateway import HELLO, WORKING
from tests.llm.routes import each_route, relayed
from tests.llm.test_faults import error
from tests.provider import Raw, says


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
