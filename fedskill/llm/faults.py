"""Sorts a provider's failures by their status and structured error, never by what a model wrote."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from fedskill.errors import ContextOverflow, FedskillError, Halt, Outage
from fedskill.llm.messages import Reply
from fedskill.values.usage import Usage

_SILENCES = 3
_OVERFLOW_CODES = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
# Anthropic, vLLM, DashScope and Moonshot give an overflow no code of its own.
_OVERFLOW_WORDS = re.compile(
    r"prompt is too long|maximum context length|range of input length|model token limit", re.I
)
_NO_CREDIT_CODES = {"insufficient_quota", "exceeded_current_quota_error", "Arrearage"}


class Transient(Outage):
    """Worth another try. `usage` is what the failed try cost all the same."""

    def __init__(self, message: str, retry_after: float | None = None, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.retry_after, self.usage = retry_after, usage


def classify(status: int, body: bytes | str, headers: Mapping[str, str], model_name: str) -> FedskillError:
    """The result never quotes the provider's message, which may repeat the key or the prompt."""
    error = _error(body)
    codes = {str(error.get("code")), str(error.get("type"))}
    if status in (401, 403):
        return Halt(f"{model_name}: the provider refused the key (HTTP {status})")
    # DashScope also says `insufficient_quota` for its per-minute limit, so a 429 is always waited out.
    if status == 402 or (status != 429 and codes & _NO_CREDIT_CODES):
        return Halt(f"{model_name}: the account has no credit left (HTTP {status})")
    if status == 404 or "model_not_found" in codes:
        return Halt(f"{model_name}: the provider does not know this model or this api_base (HTTP {status})")
    if (
        status == 413
        or codes & _OVERFLOW_CODES
        or (status == 400 and _OVERFLOW_WORDS.search(str(error.get("message"))))
    ):
        return ContextOverflow(f"{model_name}: the request does not fit its context")
    if status in (408, 409, 425, 429) or status >= 500:
        return Transient(f"{model_name}: HTTP {status}", _retry_after(headers))
    return Outage(f"{model_name}: the provider rejected the request (HTTP {status})")


def refuse_silence(reply: Reply, times: int, working: bool, model_name: str) -> None:
    """Some models end their work without a word. Any other empty reply is the provider's fault."""
    if times < _SILENCES or not (working and reply.usage.completion_tokens):
        raise Transient(f"{model_name}: an empty reply", usage=reply.usage)


def _error(body: bytes | str) -> dict[str, object]:
    with suppress(ValueError, AttributeError):
        parsed = json.loads(body)
        error = parsed.get("error", parsed)
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = next((value for name, value in headers.items() if name.lower() == "retry-after"), "")
    with suppress(ValueError):
        return (
            float(value)
            if re.fullmatch(r"[\d.]+", value)
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
    return None
