"""Opens a run folder for a command: it is new, or it is extended, or the command is refused."""

from collections.abc import Sequence
from pathlib import PurePath

from fedskill import __version__
from fedskill.client import adversaries, evolvers, filters
from fedskill.common import prompts, registry
from fedskill.common.base import digest
from fedskill.errors import BadInput
from fedskill.llm import simulation
from fedskill.records.cells import Cell, RunRecord
from fedskill.records.store import RunStore
from fedskill.sweep.spec import Sweep
from tasks_manifest.kit.spec import EDITION


def begin(sweep: Sweep, cells: Sequence[Cell], command: str, options: str) -> None:
    run, wanted = RunStore(sweep.run_dir), identity(sweep, cells)
    fresh = RunRecord(
        version=__version__,
        roster=sweep.roster.name,
        simulated=sweep.roster.simulated,
        tasks=sweep.tasks.name if sweep.tasks else "built-in",
        shared_data=sweep.tasks is not None,
        protocol="frozen" if sweep.frozen else "federated",
    )
    try:
        with run.lock("run"):
            stored = run.record() or fresh
            _refuse_changes(sweep, stored, wanted)
            added = {
                "identity": stored.identity | wanted,
                "sandboxes": tuple(sorted({*stored.sandboxes, sweep.sandbox})),
                "commands": tuple(dict.fromkeys([*stored.commands, command])),
                "options": options,
                "planned": tuple(sorted({*stored.planned, *cells}, key=lambda cell: cell.id)),
            }
            run.save_record(stored.model_copy(update=added))
    except OSError as error:
        raise BadInput(f"cannot write to --run-dir={sweep.run_dir}: {error.strerror}") from error


def identity(sweep: Sweep, cells: Sequence[Cell]) -> dict[str, str]:
    """A digest of each thing that these cells' results depend on."""
    families = sweep.task_families()
    found = (
        sweep.roster.identity()
        | prompts.identity()
        | simulation.identity(sweep.roster)
        | {"source of tasks": "folder" if sweep.tasks else "built-in"}
    )
    if not sweep.tasks:
        found |= {"edition": str(EDITION), "agreement": f"{sweep.agreement:g}", "feedback": sweep.feedback}
    for setting in (sweep.settings[name] for name in sorted({cell.setting for cell in cells})):
        found[f"setting {setting.name}"] = setting.identity()
        if setting.server:
            found |= registry.identity("strategy", setting.server.strategy, setting.folder)
        for one in setting.chain:
            found |= filters.identity(one.name, setting.folder)
            found["the guard's detector"] = digest(sweep.ner and PurePath(sweep.ner).name)
        for kind in setting.adversaries:
            found |= adversaries.identity(kind, setting.folder)
        for harness in {profile.harness for profile in setting.profiles(sweep.roster)}:
            found |= registry.identity("agent", harness)
    seated = {seat.evolver for seat in sweep.roster.seats if seat.evolver}
    for name in sorted({cell.evolver for cell in cells if sweep.settings[cell.setting].learn} | seated):
        found[f"evolver {name}"] = evolvers.identity(name, sweep.evolver_options)
        found |= registry.identity("evolver", name)
    for name in sweep.plugged:
        found |= registry.identity("family", name)
        own = {o: v for o, v in sweep.family_options.items() if o in registry.options_of("family", name)}
        found[f"the options of the family {name}"] = digest(own)
    if frozen := sweep.frozen:
        found |= registry.identity("agent", sweep.roster.harness)
        for cell in cells:
            found |= frozen.identity(cell, families[cell.family], sweep.rounds)
    found |= registry.identity("sandbox", sweep.sandbox)
    return found | {
        f"family {name}": families[name].digest() for name in sorted({cell.family for cell in cells})
    }


def _refuse_changes(sweep: Sweep, stored: RunRecord, wanted: dict[str, str]) -> None:
    if stored.imported:
        raise BadInput(f"{sweep.run_dir} holds imported logs: choose another --run-dir")
    if (stored.protocol == "frozen") != bool(sweep.frozen):
        raise BadInput(
            f"{sweep.run_dir} holds a run of the {stored.protocol} protocol: choose another --run-dir"
        )
    if changed := [name for name, value in wanted.items() if stored.identity.get(name, value) != value]:
        if "edition" in changed:
            raise BadInput(
                f"{sweep.run_dir} holds edition {stored.identity['edition']} of the built-in tasks, which "
                f"is never pooled with today's edition {EDITION}: choose another --run-dir"
            )
        raise BadInput(
            f"{sweep.run_dir} holds results that these could not be pooled with. "
            f"Changed: {', '.join(changed)}. Undo the change, or choose another --run-dir."
        )
