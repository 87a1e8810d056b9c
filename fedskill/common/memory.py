"""Keeps a process that runs many cells from growing with each."""

import ctypes
import gc


def release() -> None:
    """A finished cell's texts lie in cycles that the collector seldom visits, and glibc keeps freed pages."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
