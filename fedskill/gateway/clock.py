"""An agent's time limit. What the provider loses in queues and failed tries is not the agent's time."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition
from time import monotonic


class Clock:
    def __init__(self, seconds: float) -> None:
        self._deadline = monotonic() + seconds
        self._credited_until = 0.0
        self._calls = 0
        self._changed = Condition()

    @property
    def calling(self) -> bool:
        return self._calls > 0

    @property
    def expired(self) -> bool:
        """Never during a call, which may yet turn out to be an outage."""
        with self._changed:
            return not self._calls and monotonic() >= self._deadline

    @contextmanager
    def call(self) -> Iterator[bool]:
        """Whether there is time for one more. Past the deadline, the calls in flight decide that."""
        with self._changed:
            self._changed.wait_for(lambda: not self._calls or monotonic() < self._deadline)
            in_time = not self.expired
            self._calls += 1
        try:
            yield in_time
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def credit(self, began: float, seconds: float) -> None:
        """Calls that waited side by side lost that time once."""
        with self._changed:
            self._deadline += max(0, began + seconds - max(began, self._credited_until))
            self._credited_until = max(self._credited_until, began + seconds)

    def wait_for_calls(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._calls)
