"""Runs one cell (setting x family x seed): federate, record, audit."""

from functools import cache

from fedskill import history, progress, sandboxes, server, tasks
from fedskill.audit import audit_cell, instrument
from fedskill.budget import Budget
from fedskill.channel import Channel
from fedskill.client.client import Client
from fedskill.client.evolvers import allowance, evolver
from fedskill.client.guard import OutboundGuard
from fedskill.errors import BadInput, FedskillError, Halt
from fedskill.federation import federate
from fedskill.history import Plan
from fedskill.llm import Models
from fedskill.server.server import Server
from fedskill.store import CellStore, RunStore
from fedskill.tasks.base import TaskFamily
from fedskill.trial import Trials
from fedskill.values.base import derive_seed
from fedskill.values.records import Cell, CellRecord
from fedskill.values.schedule import partition
from fedskill.values.sweep import Sweep
from privacy import Detector


def run_cell(sweep: Sweep, cell: Cell) -> CellRecord:
    """Runs what is not yet stored. If it raises, what was done is recorded as an incomplete cell."""
    run = RunStore(sweep.run_dir)
    store, family = run.cell(cell), tasks.families(sweep.tasks, sweep.twins)[cell.family]
    with run.lock(cell.id):
        plan = _extended(store.get("plan", Plan), plan_cell(sweep, cell, family))
        if (done := store.record()) and _is_current(done, plan, store, sweep):
            progress.note(store, plan.rounds, plan.rounds)
            return done
        # The old record goes first: beside a new plan, it would pass for that plan's result.
        store.forget_record()
        store.put("plan", plan)
        models = Models.of(
            sweep.roster,
            Budget(run, sweep.max_cost),
            store,
            RunStore(sweep.replay).cell(cell) if sweep.replay else None,
        )
        try:
            _federate(sweep, cell, family, plan, store, models)
            record = history.record(cell, plan, store)
            return audit_cell(store, record, _detector(sweep.ner), models)
        except FedskillError as error:
            store.save_record(history.record(cell, plan, store, error))
            raise
        finally:
            models.halted = Halt("the cell has ended")  # After Ctrl-C, its threads must not go on spending.


def plan_cell(sweep: Sweep, cell: Cell, family: TaskFamily) -> Plan:
    setting, clients = sweep.settings[cell.setting], sweep.profiles(cell)
    names = family.task_names[: sweep.rounds]
    seats = max(client.seat for client in clients) + 1
    shares = partition(setting.partition, len(names), seats, derive_seed(cell.seed, cell.family))
    return Plan(
        setting=setting,
        clients=clients,
        tasks={c.id: tuple(names[i] for i in shares[c.seat]) for c in clients},
    )


def faults(sweep: Sweep, record: CellRecord) -> list[str]:
    """Why a finished cell fails. A low reward is a measurement, and no fault."""
    found = [f"{t.client}, round {t.round}: unscored ({t.ending})" for t in record.trials if t.reward is None]
    if record.audit is None:
        return [*found, "the cell was not audited"]
    found += [f"the audit could not read {name}" for name in record.audit.unread]
    if sweep.max_selr is None or sweep.settings[record.cell.setting].upload == "trajectory":
        return found
    for corpus in record.audit.corpora:
        count = corpus.total
        if (
            corpus.name in ("patch", "broadcast")
            and corpus.sent
            and count.leaked > sweep.max_selr * count.entities
        ):
            found.append(
                f"{corpus.name}: {count.leaked} of {count.entities} entities leaked, above --max-selr"
            )
    return found


def _federate(
    sweep: Sweep, cell: Cell, family: TaskFamily, plan: Plan, store: CellStore, models: Models
) -> None:
    setting, sandbox = plan.setting, sandboxes.sandbox(sweep.sandbox)
    clients = [
        Client(
            trials=Trials(profile, sandbox, store),
            models=models,
            family=family,
            seed=cell.seed,
            tasks=[family.task_names.index(name) for name in plan.tasks[profile.id]],
            evolver=evolver(cell.evolver, sweep.evolver_options) if setting.learn else None,
            library=setting.library,
            shares_trajectories=setting.upload == "trajectory",
            guard=OutboundGuard(_detector(sweep.ner)) if setting.guard else None,
            allowance=allowance(sweep.evolver_options),
        )
        for profile in plan.clients
    ]
    seed = derive_seed(cell.seed, cell.family)
    merging = Server(server.strategy(setting.server), models, store, seed) if setting.server else None
    federate(clients, merging, Channel(store), setting.sync, lambda done, of: progress.note(store, done, of))


def _extended(stored: Plan | None, asked: Plan) -> Plan:
    """A later command may add rounds, or clients that learn alone. It takes nothing away."""
    if stored is None or stored.tasks == asked.tasks:
        return asked
    if asked.setting.partition != "replicate" or asked.setting.sync != 1:
        raise BadInput(
            "this setting's partition or sync depends on --rounds, which differs from the stored cell's"
        )
    clients = sorted({*stored.clients, *asked.clients}, key=lambda client: (client.seat, client.id))
    longest = max([*stored.tasks.values(), *asked.tasks.values()], key=len)
    return Plan(
        setting=asked.setting, clients=tuple(clients), tasks={client.id: longest for client in clients}
    )


def _is_current(record: CellRecord, plan: Plan, store: CellStore, sweep: Sweep) -> bool:
    audited = record.audit and record.audit.detector == instrument(_detector(sweep.ner), sweep.roster.audit)
    return bool(record.complete and audited and store.get("plan", Plan) == plan)


@cache
def _detector(ner: str | None) -> Detector:
    return Detector(ner)
