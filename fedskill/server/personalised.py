"""FederatedSkill's server: one shared memory, and one library evolved for each client."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill.common.parallel import concurrently
from fedskill.config.setting import ServerSpec
from fedskill.llm import Model
from fedskill.protocol.merging import Evolution, ServerState
from fedskill.protocol.messages import Profile, Upload
from fedskill.server import memory
from fedskill.server.agent import Evolved, evolve_library
from fedskill.server.workspace import Workspace


@dataclass(frozen=True)
class Personalised:
    spec: ServerSpec

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        updated = memory.update(self.spec, state, uploads, model)
        state = updated or state

        def evolve_for(target: Profile) -> Evolved:
            peers = best_peers(state, uploads, target, self.spec.peers)
            shown = [
                upload for client in [target.id, *peers] for upload in uploads if upload.client.id == client
            ]
            workspace = Workspace.of(state.libraries[target.id], shown, state.libraries, peers, target.id)
            return evolve_library(self.spec, state, target, workspace, model)

        evolved = dict(zip(state.clients, concurrently(evolve_for, state.clients.values()), strict=True))
        changed = {
            "libraries": {client: result.library for client, result in evolved.items()},
            "memories": {client: result.memory for client, result in evolved.items()},
        }
        merges = {client: result.merge for client, result in evolved.items()}
        return Evolution(state=state.model_copy(update=changed), merges=merges, memory_failed=updated is None)


def best_peers(
    state: ServerState, uploads: Sequence[Upload], target: Profile | None, count: int
) -> list[str]:
    """Whose work a merge is shown, so that its prompt does not grow with the federation.

    A higher reward comes first, then a patch that changes something, then a peer more like the target.
    """
    latest = {upload.client.id: upload for upload in uploads}

    def rank(peer: Profile) -> tuple[float, ...]:
        upload = latest.get(peer.id)
        merit = (
            (-upload.reward, not upload.patch.changes, -(upload.checks_passed or 0)) if upload else (0, 1, 1)
        )
        if target is None:
            return (*merit, peer.seat)
        unlike = (peer.backbone != target.backbone) + (peer.harness != target.harness)
        # Counting seats from the target's spreads the ties, so that no one client teaches all the others.
        return (*merit[:2], unlike, merit[2], (peer.seat - target.seat) % len(state.clients))

    return [peer.id for peer in sorted(state.clients.values(), key=rank) if peer != target][:count]
