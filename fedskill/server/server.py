"""Carries the server's state from sync to sync."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fedskill.llm import Models
from fedskill.server import Strategy
from fedskill.store import CellStore, key
from fedskill.values.base import derive_seed
from fedskill.values.merging import Evolution, ServerState
from fedskill.values.messages import Update, Upload
from fedskill.values.skills import Library


@dataclass
class Server:
    strategy: Strategy
    models: Models
    store: CellStore
    seed: int
    state: ServerState = field(default_factory=ServerState)

    def sync(self, round: int, uploads: Sequence[Upload]) -> list[Update]:
        """One update for each client that the server has heard from."""
        clients = self.state.clients | {upload.client.id: upload.client for upload in uploads}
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
