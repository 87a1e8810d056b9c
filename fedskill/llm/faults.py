"""Sorts a provider's failures by their status and structured error, never by what a model wrote."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from fedskill.errors import Barred, ContextOverflow, FedskillError, Halt, Outage
from fedskill.llm.masking import masked, masked_code
from fedskill.llm.messages import Reply
from fedskill.protocol.usage import Usage

_SILENCES = 3
_SPOILINGS = 3
"""A filter mostly judges the same request alike, and each try is paid for."""
_PASSING_ENDINGS = {"error", "network_error", "insufficient_system_resource", "abort", "aborted"}
_OVERFLOW_CODES = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
# Most providers give an overflow no code of its own.
_OVERFLOW_WORDS = (
    r"(?:prompt|input) is too long",  # Anthropic, Bedrock
    r"exceeds? (?:the )?(?:model's |available |maximum )*context (?:limit|window|size|length)",
    r"maximum (?:context|prompt|input|model) length",  # OpenAI, vLLM, OpenRouter, xAI
    r"context length is only|longer than the model's (?:context|max)",  # vLLM, SGLang
    r"exceeds the maximum (?:number of tokens|allowed length)",  # Gemini, SGLang
    r"too many (?:input|total) (?:tokens|text bytes)",  # Bedrock
    r"input tokens exceed the configured limit",  # OpenAI
    r"range of input length|model token limit|prompt exceeds max length",  # DashScope, Moonshot, GLM
    r"reduce the length of the (?:messages|input)",  # Groq
    r"loaded with context length of only",  # LM Studio
    r"`inputs` (?:tokens \+ `max_new_tokens` must be|must have less than)",  # TGI, Together
)
_NO_CREDIT_CODES = {"insufficient_quota", "exceeded_current_quota_error", "Arrearage", "billing_error"}
_NO_CREDIT_CODES |= {"billing_hard_limit_reached", "AllocationQuota.FreeTierOnly", "1113"}
_NO_CREDIT_WORDS = (
    r"credit balance is too low|reached your specified (?:\w+ )?API usage limits",  # Anthropic
    r"insufficient balance|free allocated quota",  # Moonshot and GLM, DashScope
)
_FILTER_CODES = {
    "content_filter",
    "content_policy_violation",
    "data_inspection_failed",
    "DataInspectionFailed",
}


class Transient(Outage):
    """Worth another try, or up to `tries` in all. `usage` is what the failed try cost all the same."""

    def __init__(
        self,
        message: str,
        retry_after: float | None = None,
        usage: Usage | None = None,
        tries: int | None = None,
    ) -> None:
        super().__init__(message)
        self.retry_after, self.usage, self.tries = retry_after, usage, tries


class Rejection(Outage):
    """The provider finds fault with the form of the request."""


def classify(
    status: int,
    body: bytes | str,
    headers: Mapping[str, str],
    model_name: str,
    *,
    sent: object = None,
    host: str = "",
) -> FedskillError:
    """The result gives the provider's cause without the key, and without anything of the request `sent`."""
    whole, error = _error(body)
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    _, inner = _error(str(metadata.get("raw") or ""))  # OpenRouter wraps the error of the provider behind it.
    codes = [
        str(part[name]) for part in (inner, error) for name in ("code", "type", "status") if part.get(name)
    ]
    message = str(inner.get("message") or error.get("message") or error.get("detail") or "")

    def says(*patterns: str) -> bool:
        """In its own words, and not by quoting the request."""
        found = re.findall("|".join(patterns), message, re.IGNORECASE)
        return any(words not in json.dumps(sent, default=str) for words in found)

    named = [masked_code(code, sent) for code in dict.fromkeys(codes) if code != str(status)]
    cause = ", ".join([f"HTTP {status}", *named]) + (message and f": {masked(message, sent)}")
    if (
        {"flagged_input", "reasons"} & metadata.keys()
        or _FILTER_CODES & {*codes}
        or says("requires moderation")
    ):
        return Barred(f"{model_name}: the provider's moderation refused the request ({cause})")
    # DashScope also says `insufficient_quota` for its per-minute limit.
    per_minute = status == 429 and (
        "request_id" in whole or re.search("dashscope|aliyun|alibaba", f"{host} {model_name} {message}", re.I)
    )
    if (
        status == 402
        or (status < 500 and says(*_NO_CREDIT_WORDS))
        or (_NO_CREDIT_CODES & {*codes} and not per_minute)
    ):
        return Halt(f"{model_name}: the account has no credit left ({cause})")
    if status in (401, 403) or (status == 400 and says("API key (?:not valid|expired)|incorrect API key")):
        return Halt(f"{model_name}: the provider refused the key ({cause})")
    if status == 404 or "model_not_found" in codes:
        return Halt(f"{model_name}: the provider does not know this model or this api_base ({cause})")
    # Groq answers 413 where a request is larger than the account's limit per minute.
    if "rate_limit_exceeded" not in codes and (
        status == 413 or _OVERFLOW_CODES & {*codes} or (status in (400, 422) and says(*_OVERFLOW_WORDS))
    ):
        return ContextOverflow(f"{model_name}: the request does not fit its context")
    if status in (408, 409, 425, 429) or status >= 500:
        return Transient(f"{model_name}: {cause}", _retry_after(headers))
    return Rejection(f"{model_name}: the provider rejected the request ({cause})")


