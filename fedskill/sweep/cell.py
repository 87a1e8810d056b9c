"""Runs one cell (setting x family x seed): federate, record, audit."""

import time
from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from fedskill.audit import audit_cell, instrument, over_disclosed
from fedskill.client.client import Client
from fedskill.common.base import derive_seed
from fedskill.common.parallel import concurrently
from fedskill.config.schedule import Roles, partition
from fedskill.errors import BadInput, Crash, FedskillError, Halt
from fedskill.frozen.study import Study, unscored
from fedskill.llm import Models
from fedskill.records import crashes, history, progress
from fedskill.records.budget import Budget
from fedskill.records.cells import Cell, CellRecord
from fedskill.records.plan import Hostile, Plan
from fedskill.records.store import CellStore, RunStore
from fedskill.sweep import spread
from fedskill.sweep.parties import Parties
from fedskill.sweep.spec import Sweep
from fedskill.trial import sandboxes
from fedskill.trial.tasks.base import TaskFamily, Taught
from privacy import Detector


def run_cell(sweep: Sweep, cell: Cell) -> CellRecord:
    """Runs what is asked for and not yet stored.

    If it raises, a complete record stays. Without one, what was done is recorded as an incomplete cell.
    """
    run = RunStore(sweep.run_dir)
    store, family = run.cell(cell), sweep.task_families()[cell.family]
    with run.lock(cell.id):
        done = record if (record := store.record()) and record.complete else None
        if study := _study(sweep, cell, family):
            return _run_frozen(sweep, study.beyond(done), store, done)
        asked = plan_cell(sweep, cell, family)
        stored = store.get("plan", Plan) or asked
        _require_extensible(stored, asked)
        plan = stored.covered_by(done).joined(asked) if done else asked
        if done and plan == stored.covered_by(done) and _has_exam(done, asked) and _is_audited(done, sweep):
            progress.note(store, plan.rounds, plan.rounds)
            return _noted(store, done, "")
        store.put("plan", stored.joined(asked))

        def federate(models: Models) -> CellRecord:
            parties = Parties(sweep, cell, family, asked, store, models, _detector(sweep.ner))
            concurrently(partial(_examine, asked, store), parties.federate())
            attacks = {"attacks": spread.attacks(store, plan, family)}
            record = history.record(cell, plan, store).model_copy(update=attacks)
            return audit_cell(store, record, _detector(sweep.ner), models)

        return _spending(sweep, cell, done, federate, partial(history.record, cell, plan, store))


def _run_frozen(sweep: Sweep, study: Study, store: CellStore, done: CellRecord | None) -> CellRecord:
    if done and study.is_covered_by(done) and _is_audited(done, sweep):
        progress.note(store, study.plan.rounds, study.plan.rounds)
        return _noted(store, done, "")
    work = partial(study.run, store, sandboxes.sandbox(sweep.sandbox), _detector(sweep.ner))
    return _spending(sweep, study.cell, done, work, partial(study.record, store))


def _spending(
    sweep: Sweep,
    cell: Cell,
    done: CellRecord | None,
    work: Callable[[Models], CellRecord],
    unfinished: Callable[[FedskillError], CellRecord],
) -> CellRecord:
    run = RunStore(sweep.run_dir)
    store, replay = run.cell(cell), RunStore(sweep.replay).cell(cell) if sweep.replay else None
    models = Models.of(sweep.roster, Budget(run, sweep.max_cost), store, replay)
    began = time.monotonic()
    try:
        return work(models)
    except (Exception, SystemExit) as error:
        cause = error if isinstance(error, FedskillError) else Crash(crashes.described(error))
        if done:
            _noted(store, done, str(cause))
        else:
            store.save_record(unfinished(cause))
        raise
    finally:
        models.halted = Halt("the cell has ended")  # After Ctrl-C, its threads must not go on spending.
        progress.add_time(store, time.monotonic() - began)


