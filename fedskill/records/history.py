"""Reads a cell's private records back as what happened in each round, and sums them up for sharing."""

from collections.abc import Iterator
from dataclasses import dataclass

from fedskill.common.base import Frozen
from fedskill.config import grids
from fedskill.errors import FedskillError, Outage
from fedskill.protocol.merging import Evolution
from fedskill.protocol.messages import Profile, Update
from fedskill.protocol.skills import Library
from fedskill.protocol.steps import BARRED, Lesson, Receipt, Sent, Trial
from fedskill.protocol.tasks import Truth
from fedskill.protocol.usage import Role, Usage
from fedskill.records.ceilings import Rules, Schedule
from fedskill.records.cells import Cell, CellRecord, RuleResult, SyncRecord, TrialRecord
from fedskill.records.frozen import READ
from fedskill.records.plan import Plan
from fedskill.records.store import CellStore, key

__all__ = ["Plan", "Turn", "evolutions", "record", "turns"]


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
    receipt: Receipt | None = None


def turns(store: CellStore, plan: Plan) -> Iterator[Turn]:
    pooled = _pooled(store, plan) if plan.setting.pooled else {}
    for client in plan.clients:
        library = plan.library(client.id)
        for round in range(1, plan.rounds + 1):
            # An extension that was interrupted leaves records beyond the plan.
            is_planned = round <= len(plan.tasks[client.id])
            trial = store.get(key("trial", client.id, round), Trial) if is_planned else None
            lesson = store.get(key("lesson", client.id, round), Lesson) if is_planned else None
            sent = store.get(key("upload", client.id, round), Sent)
            if sent and (filtered := store.get(key("filtered", client.id, round), Sent)):
                sent = filtered.model_copy(update={"upload": sent.upload})
            update = store.get(key("update", client.id, round), Update)
            receipt = store.get(key("receipt", client.id, round), Receipt) if update else None
            before, change = library, update if plan.setting.server else lesson
            if receipt or pooled:
                library = receipt.library if receipt else pooled[round]
            elif change:
                library = library.apply(change.patch)
            yield Turn(client, round, trial, lesson, sent, update, before, library, receipt)


def _pooled(store: CellStore, plan: Plan) -> dict[int, Library]:
    """The one library, at the end of each round."""
    found = {0: plan.setting.library}
    for round in range(1, plan.rounds + 1):
        found[round] = found[round - 1]
        for client in plan.clients:
            if lesson := store.get(key("lesson", client.id, round), Lesson):
                found[round] = found[round].apply(lesson.patch)
    return found


def evolutions(store: CellStore, plan: Plan) -> dict[int, Evolution]:
    found = {
        round: store.get(key("evolution", "server", round), Evolution) for round in range(1, plan.rounds + 1)
    }
    return {round: evolution for round, evolution in found.items() if evolution}


def record(cell: Cell, plan: Plan, store: CellStore, error: FedskillError | None = None) -> CellRecord:
    taken = list(turns(store, plan))
    met = {c: [_rules(store, c, n) for n in range(1, len(own) + 1)] for c, own in plan.tasks.items()}
    schedule = Schedule(met, plan.setting.sync, plan.rounds, plan.delays)
    trials: list[TrialRecord] = []
    for turn in taken:
        if turn.trial:
            rules = met[turn.client.id][turn.round - 1]
            scored = _scored(turn.client.id, turn.round, turn.trial, rules, schedule, turn.round - 1)
            trials.append(_with_lesson(scored, turn))
        elif turn.update and trials and trials[-1].client == turn.client.id:
            trials[-1] = _with_late_update(trials[-1], turn)
        if turn.receipt and turn.receipt.trials:
            trials[-1] = _with_validation(trials[-1], turn.receipt)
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
        rounds=len({name for names in plan.shares.values() for name in names}),
        complete=error is None,
        error=str(error or ""),
        baseline=plan.setting.baseline,
        learns=plan.setting.learn,
        description=plan.setting.description,
        grid=plan.setting.grid if plan.setting.varied else "",
        varied=plan.setting.varied,
        absent=plan.absent,
        threat=", ".join(
            f"{spec.count} {kind}" + f" ({grids.worded(spec.options)})" * bool(spec.options)
            for kind, spec in plan.setting.adversaries.items()
        ),
        pooled=plan.setting.pooled,
        validates=plan.setting.accept == "validate",
        design=plan.setting.identity("name", "adversaries", "accept"),
        primed=bool(plan.setting.handbook or plan.setting.library.files),
        trials=tuple(trials),
        exam=tuple(
            t for c, size in plan.exams.items() for t in _exam(store, schedule, c, plan.span(c), size)
        ),
        earlier_exams=tuple(
            t for c in plan.tasks for n in range(1, plan.span(c)) for t in _exam(store, schedule, c, n)
        ),
        syncs=tuple(_sync_record(*sync) for sync in evolutions(store, plan).items()),
        notes=tuple(sorted({note for turn in taken if turn.lesson for note in turn.lesson.notes})),
    )


