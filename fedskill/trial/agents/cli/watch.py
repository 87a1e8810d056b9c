"""Follows a running CLI, decides when to end it, and says how it ended."""

import json
import time
from collections.abc import Callable

from fedskill.errors import ContextOverflow, Outage
from fedskill.trial.gateway.relay import Relay
from fedskill.trial.gateway.wires.base import Json
from fedskill.trial.sandboxes.base import Output

LINGER_SECONDS = 5.0
"""How long a CLI may stay, idle, after its final record."""


class Watch:
    def __init__(self, name: str, relay: Relay, outcome: Callable[[Json], bool | None]) -> None:
        self.last_words = ""
        """The end of what the CLI printed."""
        self._name, self._relay, self._outcome = name, relay, outcome
        self._succeeded: bool | None = None
        self._final_at, self._final_requests = 0.0, 0
        self._exit: int | None = None
        self._timed_out = self._left_calling = False

    def line(self, text: str) -> bool:
        """Takes a line of the launcher's, and says whether to end the CLI."""
        try:
            line = dict(json.loads(text))
        except (ValueError, TypeError):
            self.last_words = f"{self.last_words}{text}\n"[-4000:]
            line = {}
        relay = self._relay
        if (succeeded := self._outcome(line.get("record", {}))) is not None:
            self._succeeded, self._final_at = succeeded, time.monotonic()
            self._final_requests = relay.requests
        elif relay.requests > self._final_requests:
            self._succeeded = None  # It has gone back to work.
        if "exit" in line:
            self._exit, self.last_words, self._left_calling = line["exit"], line["tail"], relay.clock.calling
            return True
        if self._succeeded is not None:
            return bool(relay.fault) or time.monotonic() > self._final_at + LINGER_SECONDS
        self._timed_out = relay.clock.expired
        return bool(relay.fault) or self._timed_out or (relay.exhausted and not relay.clock.calling)

    def reason(self, output: Output) -> str:
        """A scored ending. Whatever was not the agent's own doing is raised instead."""
        relay = self._relay
        if isinstance(trouble := relay.fault or relay.rejection, ContextOverflow):
            return "context overflow"
        if trouble:
            raise trouble
        if output.overran:
            raise Outage(f"{self._name} passed the sandbox's limit on {output.overran}")
        if self._timed_out and relay.requests:
            return "timeout"
        if not relay.requests:
            raise Outage(f"{self._name} never called its model: its last output ends the trial's trajectory")
        if self._succeeded:
            return "finished"
        if relay.exhausted:
            return "turn limit"
        if self._left_calling or output.timed_out:
            raise Outage(f"{self._name} ended while it waited for the provider")
        return "finished" if self._succeeded is None and self._exit == 0 else "agent error"
