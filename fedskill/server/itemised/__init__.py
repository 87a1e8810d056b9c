"""A server that keeps single lessons, each with the clients and rounds that support or contradict it.

A client's library is its own patches, untouched, and those of its peers' lessons that should hold for it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.llm import Model
from fedskill.protocol.merging import Evolution, Merge, ServerState
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Library
from fedskill.server.itemised import reading
from fedskill.server.itemised.learning import Intake
from fedskill.server.itemised.ledger import Ledger, Lesson
from fedskill.server.itemised.teaching import Teaching

_KEY = "itemised"


@dataclass(frozen=True)
class Itemised:
    spec: ServerSpec = field(default_factory=ServerSpec)
    quorum: int = 1
    """How many clients must each have learnt a lesson by themselves before any other gets it."""
    reader: Literal["model", "words"] = "model"
    """What tells whether two passages agree or conflict. With `words`, no model is called."""

    def __post_init__(self) -> None:
        if self.quorum < 1:
            raise ValueError("`quorum` must be 1 or more")

    def evolve(self, state: ServerState, uploads: Sequence[Upload], model: Model | None) -> Evolution:
        ledger = _ledger(state)
        ledger.round = max([ledger.round, *(upload.round for upload in uploads)])
        intake = Intake(ledger, dict(state.libraries), {client: [] for client in state.libraries})
        for upload in sorted(uploads, key=lambda upload: (upload.round, upload.client.seat)):
            intake.take(upload)
        reader, fallback = model if self.reader == "model" else None, ""
        for offers in reading.batches(intake.offers, reader):
            found = reading.by_model(ledger, offers, reader, self.spec.max_turns) if reader else None
            if reader and found is None:
                fallback = "the model gave no valid reading, so passages were compared by their words"
            intake.enter(offers, reading.by_words(ledger, offers) if found is None else found)
        intake.settle()
        taught = self._teach(state, ledger, intake.libraries)
        merges = {
            client: Merge(decisions=(*intake.decisions[client], *merge.decisions), fallback=fallback)
            for client, merge in taught.merges.items()
        }
        return Evolution(state=taught.state, merges=merges)

    def lessons(self, state: ServerState) -> list[Lesson]:
        return list(_ledger(state).lessons.values())

    def withdraw(self, state: ServerState, lesson: str) -> ServerState:
        """Takes a lesson, by its id, out of every library. It is never passed on again."""
        ledger = _ledger(state)
        if lesson not in ledger.lessons:
            raise BadInput(f"there is no lesson {lesson!r}: the server has {len(ledger.lessons)}, from L1 on")
        ledger.lessons[lesson].withdrawn = True
        return self._teach(state, ledger, state.libraries, {lesson}).state

    def withdraw_client(self, state: ServerState, client: str) -> ServerState:
        """Its word no longer counts, so what rested on it leaves its peers' libraries. It keeps its own."""
        if client not in state.clients:
            raise BadInput(f"there is no client {client!r}: choose {', '.join(state.clients)}")
        ledger = _ledger(state)
        ledger.barred = sorted({*ledger.barred, client})
        its = {name for name, lesson in ledger.lessons.items() if lesson.stances.get(client)}
        return self._teach(state, ledger, state.libraries, its).state

    def _teach(
        self,
        state: ServerState,
        ledger: Ledger,
        libraries: Mapping[str, Library],
        purged: Collection[str] = (),
    ) -> Evolution:
        taught = {
            client: Teaching(ledger, client, library, self.quorum, self.spec.max_skills)
            for client, library in libraries.items()
        }
        for teaching in taught.values():
            teaching.run(purged)
        changed = {
            "libraries": {client: teaching.library for client, teaching in taught.items()},
            "own": state.own | {_KEY: ledger.model_dump(mode="json", exclude_defaults=True)},
        }
        merges = {client: Merge(decisions=tuple(teaching.decisions)) for client, teaching in taught.items()}
        return Evolution(state=state.model_copy(update=changed), merges=merges)


def _ledger(state: ServerState) -> Ledger:
    return Ledger.model_validate(state.own.get(_KEY, {}))
