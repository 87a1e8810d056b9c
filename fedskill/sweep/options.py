"""What the sweep's options resolve to."""

import argparse
import shlex
from pathlib import Path
from typing import Any

from fedskill import config, server
from fedskill.client import evolvers
from fedskill.client.adversaries import behaviour
from fedskill.client.filters import Chain, FilterContext
from fedskill.client.folders import read_library
from fedskill.common import registry, sources
from fedskill.common.base import slug
from fedskill.config.rosters import Roster
from fedskill.config.setting import Setting
from fedskill.errors import BadInput
from fedskill.frozen import experiment
from fedskill.llm import access, simulation
from fedskill.protocol.messages import Profile
from fedskill.records.cells import DEFAULT_EVOLVER
from fedskill.records.store import RunStore
from fedskill.sweep import selection
from fedskill.sweep.flags import declare as declare
from fedskill.sweep.flags import declare_offices as declare_offices
from fedskill.sweep.flags import path as path
from fedskill.sweep.spec import Sweep
from fedskill.trial import agents, sandboxes, tasks
from fedskill.trial.tasks import TaskFamily, plugged
from privacy import Detector
from tasks_manifest.kit.office import AGREEMENT
from tasks_manifest.kit.spec import EDITION

_NOBODY = Profile(id="", seat=0, backbone="", harness="")
_OFFICES = ("agreement", "feedback")
_SELECT_THE_RUN = (
    "run_dir",
    "models",
    "model",
    "api_base",
    "max_tokens",
    "max_turns",
    "tasks",
    "twins",
    "sandbox",
    "ner",
    "max_cost",
    "rounds",
    "replay",
    "exam",
    *_OFFICES,
)


def offices(given: argparse.Namespace, folder: Path | None) -> dict[str, Any]:
    """The options that shape the built-in tasks, where they were given."""
    chosen = {name: value for name in _OFFICES if (value := getattr(given, name, None)) is not None}
    if chosen and folder:
        raise BadInput(
            f"--{next(iter(chosen))} shapes the built-in tasks, and cannot change those in {folder}"
        )
    return chosen


def resolve(given: argparse.Namespace, *, dry: bool = False) -> Sweep:
    """Everything that can be wrong with the options is found here, before anything runs.

    A `dry` sweep is only counted, so it needs no key, no cap and no sandbox.
    """
    roster = chosen_roster(given) if dry else _affordable(given)
    settings, families = chosen_settings(given), chosen_families(given)
    if frozen := experiment.resolve(given, roster, families):
        settings = frozen.settings
    learners = chosen_evolvers(given, roster)
    run_dir = given.run_dir or _default_folder(given, roster, f"frozen-{frozen.train_on}" if frozen else "")
    require_solvable(given, roster, families)
    stored = RunStore(run_dir).record() if run_dir.is_dir() else None
    for setting in settings.values():
        for harness in {profile.harness for profile in setting.profiles(roster)}:
            agents.agent(harness)
    sweep = Sweep(
        run_dir=run_dir,
        roster=roster,
        settings=settings,
        families=tuple(family.name for family in families),
        sandbox="process" if dry else chosen_sandbox(given, roster, families),
        seeds=given.seeds,
        rounds=given.rounds,
        evolvers=tuple(learners),
        evolver_options=dict(given.evolver_option),
        tasks=given.tasks,
        twins=given.twins,
        ner=given.ner,
        max_selr=given.max_selr,
        max_disclosure=getattr(given, "max_disclosure", None),
        max_cost=given.max_cost,
        replay=given.replay,
        shard=given.shard or (1, 1),
        exam=given.exam,
        stored=tuple(sorted({cell.setting for cell in stored.planned})) if stored else (),
        compare=tuple(getattr(given, "compare", ())),
        frozen=frozen,
        plugged=_plugged(given),
        family_options=dict(getattr(given, "family_option", ())),
        **offices(given, given.tasks),
    )
    if unknown := [name for pair in sweep.compare for name in pair if name not in (*settings, *sweep.stored)]:
        raise BadInput(f"--compare: unknown setting {unknown[0]!r}: choose from {', '.join(settings)}")
    if frozen or not (keyword := getattr(given, "keyword", "")):
        return sweep
    wanted = {cell.setting for cell in selection.chosen(keyword, sweep.cells(), settings)}
    needed = selection.without_idle_baselines(settings, wanted | {*sweep.stored})
    return sweep.model_copy(update={"settings": needed})


def _default_folder(given: argparse.Namespace, roster: Roster, protocol: str = "") -> Path:
    """Runs that could not be pooled get folders of their own."""
    marks = [
        given.tasks and slug(given.tasks.name),
        given.agreement not in (None, AGREEMENT) and f"agreement{given.agreement:g}",
        given.feedback != "explained" and given.feedback,
        protocol,
        given.replay and "replay",
    ]
    folder = Path("reports", "-".join([roster.name, *(str(mark) for mark in marks if mark)])).resolve()
    stored = RunStore(folder).record() if folder.is_dir() else None
    if stored and stored.identity.get("edition", str(EDITION)) != str(EDITION):
        return folder.with_name(f"{folder.name}-edition{EDITION}")
    return folder


