"""One attempt at one task: its agent, gateway, sandbox and verifier."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """These were released under this path. Listing tasks should not have to import every agent."""
    if name in ("Trials", "Logger"):
        return getattr(import_module(f"{__name__}.attempt"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