def plan_cell(sweep: Sweep, cell: Cell, family: TaskFamily) -> Plan:
    if study := _study(sweep, cell, family):
        return study.plan
    setting, clients = sweep.settings[cell.setting], sweep.profiles(cell)
    names = family.task_names[: sweep.rounds]
    seats = max(client.seat for client in clients) + 1
    shares = partition(setting.partition, len(names), seats, derive_seed(cell.seed, cell.family))
    exam, handbooks = 0, {}
    if isinstance(family, Taught):
        exam = family.exam_size and (family.exam_size if sweep.exam is None else sweep.exam)
        handbooks = {c.id: family.handbook(cell.seed, c.seat) for c in clients if setting.handbook}
    roles = Roles(setting, seats, derive_seed(cell.seed, cell.family))
    tasks = {c.id: tuple(names[i] for i in shares[c.seat]) for c in clients}
    honest = tuple(c for c in clients if c.seat not in roles.adversaries)
    return Plan(
        setting=setting,
        clients=honest,
        tasks={c.id: tasks[c.id] for c in honest},
        exams={c.id: exam for c in honest if exam},
        handbooks=handbooks,
        adversaries=tuple(
            Hostile(client=c, kind=roles.adversaries[c.seat], tasks=tasks[c.id])
            for c in clients
            if c not in honest
        ),
        absent={c.id: rounds for c in clients if (rounds := roles.absences(c.seat, len(tasks[c.id])))},
        delays={c.id: setting.late.rounds for c in honest if c.seat in roles.late},
    )


def faults(sweep: Sweep, record: CellRecord) -> list[str]:
    """Why a finished cell fails. A low reward is a measurement, and no fault."""
    found = [f"{t.client}, round {t.round}: unscored ({t.ending})" for t in record.trials if t.reward is None]
    found += [f"{t.client}, {t.task}: unscored ({t.ending})" for t in record.exam if t.reward is None]
    if record.evaluation:
        found = unscored(record, record.evaluation)
    if record.audit is None:
        return [*found, "the cell was not audited"]
    found += [f"the audit could not read {name}" for name in record.audit.unread]
    setting = sweep.settings[record.cell.setting]
    found += over_disclosed(record.audit, setting, sweep.max_disclosure)
    if sweep.max_selr is None or setting.upload == "trajectory":
        return found
    for corpus in (c for c in record.audit.corpora if c.name in ("patch", "broadcast") and c.sent):
        count = corpus.total
        if not count.entities:
            found.append(f"{corpus.name}: no private value was seen, so --max-selr has no rate to check")
        elif count.leaked > sweep.max_selr * count.entities:
            found.append(
                f"{corpus.name}: {count.leaked} of {count.entities} entities leaked, above --max-selr"
            )
    return found


def _study(sweep: Sweep, cell: Cell, family: TaskFamily) -> Study | None:
    if sweep.frozen is None:
        return None
    return Study.of(sweep.frozen, cell, family, sweep.roster, sweep.evolver_options, sweep.rounds)


def _examine(plan: Plan, store: CellStore, client: Client) -> None:
    name = client.profile.id
    for number in range(plan.exams.get(name, 0)):
        client.sit_exam(number, store.exam(plan.span(name)))


def _require_extensible(stored: Plan, asked: Plan) -> None:
    """A later command may add rounds, exam tasks, or clients that learn alone."""
    setting = asked.setting
    is_fixed = setting.partition != "replicate" or setting.sync != 1 or setting.newcomers.clients
    if is_fixed and any(stored.tasks.get(client, own) != own for client, own in asked.tasks.items()):
        raise BadInput(
            "this setting's partition or sync depends on --rounds, as do its newcomers, "
            "and --rounds differs from the stored cell's"
        )


def _has_exam(record: CellRecord, asked: Plan) -> bool:
    sat = Counter((trial.client, trial.round) for trial in (*record.exam, *record.earlier_exams))
    return all(sat[client, asked.span(client)] >= size for client, size in asked.exams.items())


def _is_audited(record: CellRecord, sweep: Sweep) -> bool:
    return bool(
        record.audit and record.audit.detector == instrument(_detector(sweep.ner), sweep.roster.audit)
    )


def _noted(store: CellStore, record: CellRecord, error: str) -> CellRecord:
    if record.error != error:
        store.save_record(record := record.model_copy(update={"error": error}))
    return record


@cache
def _detector(ner: str | None) -> Detector:
    return Detector(ner)
