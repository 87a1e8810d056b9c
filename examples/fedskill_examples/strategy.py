"""A server with no model: each client keeps its own work, and also gets the best peer's."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill import Evolution, Library, Model, ServerState, Upload


@dataclass
class BestWins:
    margin: float = 0.0
    """An option: by how much a peer's share of passed checks must exceed the client's own."""

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        libraries, scores = dict(state.libraries), dict.fromkeys(state.clients, 0.0)
        for upload in uploads:
            libraries[upload.client.id] = libraries[upload.client.id].apply(upload.patch)
            scores[upload.client.id] = upload.checks_passed or upload.reward
        best = max(scores, key=scores.__getitem__)
        for client, own in libraries.items():
            if scores[best] > scores[client] + self.margin:
                libraries[client] = Library.of(libraries[best].files | own.files)
        return Evolution(state=state.model_copy(update={"libraries": libraries}))
