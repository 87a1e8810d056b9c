"""A cell's model calls, kept so that none is paid for twice and a run can be replayed without keys."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from fedskill.common import disk
from fedskill.common.base import Frozen
from fedskill.llm.messages import Reply


class Recorded(Frozen):
    key: str
    """A digest of the model, the caller and the request with its seed."""
    reply: Reply | None
    """`None` for a request that overflowed the context."""
    seconds: float = 0
    """Of the agent's time. Only older runs counted any, and their replay must time out where they did."""
    void: bool = False
    """Takes back the earlier record with this key."""


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing = Lock()

    def get(self, key: str) -> Recorded | None:
        found = self._earlier.get(key)
        return found[-1] if found and not found[-1].void else None

    def voided(self, key: str) -> int:
        """How often an earlier run took back the reply to this request."""
        return sum(recorded.void for recorded in self._earlier.get(key, ()))

    def add(self, recorded: Recorded) -> None:
        with self._writing:
            # The line break comes first, in case a killed run left half a line.
            disk.append(self.path, b"\n" + recorded.model_dump_json(exclude_defaults=True).encode())

    @cached_property
    def _earlier(self) -> dict[str, list[Recorded]]:
        found: dict[str, list[Recorded]] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):
                recorded = Recorded.model_validate_json(line)
                found.setdefault(recorded.key, []).append(recorded)
        return found
