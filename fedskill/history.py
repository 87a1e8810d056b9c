"""Reads a cell's private records back as what happened in each round, and sums them up for sharing."""

from collections.abc import Iterator
from dataclasses import dataclass

from fedskill.errors import FedskillError, Outage
from fedskill.store import CellStore, key
from fedskill.values.base import Frozen
from fedskill.values.merging import Evolution
from fedskill.values.messages import Profile, Update
from fedskill.values.records import Cell, CellRecord, SyncRecord, TrialRecord
from fedskill.values.settings import Setting
from fedskill.values.skills import Library
from fedskill.values.steps import Lesson, Sent, Trial


class Plan(Frozen):
    """What a cell set out to do. It is the cell's first private record."""

    setting: Setting
    clients: tuple[Profile, ...]
    tasks: dict[str, tuple[str, ...]]
    """Each client's, in round order."""

    @property
    def rounds(self) -> int:
        return max(map(len, self.tasks.values()))


@dataclass(frozen=True)
class Turn:
    """One client's round. A step that did not happen is `None`."""

    client: Profile
    round: int
    trial: Trial | None
    lesson: Lesson | None
    sent: Sent | None
    update: Update | None
    before: Library
    after: Library


def turns(store: CellStore, plan: Plan) -> Iterator[Turn]:
    for client in plan.clients:
        library = plan.setting.library
        for round in range(1, plan.rounds + 1):
            trial = store.get(key("trial", client.id, round), Trial)
            lesson = store.get(key("lesson", client.id, round), Lesson)
            sent = store.get(key("upload", client.id, round), Sent)
            update = store.get(key("update", client.id, round), Update)
            change = update if plan.setting.server else lesson
            before, library = library, library.apply(change.patch) if change else library
            yield Turn(client, round, trial, lesson, sent, update, before, library)


def evolutions(store: CellStore, plan: Plan) -> dict[int, Evolution]:
    found = {
        round: store.get(key("evolution", "server", round), Evolution) for round in range(1, plan.rounds + 1)
    }
    return {round: evolution for round, evolution in found.items() if evolution}


def record(cell: Cell, plan: Plan, store: CellStore, error: FedskillError | None = None) -> CellRecord:
    taken = list(turns(store, plan))
    trials: list[TrialRecord] = []
    for turn in taken:
        if turn.trial:
            trials.append(_trial_record(turn, turn.trial))
        elif turn.update and trials and trials[-1].client == turn.client.id:
            trials[-1] = _with_late_update(trials[-1], turn)
    if isinstance(error, Outage):
        # Those that the outage hit are the trials that began and did not end.
        trials += [
            TrialRecord(
                client=t.client.id,
                round=t.round,
                task=plan.tasks[t.client.id][t.round - 1],
                reward=None,
                ending="outage",
            )
            for t in taken
            if not t.trial and store.keys(key("truth", t.client.id, t.round))
        ]
    return CellRecord(
        cell=cell,
        clients=plan.clients,
        rounds=len({name for names in plan.tasks.values() for name in names}),
        complete=error is None,
        error=str(error or ""),
        trials=tuple(trials),
        syncs=tuple(_sync_record(*sync) for sync in evolutions(store, plan).items()),
        notes=tuple(sorted({note for turn in taken if turn.lesson for note in turn.lesson.notes})),
    )


def _trial_record(turn: Turn, trial: Trial) -> TrialRecord:
    lesson = turn.lesson or Lesson(status="none")
    return TrialRecord(
        client=turn.client.id,
        round=turn.round,
        task=trial.task,
        reward=trial.verdict.reward,
        checks_passed=trial.verdict.checks_passed,
        ending="no reward from the verifier" if trial.verdict.reward is None else trial.ending.reason,
        usage={"agent": trial.usage, **lesson.usage},
        rollouts=lesson.rollouts,
        skills_listed=len(trial.ending.skills_listed),
        skills_opened=len(trial.ending.skills_opened),
        patch=lesson.status,
        patch_truncated=lesson.truncated,
        upload_bytes=_size(turn.sent and turn.sent.upload),
        broadcast_bytes=_size(turn.update),
        guard_replaced=turn.sent.replaced if turn.sent else 0,
        guard_withheld=turn.sent.withheld if turn.sent else 0,
        guard_altered=turn.sent.altered if turn.sent else None,
        library_skills=len(turn.after.skills),
        library_bytes=turn.after.size,
    )


def _with_late_update(last: TrialRecord, turn: Turn) -> TrialRecord:
    """A client that has run out of tasks still gets broadcasts. They count with its last trial."""
    late = {
        "broadcast_bytes": (last.broadcast_bytes or 0) + _size(turn.update),
        "library_skills": len(turn.after.skills),
        "library_bytes": turn.after.size,
    }
    return last.model_copy(update=late)


def _sync_record(round: int, evolution: Evolution) -> SyncRecord:
    return SyncRecord(
        round=round,
        usage=evolution.usage,
        merges=len(evolution.merges),
        fallbacks=sum(bool(merge.fallback) for merge in evolution.merges.values()),
        memory_failed=evolution.memory_failed,
    )


def _size(message: Frozen | None) -> int:
    return len(message.model_dump_json().encode()) if message else 0
