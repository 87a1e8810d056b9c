"""`fedskill doctor`: what would stop a run on this machine, and how to mend it. It calls no model."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial

from fedskill.config.rosters import ModelSpec, Roster
from fedskill.errors import BadInput, FedskillError
from fedskill.llm import access
from fedskill.sweep import options
from fedskill.trial import agents
from privacy import AuditError, Detector, Document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.declare(parser.add_argument)
    parser.epilog = "Give it the options of the run that you have in mind."


def run(args: argparse.Namespace) -> int:
    mend = 0
    for name, check in _checks(args):
        try:
            print(f"ok    {name}: {check()}")
        except (FedskillError, AuditError) as error:
            mend += 1
            print(f"MEND  {name}: {error}".replace("\n", "\n      "))
    with suppress(BadInput):  # Reported above.
        for warning in access.retirements(options.chosen_roster(args), date.today()):
            print(f"WARN  {warning}")
    return int(mend > 0)


def _checks(args: argparse.Namespace) -> Iterator[tuple[str, Callable[[], str]]]:
    yield "roster", lambda: ", ".join(options.chosen_roster(args).models)
    yield "settings", lambda: ", ".join(options.chosen_settings(args))
    yield "evolvers", lambda: ", ".join(options.chosen_evolvers(args))
    yield "tasks", partial(_tasks, args)
    yield "detector", partial(_detector, args.ner)
    try:
        roster = options.chosen_roster(args)
    except BadInput:
        return
    yield "tasks for this roster", partial(_solvable, args, roster)
    yield "keys and prices", partial(_keys, roster, args.models or "--model")
    for harness, model in _pairs(args, roster):
        yield f"{harness} on {model}", partial(_harness, harness, roster.models[model])
    yield "sandbox", partial(_sandbox, args, roster)


def _tasks(args: argparse.Namespace) -> str:
    families = options.chosen_families(args)
    return f"{len(families)} families, {sum(len(family.task_names) for family in families)} tasks"


def _solvable(args: argparse.Namespace, roster: Roster) -> str:
    options.require_solvable(args, roster, options.chosen_families(args))
    return "none is refused"


def _detector(ner: str | None) -> str:
    detector = Detector(ner)
    if not detector.inventory([Document("probe", "Write to ana.ortiz@corp.internal today.")]):
        raise BadInput("it found no e-mail address in a test sentence: reinstall fedskill")
    return detector.name


def _keys(roster: Roster, source: str) -> str:
    paid = [name for name, spec in access.prepared(roster, source).models.items() if spec.costs_money]
    return f"a run needs --max-cost for {', '.join(paid)}" if paid else "nothing here costs money"


def _pairs(args: argparse.Namespace, roster: Roster) -> list[tuple[str, str]]:
    try:
        settings = options.chosen_settings(args).values()
    except BadInput:
        return []  # Reported above.
    return sorted({(p.harness, p.backbone) for setting in settings for p in setting.profiles(roster)})


def _harness(name: str, spec: ModelSpec) -> str:
    agents.require(name, spec)
    return "ready"


def _sandbox(args: argparse.Namespace, roster: Roster) -> str:
    return options.chosen_sandbox(args, roster, options.chosen_families(args))
