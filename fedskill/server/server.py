"""Carries the server's state from sync to sync."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fedskill.common.base import derive_seed
from fedskill.llm import Models
from fedskill.protocol.merging import Evolution, ServerState
from fedskill.protocol.messages import Profile, Update, Upload
from fedskill.protocol.skills import Library
from fedskill.records.store import CellStore, key
from fedskill.server import Strategy


@dataclass
class Server:
    strategy: Strategy
    models: Models
    store: CellStore
    seed: int
    state: ServerState = field(default_factory=ServerState)

    def sync(self, round: int, uploads: Sequence[Upload], members: Sequence[Profile] = ()) -> list[Update]:
        """One update for each member, and for each client that the server has heard from."""
        clients = self.state.clients | {one.id: one for one in (*members, *(u.client for u in uploads))}
        before = {client: self.state.libraries.get(client, Library()) for client in clients}
        known = self.state.model_copy(update={"clients": clients, "libraries": before})

        def evolve() -> Evolution:
            model = self.models.open(
                self.models.roster.server, "server", "server", derive_seed(self.seed, round)
            )
            evolution = self.strategy.evolve(known, uploads, model) if uploads else Evolution(state=known)
            return evolution.model_copy(update={"usage": model.usage})

        self.state = self.store.once(key("evolution", "server", round), Evolution, evolve).state
        return [
            Update(client=client, round=round, patch=library.diff(self.state.libraries[client]))
            for client, library in before.items()
        ]
