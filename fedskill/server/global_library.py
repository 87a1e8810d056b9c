"""The paper's ablation: the same agent evolves one library for all clients."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill.config.setting import ServerSpec
from fedskill.llm import Model
from fedskill.protocol.merging import Evolution, ServerState
from fedskill.protocol.messages import Upload
from fedskill.server import memory
from fedskill.server.agent import evolve_library
from fedskill.server.personalised import best_peers
from fedskill.server.reward_weighted import common_library, for_everyone
from fedskill.server.workspace import Workspace


@dataclass(frozen=True)
class GlobalLibrary:
    spec: ServerSpec

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        updated = memory.update(self.spec, state, uploads, model)
        state = updated or state
        clients = best_peers(state, uploads, None, self.spec.peers + 1)
        shown = [upload for client in clients for upload in uploads if upload.client.id == client]
        workspace = Workspace.of(common_library(state), shown, state.libraries, peers=())
        evolved = evolve_library(self.spec, state, None, workspace, model)
        evolution = for_everyone(state, evolved.library, evolved.merge)
        return evolution.model_copy(update={"memory_failed": updated is None})
