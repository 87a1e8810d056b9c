"""The limits on a call's time, context and reply. A trial that one of them spoils is not scored."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from fedskill.config.rosters import ModelSpec
from fedskill.errors import Barred, ContextOverflow, Outage
from fedskill.llm.faults import Transient
from fedskill.llm.messages import Reply
from fedskill.protocol.usage import UNCOUNTED, Usage

Result = TypeVar("Result")

# Tokenizers split a text about so before they look up its tokens, which are therefore no fewer.
_PIECES = re.compile(r"[ -@\[-`{-~]?[^\0-@\[-`{-\x7f]+|\d{1,3}| ?[!-/:-@\[-`{-~]+\n*|\s+")
_SMALLEST_CUT = 1024
"""Ollama keeps at least half of its context, which is at least 2,048 tokens."""


def timed_out(spec: ModelSpec) -> Transient:
    """The provider may finish, and bill, a call that we have stopped waiting for."""
    return Transient(f"{spec.model}: no answer within its `timeout` of {spec.timeout:g} s", usage=UNCOUNTED)


def in_time(spec: ModelSpec, call: Callable[[], Result]) -> Result:
    """An HTTP client's own timeout is per read, and starts again with each keep-alive byte."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            future.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    thread.join(spec.timeout)
    if not future.done():
        raise timed_out(spec)
    return future.result()


def refuse_cut_prompt(spec: ModelSpec, texts: Iterable[str], tools: object, usage: Usage) -> None:
    """Ollama drops what does not fit its context without an error. Only the count of tokens shows it."""
    read = usage.prompt_tokens or 0
    # Paid providers count cached tokens in many ways, so there only a context's very size is suspect.
    if spec.simulated or read < _SMALLEST_CUT or (spec.costs_money and (read + 4) % _SMALLEST_CUT > 8):
        return
    text = "\n".join([*texts, *_descriptions(tools)])
    # Each estimate alone would be too high for some text: one for padding, the other for dense tables.
    if read >= len(text) / 4.5 or read >= 0.8 * len(_PIECES.findall(text)):
        return
    # A count that is a context's very size gives the server's, which may be less than the roster's.
    is_smaller = (read + 1) % (2 * _SMALLEST_CUT) <= 1 and read + 1 < spec.context_tokens
    if 2 * read >= spec.context_tokens and not is_smaller:
        raise ContextOverflow(f"{spec.model}: the request does not fit its context")
    raise Outage(
        f"{spec.model}: its server cut a prompt of {len(text):,} characters to {read:,} tokens. "
        f"Give it a context of {spec.context_tokens:,} tokens (for Ollama, OLLAMA_CONTEXT_LENGTH), "
        "or lower `context_tokens`"
    )


def is_endless(reply: Reply, spec: ModelSpec) -> bool:
    """Whether a cut reply spent its second half repeating one passage, so that any limit would cut it."""
    text = reply.text + "".join(call.arguments for call in reply.calls)
    half = text[len(text) // 2 :]
    period = half.find(half[: len(half) // 2], 1)
    return len(text) >= spec.reply_tokens and period > 0 and half[period:] == half[:-period]


def cut_replies(spec: ModelSpec) -> Outage:
    return Barred(
        f"{spec.model}: its replies were cut off at the limit of {spec.reply_tokens:,} tokens. "
        "Raise `max_output_tokens` (--max-tokens), in a new run folder"
    )


def no_room(spec: ModelSpec) -> Outage:
    return Outage(
        f"{spec.model}: the agent's first request does not fit its context. Give its server at least the "
        f"{spec.context_tokens:,} tokens of `context_tokens`, or lower `max_output_tokens`"
    )


def context_problem(spec: ModelSpec, agent: str, needed: int) -> str | None:
    """`needed` is the agent's opening prompt, with room for a task and one command's output."""
    if spec.context_tokens - spec.reply_tokens >= needed:
        return None
    return (
        f"{agent} needs {needed:,} tokens of context beside the reply, and {spec.model} has `context_tokens` "
        f"of {spec.context_tokens:,}, of which {spec.reply_tokens:,} are kept for `max_output_tokens`"
    )


def _descriptions(tools: object) -> Iterator[str]:
    if isinstance(tools, list):
        for tool in tools:
            yield from _descriptions(tool)
    elif isinstance(tools, dict) and not tools.get("defer_loading"):
        for name, part in tools.items():
            yield from [part] if name == "description" and isinstance(part, str) else _descriptions(part)
