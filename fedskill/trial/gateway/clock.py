"""An agent's time limit. It stands still while the agent waits for its provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition
from time import monotonic


class Clock:
    def __init__(self, seconds: float) -> None:
        self._left, self._running_since = seconds, monotonic()
        self._calls = 0
        self._changed = Condition()

    @property
    def calling(self) -> bool:
        return self._calls > 0

    @property
    def expired(self) -> bool:
        """Never during a call, which may yet turn out to be an outage."""
        with self._changed:
            return not self._calls and monotonic() - self._running_since >= self._left

    @contextmanager
    def call(self) -> Iterator[bool]:
        """Whether there is time for one more."""
        with self._changed:
            if not self._calls:
                self._left -= monotonic() - self._running_since
            self._calls += 1
        try:
            yield self._left > 0
        finally:
            with self._changed:
                self._calls -= 1
                self._running_since = monotonic()
                self._changed.notify_all()

    def wait_for_calls(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._calls)