def _exam(
    store: CellStore, schedule: Schedule, client: str, span: int, most: int | None = None
) -> list[TrialRecord]:
    """The tasks that a client has done of its exam after `span` tasks."""
    sat, found = store.exam(span), list[TrialRecord]()
    while len(found) != most and (trial := sat.get(key("trial", client, number := len(found) + 1), Trial)):
        found.append(
            _scored(client, span, trial, _rules(sat, client, number), schedule, min(span, schedule.rounds))
        )
    return found


def _rules(store: CellStore, client: str, round: int) -> Rules:
    truth = store.get(key("truth", client, round), Truth)
    return truth.rules if truth else ()


def _scored(
    client: str, round: int, trial: Trial, rules: Rules, schedule: Schedule, done: int
) -> TrialRecord:
    is_unverified = trial.verdict.reward is None and trial.ending.reason not in (BARRED, READ)
    passed = {check.name: check.passed for check in trial.verdict.checks}
    judging: dict[Role, Usage] = {"judge": trial.verdict.judge_usage} if trial.verdict.judge else {}
    return TrialRecord(
        client=client,
        round=round,
        task=trial.task,
        reward=trial.verdict.reward,
        checks_passed=trial.verdict.checks_passed,
        ending="no reward from the verifier" if is_unverified else trial.ending.reason,
        judge=trial.verdict.judge,
        usage={"agent": trial.usage} | judging,
        skills_listed=len(trial.ending.skills_listed),
        skills_opened=len(trial.ending.skills_opened),
        rules=tuple(
            RuleResult(name=r.name, scope=r.scope, held=r.term is not None, right=passed.get(r.check))
            for r in rules
        ),
        ceiling=schedule.ceiling(client, done, rules),
    )


def _with_lesson(scored: TrialRecord, turn: Turn) -> TrialRecord:
    lesson = turn.lesson or Lesson(status="none")
    usage = scored.usage | lesson.usage
    if turn.sent and turn.sent.usage != Usage():
        usage["patcher"] = usage.get("patcher", Usage()) + turn.sent.usage
    learnt = {
        "usage": usage,
        "rollouts": lesson.rollouts,
        "patch": lesson.status,
        "patch_truncated": lesson.truncated,
        "upload_bytes": _size(turn.sent and turn.sent.upload),
        "broadcast_bytes": _size(turn.update),
        "guard_replaced": turn.sent.replaced if turn.sent else 0,
        "guard_withheld": turn.sent.withheld if turn.sent else 0,
        "guard_altered": turn.sent.altered if turn.sent else None,
        "library_skills": len(turn.after.skills),
        "library_bytes": turn.after.size,
    }
    return scored.model_copy(update=learnt)


def _with_late_update(last: TrialRecord, turn: Turn) -> TrialRecord:
    """A client that has run out of tasks still gets broadcasts. They count with its last trial."""
    late = {
        "broadcast_bytes": (last.broadcast_bytes or 0) + _size(turn.update),
        "library_skills": len(turn.after.skills),
        "library_bytes": turn.after.size,
    }
    return last.model_copy(update=late)


def _with_validation(last: TrialRecord, receipt: Receipt) -> TrialRecord:
    tried = {
        "usage": last.usage | {"rollout": last.usage.get("rollout", Usage()) + receipt.usage},
        "rollouts": last.rollouts + receipt.trials,
        "rolled_back": last.rolled_back + receipt.rolled_back,
    }
    return last.model_copy(update=tried)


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
