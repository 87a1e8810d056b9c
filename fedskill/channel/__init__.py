"""The only way between a client and the server. What it delivers is read back from what it recorded."""

from collections.abc import Callable, Mapping
from math import inf
from typing import TypeVar

from fedskill.protocol.messages import Invitation, Participant, Update, Upload
from fedskill.protocol.steps import Sent
from fedskill.records.store import CellStore, key

_Message = TypeVar("_Message", Sent, Update)


class Channel:
    def __init__(self, store: CellStore, delays: Mapping[str, int] | None = None) -> None:
        """`delays`: for how many rounds a client's uploads are under way."""
        self._store, self._delays = store, delays or {}
        self._waiting: list[Upload] = []

    def invite(self, round: int, sender: Participant) -> None:
        """Carries the reply to the server, under its true sender's name whatever it says of itself."""
        if isinstance(reply := sender(Invitation(round=round)), Upload):
            self.upload(reply.model_copy(update={"client": sender.profile, "round": round}))

    def upload(self, upload: Upload, guard: Callable[[Upload], Sent] | None = None) -> None:
        where = key("upload", upload.client.id, upload.round)
        sent = self._carry(where, Sent, lambda: guard(upload) if guard else Sent(upload=upload))
        self._waiting.append(sent.upload)

    def collect(self, round: float = inf) -> list[Upload]:
        """The uploads that have arrived since the last sync, in an order that chance has no part in."""
        arrived = [one for one in self._waiting if one.round + self._delays.get(one.client.id, 0) <= round]
        self._waiting = [one for one in self._waiting if one not in arrived]
        return sorted(arrived, key=lambda upload: (upload.round, upload.client.seat))

    def broadcast(self, update: Update) -> Update:
        return self._carry(key("update", update.client, update.round), Update, lambda: update)

    def _carry(self, where: str, kind: type[_Message], message: Callable[[], _Message]) -> _Message:
        return kind.model_validate_json(self._store.once(where, kind, message).model_dump_json())
