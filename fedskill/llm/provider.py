"""One call through litellm, which is imported on first use: that takes seconds."""

import gc
import json
import logging
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from threading import Lock
from typing import Any

from fedskill.config.rosters import SIMULATED, ModelSpec, Price
from fedskill.errors import ContextOverflow, FedskillError
from fedskill.llm import catalogue, limits, reading
from fedskill.llm.faults import Transient, classify, error_in, paid_for
from fedskill.llm.messages import Reply, Request, arguments_of, safe, sendable
from fedskill.llm.reading import Json
from fedskill.protocol.usage import UNCOUNTED, Usage

NOISE = ".* on TypedDict class .* the `ReadOnly` qualifier|Pydantic serializer warnings"
"""What pydantic warns of litellm's own types, and of a reply that does not fit them, which it quotes."""

_DOWNLOADS = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)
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
    return catalogue.price(catalogue.entry(spec, _litellm().model_cost))


def retirement(spec: ModelSpec) -> date | None:
    return catalogue.retirement(catalogue.entry(spec, _litellm().model_cost))


def call(spec: ModelSpec, request: Request) -> Reply:
    """litellm takes an unknown ending for `stop` and cannot read every reply, so the body is read too."""
    schema = request.json_schema if request.json_schema and supports_schema(spec) else None
    sent = {
        "messages": [sendable(message) for message in safe(request.messages)],
        "tools": request.tools,
        "response_format": schema
        and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        "seed": request.seed,
        "temperature": request.temperature if spec.temperature is None else spec.temperature,
        "max_tokens": spec.reply_tokens,
        "extra_body": spec.extra_body or None,
    }
    body: Json = {}
    try:
        whole = _ended(_attempt(spec, _litellm().completion, sent, body).model_dump(), body)
    except FedskillError:
        if not body.get("choices") or error_in(body, spec.model):
            raise
        whole = body
    try:
        reply = reading.chat([whole], spec)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Transient(f"{spec.model}: a reply that cannot be read", usage=UNCOUNTED) from None
    if reply is None:
        usage = reading.chat_usage(whole.get("usage") or {}, spec)
        raise Transient(f"{spec.model}: a reply with no `finish_reason`", usage=usage)
    thoughts, answer = reading.apart(reply.text)
    # For `ollama/` models, litellm reports no ending. Some servers say `tool_calls` of a call that was cut.
    at_limit = reply.usage.completion_tokens == spec.reply_tokens and (
        spec.model.startswith("ollama/") or any("unparsed" in arguments_of(c.arguments) for c in reply.calls)
    )
    return reply.model_copy(
        update={
            "text": answer,
            "reasoning": "\n".join(filter(None, (reply.reasoning, thoughts))) or None,
            "truncated": reply.truncated or at_limit,
        }
    )


def embed(spec: ModelSpec, texts: Sequence[str]) -> tuple[list[list[float]], Usage]:
    response = _attempt(
        spec, _litellm().embedding, {"input": safe(list(texts)), "encoding_format": "float"}, {}
    )
    usage = reading.chat_usage(response.usage.model_dump() if response.usage else {}, spec)
    if len(response.data) != len(texts):
        raise Transient(f"{spec.model}: a reply with too few embeddings", usage=usage)
    return [item["embedding"] for item in response.data], usage


def _ended(whole: Json, body: Json) -> Json:
    """litellm's chat completion, with the provider's own word for its ending."""
    for choice, sent in zip(whole["choices"], body.get("choices") or [None], strict=False):
        message, fields = choice["message"], choice.get("provider_specific_fields") or {}
        message |= {
            name: part for name, part in (message.get("provider_specific_fields") or {}).items() if part
        }
        own = body.get("stop_reason") or body.get("done_reason") or fields.get("native_finish_reason")
        if sent:
            own = sent.get("finish_reason") or ("tool_calls" if message.get("tool_calls") else None)
            choice["native_finish_reason"] = sent.get("native_finish_reason")
        choice["finish_reason"] = own if own or sent else choice["finish_reason"]
    return whole


def _connection(spec: ModelSpec) -> dict[str, Any]:
    # Left alone, litellm would send the environment's key for the provider to any other `api_base`.
    key = spec.key() or ("none" if spec.api_base else None)
    fixed = {"max_retries": 0, "drop_params": True}
    return {"model": spec.model, "api_base": spec.api_base, "api_key": key, "timeout": spec.timeout, **fixed}


