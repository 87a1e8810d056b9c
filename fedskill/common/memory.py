"""Keeps a process that runs many cells as small as one that has run a single cell."""

import ctypes
import gc


def release() -> None:
    """A finished cell's texts lie in cycles that the collector seldom visits, and glibc keeps freed pages."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
