"""One call through litellm, which is imported on first use: that takes seconds."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from fedskill.errors import ContextOverflow
from fedskill.llm.faults import Transient, classify
from fedskill.llm.messages import Call, Reply, Request
from fedskill.values.roster import SIMULATED, ModelSpec, Price
from fedskill.values.usage import UNCOUNTED, Usage

NOISE = ".* on TypedDict class .* the `ReadOnly` qualifier"
"""What pydantic warns of litellm's own types."""

_importing = Lock()


def supports_tools(spec: ModelSpec) -> bool:
    return bool(_listed(spec).get("supports_function_calling")) if spec.tools is None else spec.tools


def supports_schema(spec: ModelSpec) -> bool:
    """A self-hosted model is not listed, but vLLM, Ollama and llama.cpp all take a schema."""
    if spec.json_schema is not None:
        return spec.json_schema
    return bool(_listed(spec).get("supports_response_schema", spec.api_base is not None))


def is_routable(spec: ModelSpec) -> bool:
    return spec.model.partition("/")[0] in _litellm().provider_list or bool(_listed(spec))


def missing_variables(spec: ModelSpec) -> list[str]:
    """Those that litellm would read for this provider, and that are not set."""
    return (
        []
        if spec.api_base or not spec.hosted
        else _litellm().validate_environment(spec.model)["missing_keys"]
    )


def listed_price(spec: ModelSpec) -> Price | None:
    """The list's price is its maker's, and says nothing of what another `api_base` charges."""
    listed = _listed(spec)
    if spec.api_base or "input_cost_per_token" not in listed:
        return None
    cached = listed.get("cache_read_input_token_cost")
    return Price(
        input=listed["input_cost_per_token"] * 1e6,
        output=listed.get("output_cost_per_token", 0) * 1e6,
        cached=cached and cached * 1e6,
    )


def call(spec: ModelSpec, request: Request) -> Reply:
    schema = request.json_schema if request.json_schema and supports_schema(spec) else None
    with _classified(spec):
        response = _litellm().completion(
            messages=request.messages,
            tools=request.tools,
            response_format=schema
            and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
            seed=request.seed,
            temperature=request.temperature if spec.temperature is None else spec.temperature,
            max_tokens=spec.max_output_tokens,
            extra_body=spec.extra_body or None,
            **_connection(spec),
        )
    if not response.choices:
        raise Transient(f"{spec.model}: a reply with no choices", usage=_usage(spec, response))
    choice = response.choices[0]
    return Reply(
        text=_whole(choice.message.content),
        calls=tuple(
            Call(id=made.id, name=_whole(made.function.name), arguments=_whole(made.function.arguments))
            for made in choice.message.tool_calls or ()
        ),
        reasoning=_whole(getattr(choice.message, "reasoning_content", None)) or None,
        truncated=choice.finish_reason == "length",
        usage=_usage(spec, response),
    )


def embed(spec: ModelSpec, texts: Sequence[str]) -> tuple[list[list[float]], Usage]:
    with _classified(spec):
        response = _litellm().embedding(input=list(texts), encoding_format="float", **_connection(spec))
    if len(response.data) != len(texts):
        raise Transient(f"{spec.model}: a reply with too few embeddings")
    return [item["embedding"] for item in response.data], _usage(spec, response)


def _connection(spec: ModelSpec) -> dict[str, Any]:
    # Left alone, litellm would send the environment's key for the provider to any other `api_base`.
    key = spec.key() or ("none" if spec.api_base else None)
    fixed = {"max_retries": 0, "drop_params": True}
    return {"model": spec.model, "api_base": spec.api_base, "api_key": key, "timeout": spec.timeout, **fixed}


@contextmanager
def _classified(spec: ModelSpec) -> Iterator[None]:
    """litellm picks its exception partly from the error's words, so go by the HTTP response beneath it."""
    litellm = _litellm()
    try:
        yield
    except tuple(litellm.LITELLM_EXCEPTION_TYPES) as error:
        causes = _causes(error)
        if spec.simulated:
            raise causes[-1] from None
        for cause in reversed(causes[1:]):
            response = getattr(cause, "response", None)
            if (
                response is not None
                and response.status_code >= 400
                and response.is_closed
                and response.content
            ):
                raise classify(response.status_code, response.content, response.headers, spec.model) from None
        if isinstance(error, litellm.ContextWindowExceededError):
            raise ContextOverflow(f"{spec.model}: the request does not fit its context") from None
        if error.status_code in (400, 401, 402, 403, 404, 429):
            headers = getattr(error, "litellm_response_headers", None) or {}
            raise classify(error.status_code, "", headers, spec.model) from None
        # The provider may finish, and bill, a call that we have stopped waiting for.
        billed = UNCOUNTED if isinstance(error, litellm.Timeout) else None
        raise Transient(
            f"{spec.model}: no usable answer ({type(causes[-1]).__name__})", usage=billed
        ) from None


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _usage(spec: ModelSpec, response: Any) -> Usage:
    counted = getattr(response, "usage", None)
    if not (counted and counted.prompt_tokens):  # litellm fills in zeros for a provider that counts nothing.
        return UNCOUNTED
    cached = getattr(counted.prompt_tokens_details, "cached_tokens", None) or 0
    return spec.cost(counted.prompt_tokens, cached, counted.completion_tokens or 0)


def _whole(text: str | None) -> str:
    """A reply that was cut inside a character cannot be stored as it is."""
    return (text or "").encode(errors="replace").decode()


def _listed(spec: ModelSpec) -> dict[str, Any]:
    listed = _litellm().model_cost
    found: dict[str, Any] = listed.get(spec.model) or listed.get(spec.model.partition("/")[2], {})
    return found


def _litellm() -> Any:
    with _importing:
        return _import_litellm()


@cache
def _import_litellm() -> Any:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Or the import downloads a price list.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Or it loads any .env file that it finds.
    warnings.filterwarnings("ignore", NOISE)
    import litellm

    class Simulated(litellm.CustomLLM):  # type: ignore[misc]
        def completion(self, *, model: str, messages: Any, optional_params: Any, **_: Any) -> Any:
            from fedskill.simulated import respond

            fields = respond(model, messages, optional_params.get("tools"), optional_params["seed"])
            return litellm.ModelResponse(**fields)

    litellm.suppress_debug_info = True
    litellm.custom_provider_map.append({"provider": SIMULATED, "custom_handler": Simulated()})
    litellm.utils.custom_llm_setup()
    return litellm
