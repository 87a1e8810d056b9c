"""Calls in a family's `solve.py` and `observe.py` that become constants when a program is made of them."""


def follows(rule: str) -> bool:
    """Whether this program obeys a house rule. The reference solution obeys them all."""
    raise RuntimeError("make a program of this file with tasks_manifest.kit.program")


def level() -> int:
    """Which of the family's tasks this program is for, counted from 1."""
    raise RuntimeError("make a program of this file with tasks_manifest.kit.program")