def require_solvable(given: argparse.Namespace, roster: Roster, families: list[TaskFamily]) -> None:
    offices(given, given.tasks)
    if given.tasks and getattr(given, "exam", None):
        raise BadInput(f"only the built-in tasks have an exam, and not those in {given.tasks}")
    if given.tasks and getattr(given, "max_disclosure", None) is not None:
        raise BadInput(f"--max-disclosure needs secret rules, and the tasks in {given.tasks} have none")
    instructions = {
        f"{family.name}/{name}": family.task(index, 0, 0, given.tasks)[0].instruction
        for family in (families if given.tasks and roster.simulated else ())
        for index, name in enumerate(family.task_names[: given.rounds])
    }
    simulation.require_known(roster, instructions)


def spelled(given: argparse.Namespace) -> str:
    """The options that a later command needs, to add comparable cells to this run."""
    pairs = [(name, getattr(given, name)) for name in _SELECT_THE_RUN]
    pairs += [
        (name, value) for name in ("family", "evolver", "setting_file") for value in getattr(given, name)
    ]
    pairs += [
        (name, "=".join(option))
        for name in ("evolver_option", "family_option")
        for option in getattr(given, name, ())
    ]
    pairs += [("seeds", given.seeds)] * (given.seeds > 1)
    return shlex.join(
        f"--{name.replace('_', '-')}={_short(value)}" for name, value in pairs if value is not None
    )


def _short(value: object) -> object:
    return (
        value.relative_to(Path.cwd())
        if isinstance(value, Path) and value.is_relative_to(Path.cwd())
        else value
    )


def _affordable(given: argparse.Namespace) -> Roster:
    roster = chosen_roster(given)
    if given.replay:
        RunStore(given.replay).existing_record()
        return roster
    return access.affordable(roster, given.models or "--model", given.max_cost)


def chosen_roster(given: argparse.Namespace) -> Roster:
    if given.model and given.models:
        raise BadInput("give --model or --models, not both")
    details = (given.api_base, given.max_tokens, given.max_turns)
    if given.model:
        return config.single_model(given.model, *details)
    if any(detail is not None for detail in details):
        raise BadInput(
            "--api-base, --max-tokens and --max-turns go with --model; a roster has fields for them"
        )
    return config.roster(given.models or "simulated")


def chosen_families(given: argparse.Namespace) -> list[TaskFamily]:
    known = tasks.families(given.tasks, given.twins)
    own = _plugged(given)
    if unknown := [name for name in given.family if slug(name) not in known and name not in own]:
        choices = ", ".join([*known, *registry.installed("family")])
        raise BadInput(f"unknown family {unknown[0]!r}: choose from {choices}, or give module:FAMILY")
    chosen = [known[name] for name in known if not given.family or name in map(slug, given.family)]
    return [*chosen, *plugged.families(own, dict(getattr(given, "family_option", ())))]


def _plugged(given: argparse.Namespace) -> tuple[str, ...]:
    return () if given.tasks else tuple(dict.fromkeys(filter(plugged.is_named, given.family)))


def chosen_sandbox(given: argparse.Namespace, roster: Roster, families: list[TaskFamily]) -> str:
    needs_image = any(family.needs_image for family in families)
    return sandboxes.choose(
        given.sandbox,
        trusted=roster.offline and not given.tasks,
        needs_image=needs_image,
        tasks=tasks.with_images(families),
    )


def chosen_evolvers(given: argparse.Namespace, roster: Roster | None = None) -> list[str]:
    names = sorted({*given.evolver} or {DEFAULT_EVOLVER})
    seated = [seat.evolver for seat in (roster.seats if roster else ()) if seat.evolver]
    evolvers.check(sorted({*names, *seated}), dict(given.evolver_option))
    return names


def chosen_settings(given: argparse.Namespace) -> dict[str, Setting]:
    known = config.settings(given.setting_file)
    for file in given.setting_file:
        sources.look_in(file.parent)
    for setting in known.values():
        if setting.server:
            server.strategy(setting.server, setting.folder)
        for kind, spec in setting.adversaries.items():
            behaviour(kind, spec, setting.folder)
        if any(setting.folder == file.parent for file in given.setting_file) and setting.chain:
            Chain(setting.chain, FilterContext(_NOBODY, Detector()), setting.folder)
    if given.tasks:
        if own := [path for path in given.setting_file if _has_handbook(known, path.stem)]:
            raise BadInput(
                f"{own[0]}: only the built-in tasks have a `handbook`, and not those in {given.tasks}"
            )
        known = {name: setting for name, setting in known.items() if not setting.handbook}
    if given.skills is None:
        return known
    if given.evolver or given.evolver_option:
        raise BadInput("--skills measures a library that does not change, so it takes no evolver")
    empty = known["no_skills"]
    fixed = {"name": "fixed_skills", "description": "A fixed library.", "library": read_library(given.skills)}
    return {"fixed_skills": empty.model_copy(update=fixed), "no_skills": empty}


def _has_handbook(settings: dict[str, Setting], stem: str) -> bool:
    return any(one.handbook for one in settings.values() if stem in (one.name, one.grid))
