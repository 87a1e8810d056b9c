"""Fewer runs of Python's cycle collector while a large inventory is held."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 100_000


@contextmanager
def seldom() -> Iterator[None]:
    """Entities form no cycles, yet each full collection visits them all: a seventh of a long audit's time."""
    before = gc.get_threshold()
    if not 0 < before[0] < _ALLOCATIONS:  # The caller, or another thread, has seen to it.
        yield
        return
    gc.set_threshold(_ALLOCATIONS, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)
