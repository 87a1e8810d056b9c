"""One call through litellm, which is imported on first use: that takes seconds."""

import os
from functools import cache
from threading import Lock
from typing import Any

from fedskill.errors import ContextOverflow, Halt, Outage
from fedskill.llm.messages import Call, Reply, Request
from fedskill.values.roster import SIMULATED, ModelSpec
from fedskill.values.usage import Usage

_importing = Lock()


def supports_tools(spec: ModelSpec) -> bool:
    return bool(_listed(spec).get("supports_function_calling")) if spec.tools is None else spec.tools


def supports_schema(spec: ModelSpec) -> bool:
    """A self-hosted model is not listed, but vLLM, Ollama and llama.cpp all take a schema."""
    if spec.json_schema is not None:
        return spec.json_schema
    return bool(_listed(spec).get("supports_response_schema", spec.api_base is not None))


def call(spec: ModelSpec, request: Request) -> Reply:
    litellm = _litellm()
    schema = request.json_schema
    try:
        response = litellm.completion(
            model=spec.model,
            messages=request.messages,
            tools=request.tools,
            response_format=schema
            and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
            seed=request.seed,
            temperature=request.temperature if spec.temperature is None else spec.temperature,
            max_tokens=spec.max_output_tokens,
            api_base=spec.api_base,
            api_key=os.environ[spec.api_key_env] if spec.api_key_env else "none" if spec.api_base else None,
            timeout=spec.timeout,
            max_retries=0,
            drop_params=True,
        )
    except litellm.ContextWindowExceededError as error:
        raise ContextOverflow(f"the request does not fit {spec.model}") from error
    except (litellm.AuthenticationError, litellm.NotFoundError) as error:
        raise Halt(f"{spec.model}: {type(error).__name__}") from error
    except tuple(litellm.LITELLM_EXCEPTION_TYPES) as error:
        raise Outage(f"{spec.model}: {type(error).__name__}") from error
    choice = response.choices[0]
    return Reply(
        text=_whole(choice.message.content),
        calls=tuple(
            Call(id=made.id, name=_whole(made.function.name), arguments=_whole(made.function.arguments))
            for made in choice.message.tool_calls or ()
        ),
        reasoning=_whole(getattr(choice.message, "reasoning_content", None)) or None,
        truncated=choice.finish_reason == "length",
        usage=_usage(spec, response.usage),
    )


def _usage(spec: ModelSpec, counted: Any) -> Usage:
    cached = getattr(counted.prompt_tokens_details, "cached_tokens", None) or 0
    cost = None
    if price := spec.price:
        cached_price = price.input if price.cached is None else price.cached
        fresh = counted.prompt_tokens - cached
        cost = (fresh * price.input + cached * cached_price + counted.completion_tokens * price.output) / 1e6
    return Usage(
        calls=1,
        prompt_tokens=counted.prompt_tokens,
        cached_tokens=cached,
        completion_tokens=counted.completion_tokens,
        cost_usd=cost,
    )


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
