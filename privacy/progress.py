"""Says on standard error how far a long audit is. A short one says nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 3.0
_TERMINAL_SECONDS = 0.5
_LOG_SECONDS = 10.0


@contextmanager
def shown() -> Iterator[Callable[[str], None]]:
    """Gives the function to tell. A terminal gets one line, redrawn, and a CI log a line now and then."""
    status, ended, start = ["starting"], threading.Event(), time.monotonic()
    terminal = sys.stderr.isatty()

    def show() -> None:
        # From a thread, since one large file can take minutes.
        pause, drawn = QUIET_SECONDS, ""
        while not ended.wait(pause):
            line = f"audit: {status[0]} ({time.monotonic() - start:.0f} s)"
            drawn = line.ljust(len(drawn))
            print(
                f"\r{drawn}" if terminal else line, end="" if terminal else "\n", file=sys.stderr, flush=True
            )
            pause = _TERMINAL_SECONDS if terminal else _LOG_SECONDS
        if terminal and drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=sys.stderr, flush=True)

    def tell(text: str) -> None:
        status[0] = text

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        yield tell
    finally:
        ended.set()
        thread.join()