def error_in(
    event: dict[str, Any], model_name: str, *, sent: object = None, host: str = ""
) -> FedskillError | None:
    """An answer that began with HTTP 200 can still be an error."""
    error = event.get("error")
    if not (event.get("type") == "error" or (any(error.values()) if isinstance(error, dict) else error)):
        return None
    code = error.get("code") if isinstance(error, dict) else None
    has_status = isinstance(code, int) and 400 <= code < 600
    fault = classify(
        int(str(code)) if has_status else 400, json.dumps(event), {}, model_name, sent=sent, host=host
    )
    return Transient(str(fault)) if isinstance(fault, Rejection) and not has_status else fault


def paid_for(fault: FedskillError, usage: Usage) -> FedskillError:
    """An error that came once the model had begun to write. It spoils a reply, as a filter's ending does."""
    if isinstance(fault, Transient):
        fault.usage = usage
    elif isinstance(fault, Outage):
        return Transient(str(fault), usage=usage, tries=_SPOILINGS)
    return fault


def refuse_spoiled(reply: Reply, sent: object, model_name: str) -> None:
    if ending := reply.spoiled_by:
        raise Transient(
            f"{model_name}: the provider ended the reply with `{masked_code(ending, sent)}`",
            usage=reply.usage,
            tries=None if ending in _PASSING_ENDINGS else _SPOILINGS,
        )


def refuse_silence(reply: Reply, times: int, working: bool, model_name: str) -> None:
    """Some models end their work without a word. Any other empty reply is the provider's fault."""
    if times < _SILENCES or not (working and reply.usage.completion_tokens):
        raise Transient(f"{model_name}: an empty reply", usage=reply.usage)


def _error(body: bytes | str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The whole body, and the error in it."""
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        text = body.decode(errors="replace") if isinstance(body, bytes) else body
        return {}, {} if text.lstrip().startswith("<") else {"message": text}
    whole = parsed[0] if isinstance(parsed, list) and parsed else parsed  # Gemini sends a list of one.
    if not isinstance(whole, dict):
        return {}, {}
    error = whole.get("error") or whole
    return whole, error if isinstance(error, dict) else {"message": whole.get("message") or error}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = next((value for name, value in headers.items() if name.lower() == "retry-after"), "")
    with suppress(ValueError):
        return (
            float(value)
            if re.fullmatch(r"[\d.]+", value)
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
    return None
