"""Calls in a family's `solve.py` and `observe.py` that become constants when a program is made of them."""

from typing import Any

_NOT_A_PROGRAM = "make a program of this file with tasks_manifest.kit.program"


def follows(rule: str, party: object = None) -> bool:
    """Whether this program obeys a rule. A secret one is obeyed for its `party` alone."""
    raise RuntimeError(_NOT_A_PROGRAM)


def term(rule: str, party: object = None) -> Any:
    """The variant of an unwritten rule that this program follows, or `None`."""
    raise RuntimeError(_NOT_A_PROGRAM)


def level() -> int:
    """Which of the family's tasks this program is for, counted from 1."""
    raise RuntimeError(_NOT_A_PROGRAM)
