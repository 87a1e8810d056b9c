"""Collects a command's output as it comes."""

from collections.abc import Callable

from fedskill.errors import Outage
from fedskill.trial.sandboxes.base import Output

ANNOUNCE = r"printf '\036'"
"""A box runs this before each command, so that failing to start never passes for a failed command."""
_ANNOUNCEMENT = b"\036"


class Capture:
    def __init__(self, limit: int, until: Callable[[str], bool] | None, hidden: str = "") -> None:
        """`hidden` is cut from the text wherever it occurs."""
        self._limit, self._until, self._hidden = limit, until, [hidden]
        self._bytes = bytearray()
        self._line_start = 0
        self._started = False
        self._flooded = False
        self._satisfied = False

    @property
    def enough(self) -> bool:
        return self._flooded or self._satisfied

    def hide(self, text: str) -> None:
        self._hidden.append(text)

    def feed(self, chunk: bytes) -> None:
        if not self._started and _ANNOUNCEMENT in chunk:
            self._started, chunk = True, chunk.partition(_ANNOUNCEMENT)[2]
            self._bytes.clear()
            self._line_start = 0
        known = len(self._bytes)
        self._flooded |= known + len(chunk) > self._limit
        self._bytes += chunk[: self._limit - known]
        while self._until and not self._satisfied and (end := self._bytes.find(b"\n", known)) >= 0:
            self._satisfied = self._until(self._text(self._bytes[self._line_start : end]))
            self._line_start = known = end + 1

    def output(self, exit_code: int | None, *, timed_out: bool = False, overran: str | None = None) -> Output:
        if not self._started and not timed_out:
            raise Outage(f"the sandbox could not start a command: {self._text(self._bytes).strip()}")
        if self._until and not self.enough and (last := self._bytes[self._line_start :]):
            self._line_start = len(self._bytes)
            self._until(self._text(last))
        note = f"\n[The command passed the sandbox's limit on {overran}.]\n" if overran else ""
        # Whether such a command had time to end by itself is a race, which must not show.
        cut_short = self.enough or timed_out or overran
        return Output(
            self._text(self._bytes) + note,
            None if cut_short else exit_code,
            timed_out=timed_out,
            flooded=self._flooded,
            overran=overran,
        )

    def _text(self, data: bytearray) -> str:
        text = data.decode(errors="replace")
        for hidden in self._hidden:
            text = text.replace(hidden, "")
        return text
