"""The only way between a client and the server. What it delivers is read back from what it recorded."""

from collections.abc import Callable
from typing import TypeVar

from fedskill.protocol.messages import Invitation, Participant, Update, Upload
from fedskill.protocol.steps import Sent
from fedskill.records.store import CellStore, key

_Message = TypeVar("_Message", Sent, Update)


class Channel:
    def __init__(self, store: CellStore) -> None:
        self._store = store
        self._waiting: list[Upload] = []

    def invite(self, round: int, sender: Participant) -> None:
        """Carries the reply to the server, under its true sender's name whatever it says of itself."""
        if isinstance(reply := sender(Invitation(round=round)), Upload):
            self.upload(reply.model_copy(update={"client": sender.profile, "round": min(reply.round, round)}))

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
