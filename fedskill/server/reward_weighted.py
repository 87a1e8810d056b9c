"""The merge without a model. It is also what the evolution agent falls back on."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedskill.config.setting import ServerSpec
from fedskill.llm import Model
from fedskill.protocol import skillfile
from fedskill.protocol.merging import EVERYONE, Decision, Evolution, Merge, ServerState
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Change, Library, Patch, skill_of


@dataclass(frozen=True)
class RewardWeighted:
    spec: ServerSpec

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model) -> Evolution:
        library, decisions = merge(common_library(state), uploads)
        return for_everyone(state, library, Merge(decisions=decisions))


def merge(library: Library, uploads: Sequence[Upload]) -> tuple[Library, tuple[Decision, ...]]:
    """Per path the highest reward wins, then an upsert, then the lower seat, then the later round."""
    offers = sorted(
        ((upload, change) for upload in uploads for change in upload.patch.changes),
        key=lambda offer: (-offer[0].reward, offer[1].op == "DELETE", offer[0].client.seat, -offer[0].round),
    )
    winners: dict[str, Change] = {}
    for _, change in offers:
        winners.setdefault(change.path, change)
    merged = library.apply(Patch(changes=tuple(winners.values())))
    invalid = {name for name in merged.skills if skillfile.problems(merged, name)}

    def decision(upload: Upload, change: Change) -> Decision:
        reason = "the highest reward for this path" if winners[change.path] is change else "outranked"
        taken = winners[change.path] is change and skill_of(change.path) not in invalid
        return Decision(
            action="absorb" if taken else "drop",
            path=change.path,
            source=upload.client.id,
            source_round=upload.round,
            reward=upload.reward,
            reason="the skill would not be valid" if skill_of(change.path) in invalid else reason,
        )

    valid = tuple(change for path, change in winners.items() if skill_of(path) not in invalid)
    return library.apply(Patch(changes=valid)), tuple(decision(*offer) for offer in offers)


def common_library(state: ServerState) -> Library:
    """Where all clients get one library, the longest-known client has it."""
    return next(iter(state.libraries.values()))


def for_everyone(state: ServerState, library: Library, merged: Merge) -> Evolution:
    libraries = dict.fromkeys(state.clients, library)
    return Evolution(state=state.model_copy(update={"libraries": libraries}), merges={EVERYONE: merged})
