"""The only way between a client and the server. What it delivers is read back from what it recorded."""

from collections.abc import Callable
from typing import TypeVar

from fedskill.store import CellStore, key
from fedskill.values.messages import Update, Upload
from fedskill.values.steps import Sent

_Message = TypeVar("_Message", Sent, Update)


class Channel:
    def __init__(self, store: CellStore) -> None:
        self._store = store
        self._waiting: list[Upload] = []

    def upload(self, upload: Upload, guard: Callable[[Upload], Sent] | None = None) -> None:
        where = key("upload", upload.client.id, upload.round)
        sent = self._carry(where, Sent, lambda: guard(upload) if guard else Sent(upload=upload))
        self._waiting.append(sent.upload)

    def collect(self) -> list[Upload]:
        """The uploads since the last sync, in an order that does not depend on who finished first."""
        waiting, self._waiting = self._waiting, []
        return sorted(waiting, key=lambda upload: (upload.round, upload.client.seat))

    def broadcast(self, update: Update) -> Update:
        return self._carry(key("update", update.client, update.round), Update, lambda: update)

    def _carry(self, where: str, kind: type[_Message], message: Callable[[], _Message]) -> _Message:
        return kind.model_validate_json(self._store.once(where, kind, message).model_dump_json())
