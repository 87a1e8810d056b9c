"""Tokens and money. `None` means unknown, and an unknown part makes a sum unknown."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from fedskill.common.base import Frozen

Role = Literal["agent", "patcher", "rollout", "server", "judge"]
"""Who spent it. `rollout` is an evolver's extra attempts; `judge` is the audit, not the method."""

_Number = TypeVar("_Number", int, float)


class Usage(Frozen):
    calls: int | None = 0
    prompt_tokens: int | None = 0
    """Includes the cached ones."""
    cached_tokens: int | None = 0
    completion_tokens: int | None = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: _add(value, getattr(other, name)) for name, value in self})


UNKNOWN = Usage(calls=None, prompt_tokens=None, cached_tokens=None, completion_tokens=None, cost_usd=None)
UNCOUNTED = UNKNOWN.model_copy(update={"calls": 1})
"""One call whose tokens the provider did not report."""


def total(usages: Iterable[Usage]) -> Usage:
    return sum(usages, Usage())


def _add(left: _Number | None, right: _Number | None) -> _Number | None:
    return None if left is None or right is None else left + right