def _attempt(spec: ModelSpec, function: Callable[..., Any], sent: Json, body: Json) -> Any:
    """Fills `body` with the provider's own JSON."""

    def keep(logged: Json) -> None:
        with suppress(ValueError, TypeError, RecursionError):
            body.update(json.loads(logged.get("original_response") or ""))

    run = partial(function, **sent, logger_fn=keep, **_connection(spec))
    try:
        return run() if spec.simulated else limits.in_time(spec, run)
    except FedskillError:
        raise
    except Exception as error:  # noqa: BLE001 - litellm lets some errors through as they are, prompt and all.
        raise _causes(error)[-1] if spec.simulated else _classified(spec, error, sent, body) from None


def _classified(spec: ModelSpec, error: Exception, sent: Json, body: Json) -> FedskillError:
    """litellm picks its exception partly from the error's words, so go by the HTTP response beneath it."""
    litellm, causes = _litellm(), _causes(error)
    sent = sent | {"key": spec.key()}  # To be masked, whatever its variable is called.
    sort = partial(classify, model_name=spec.model, sent=sent, host=spec.provider)
    for cause in reversed(causes[1:]):
        response = getattr(cause, "response", None)
        status = getattr(response, "status_code", None)  # litellm may put an error's code here.
        if (
            response is not None
            and isinstance(status, int)
            and status >= 400
            and response.is_closed
            and response.content
        ):
            return sort(status, response.content, response.headers)
    if fault := error_in(body, spec.model, sent=sent, host=spec.provider):
        counts = body.get("usage")
        return paid_for(fault, reading.chat_usage(counts, spec)) if isinstance(counts, dict) else fault
    if isinstance(error, litellm.ContextWindowExceededError):
        return ContextOverflow(f"{spec.model}: the request does not fit its context")
    if (status := getattr(error, "status_code", 0)) in (400, 401, 402, 403, 404, 413, 422, 429):
        return sort(status, str(causes[-1]), getattr(error, "litellm_response_headers", None) or {})
    if isinstance(error, litellm.Timeout):
        return limits.timed_out(spec)
    # A reply that broke off was written, and is billed.
    began = any(isinstance(c, json.JSONDecodeError) and c.doc.lstrip().startswith("{") for c in causes)
    billed = UNCOUNTED if began or "complete message body" in str(causes[-1]) else None
    return Transient(f"{spec.model}: no usable answer ({type(causes[-1]).__name__})", usage=billed)


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _listed(spec: ModelSpec) -> dict[str, Any]:
    listed = _litellm().model_cost
    found: dict[str, Any] = listed.get(spec.model) or listed.get(spec.model.partition("/")[2], {})
    return found


def _litellm() -> Any:
    with _importing:
        return _import_litellm()


class _NoTemplates(dict[str, Any]):
    """litellm downloads the chat template of a model that is not in here. Failing that, it has its own."""

    def __contains__(self, model: object) -> bool:
        return True


@cache
def _import_litellm() -> Any:
    os.environ |= {f"LITELLM_LOCAL_{name}": "True" for name in _DOWNLOADS}  # Or it fetches them from GitHub.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Or it loads any .env file that it finds.
    warnings.filterwarnings("ignore", NOISE)
    import litellm

    gc.freeze()  # Or the garbage collector walks its objects again and again, and once more at exit.

    class Simulated(litellm.CustomLLM):  # type: ignore[misc]
        def completion(self, *, model: str, messages: Any, optional_params: Any, **_: Any) -> Any:
            from fedskill.simulated import respond

            fields = respond(model, messages, optional_params.get("tools"), optional_params["seed"])
            response = litellm.ModelResponse(**fields)
            response._hidden_params["response_cost"] = 0.0  # Or litellm searches its list for a price.
            return response

    litellm.suppress_debug_info = litellm.disable_hf_tokenizer_download = True
    litellm.known_tokenizer_config = _NoTemplates()
    logging.getLogger("LiteLLM").disabled = True  # Its warnings quote prompts and replies.
    litellm.custom_provider_map.append({"provider": SIMULATED, "custom_handler": Simulated()})
    litellm.utils.custom_llm_setup()
    return litellm
