"""`fedskill tasks`: list, check, install, convert, twin, export or fetch tasks."""

import argparse
import os
import shlex
import textwrap
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from fedskill.common.base import derive_seed
from fedskill.errors import BadInput, Outage
from fedskill.llm import Models, access
from fedskill.protocol.tasks import Task
from fedskill.protocol.usage import Usage
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore
from fedskill.sweep import options
from fedskill.trial import sandboxes, tasks
from fedskill.trial.sandboxes.base import Limits
from fedskill.trial.tasks import TaskFamily, convert, plugged, proof
from fedskill.trial.tasks.convert.kernelbench import MAX_ELEMENTS
from fedskill.trial.tasks.export import export
from fedskill.trial.tasks.harbor import lacks_reference
from fedskill.trial.tasks.outside import Outside
from privacy.output import printable
from tasks_manifest.kit.planter import SEATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, about: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=about, description=about)
        added.set_defaults(action=_ACTIONS[name])
        return added

    listing = action("list", "show each family's tasks in round order, and those that cannot be run")
    check = action("check", "prove that the reference solution passes, and wrong work or none fails")
    install = action("install", "download the Python packages that tasks need to run in bubblewrap")
    exporting = action("export", "write the built-in families as Harbor tasks")
    converting = action("convert", "make Harbor tasks from a checkout of another benchmark, or from briefs")
    twins = action("twins", "have a model write a training twin of each task, and keep the sound ones")
    fetch = action("fetch", "download SkillFlow's tasks, and check them against the manifest")
    image = action("image", "build the base image that SkillFlow's tasks start from")
    for chooser in (listing, check, install, twins, exporting, fetch):
        chooser.add_argument("--family", action="append", metavar="NAME", help="only this one; repeatable")
    for outside in (fetch, image):
        outside.add_argument("benchmark", choices=["skillflow"])
    fetch.add_argument(
        "folder", nargs="?", type=Path, default="skillflow", metavar="DIR", help="default: %(default)s"
    )
    for reader in (listing, check):
        reader.add_argument(
            "folder", nargs="?", type=Path, metavar="DIR", help="Harbor families (default: the built-in ones)"
        )
    for chooser in (listing, check, exporting):
        _borrow(chooser, "--family-option")
    check.add_argument("--sandbox", metavar="NAME", help="default: the lightest that is safe for the tasks")
    check.add_argument("-n", type=int, metavar="N", help="tasks at a time (default: one per core)")
    converting.add_argument("format", choices=list(convert.FORMATS))
    converting.add_argument("source", type=Path, metavar="SOURCE")
    converting.add_argument(
        "--max-elements",
        type=int,
        metavar="N",
        help=f"in a KernelBench problem's inputs (default: {MAX_ELEMENTS})",
    )
    for given in (exporting, install, converting, twins):
        given.add_argument("folder", type=Path, metavar="DIR")
    twins.add_argument("twins", type=Path, metavar="TWINS", help="where they go; give it to a run as --twins")
    twins.add_argument(
        "--run-dir",
        type=Path,
        default="reports/twins",
        metavar="DIR",
        help="for the model's replies and their cost",
    )
    _borrow(twins, "--models", "--model", "--api-base", "--max-tokens", "--max-cost", "--sandbox")
    twins.set_defaults(max_turns=None)
    check.add_argument(
        "--every-rule", action="store_true", help="try each unwritten rule in each task, not only the seat's"
    )
    for generator in (check, exporting):
        options.declare_offices(generator.add_argument)
        generator.add_argument(
            "--seat", type=int, default=0, metavar="N", help="whose office and private values (default: 0)"
        )
        generator.add_argument(
            "--seed", type=int, default=0, metavar="N", help="of built-in data (default: 0)"
        )


def _borrow(parser: argparse.ArgumentParser, *names: str) -> None:
    """These options, as a sweep has them."""
    options.declare(lambda name, **details: name in names and parser.add_argument(name, **details))


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _chosen(folder: Path | None, args: argparse.Namespace) -> list[TaskFamily]:
    offices, names = options.offices(args, folder), args.family
    known = tasks.families(folder, **offices)
    own = [] if folder else list(dict.fromkeys(filter(plugged.is_named, names or ())))
    if not 0 <= getattr(args, "seat", 0) < SEATS:
        raise BadInput(f"the seat must be from 0 to {SEATS - 1}, not {args.seat}")
    if unknown := [name for name in names or () if name not in (*known, *own)]:
        raise BadInput(f"unknown family {unknown[0]!r}: choose from {', '.join(known)}")
    chosen = [family for name, family in known.items() if not names or name in names]
    return [*chosen, *plugged.families(own, dict(getattr(args, "family_option", ())), **offices)]


def _list(args: argparse.Namespace) -> int:
    families = _chosen(args.folder, args)
    refused = 0
    for family in families:
        print(family.name)
        survey = family.survey() if isinstance(family, Outside) else {}
        for number, name in enumerate(family.task_names, 1):
            print(f"  {number:2} {name}")
            if isinstance(task := survey.get(name), BadInput):
                print(f"     refused: {task}")
                refused += 1
            elif task and not task.environment.workspace and (why := sandboxes.unready(task)):
                print(f"     not in bubblewrap: {why}")
    print(_count(families) + (f", {refused} refused" if refused else ""))
    return 0


def _surveyed(families: list[TaskFamily]) -> dict[str, Task | BadInput]:
    outside = [family for family in families if isinstance(family, Outside)]
    return {f"{family.name}/{name}": task for family in outside for name, task in family.survey().items()}


def _sandbox(args: argparse.Namespace, families: list[TaskFamily]) -> str:
    """A task that is refused, or that this sandbox cannot run, fails alone, and the others go on."""
    runnable = [task for task in _surveyed(families).values() if isinstance(task, Task)]
    needs_image = any(not task.environment.workspace for task in runnable)
    return sandboxes.choose(args.sandbox, trusted=args.folder is None, needs_image=needs_image, tasks=())


def _check(args: argparse.Namespace) -> int:
    if args.n is not None and args.n < 1:
        raise BadInput(f"-n must be at least 1, not {args.n}")
    families = _chosen(args.folder, args)
    name = _sandbox(args, families)
    sandbox = sandboxes.sandbox(name)
    every = [(family, index) for family in families for index in range(len(family.task_names))]
    sound = 0
    # Unlike an executor's, these threads end at once on Ctrl-C.
    with ThreadPool(args.n or os.cpu_count()) as pool:
        results = pool.imap(
            lambda task: proof.problems(*task, args.seed, sandbox, args.seat, args.every_rule), every
        )
        for (family, index), problems in zip(every, results, strict=True):
            sound += _show(f"{family.name}/{family.task_names[index]}", problems)
    print(f"{sound} of {len(every)} tasks are sound in the {name} sandbox")
    if unproven := sum(
        isinstance(task, Task) and lacks_reference(task) for task in _surveyed(families).values()
    ):
        print(f"only doing nothing was tried on the {unproven} with no reference solution")
    return int(sound < len(every))


def _install(args: argparse.Namespace) -> int:
    from fedskill.trial.sandboxes.lasting.building import Built

    sandboxes.choose("bubblewrap", trusted=False, needs_image=False)
    every = _surveyed(_chosen(args.folder, args))
    ready = 0
    for name, task in every.items():
        try:
            if isinstance(task, BadInput):
                raise task
            if not task.environment.workspace:
                built = Built.of(task, Limits())
                for layer in built.missing:
                    print(f"pip install {shlex.join(layer.arguments)}", flush=True)
                    layer.make()
                built.files()
            ready += _show(name, [])
        except (BadInput, Outage) as error:
            _show(name, [str(error)])
    print(f"{ready} of {len(every)} tasks are ready for --sandbox=bubblewrap")
    return int(ready < len(every))


def _convert(args: argparse.Namespace) -> int:
    if args.max_elements is not None and (args.format != "kernelbench" or args.max_elements < 1):
        raise BadInput("--max-elements takes a positive number, and goes with kernelbench")
    given = {"max_elements": args.max_elements} if args.max_elements else {}
    results = list(convert.convert(args.format, args.source, args.folder, **given))
    for source, reason in results:
        if reason:
            print(printable(f"left out {source.family}/{source.name}: {reason}"))
    written = sum(reason is None for _, reason in results)
    print(f"wrote {written} of {len(results)} tasks to {args.folder}. {convert.FORMATS[args.format].NOTE}")
    return int(not written)


def _twins(args: argparse.Namespace) -> int:
    from fedskill.trial.tasks import twins

    families = _chosen(args.folder, args)
    if args.twins.resolve().is_relative_to(args.folder.resolve()):
        raise BadInput(f"{args.twins} is inside {args.folder}, where its twins would be scored as tasks")
    roster = options.chosen_roster(args)
    if roster.models[roster.server].simulated:
        raise BadInput("a simulated model cannot write a twin: give --model or --models")
    roster = access.affordable(roster, args.models or "--model", args.max_cost)
    sandbox, run = sandboxes.sandbox(_sandbox(args, families)), RunStore(args.run_dir)
    every, kept, spent = _surveyed(families), 0, Usage()
    with run.lock("twins"):
        (run.folder / ".gitignore").write_text("*\n")  # It holds the tasks' values.
        models = Models.of(roster, Budget(run, args.max_cost), CellStore(run.folder))
        for name, task in every.items():
            if isinstance(task, BadInput) or (args.twins / name).exists():
                kept += _show(name, [str(task)] if isinstance(task, BadInput) else [])
                continue
            model = models.open(roster.server, "patcher", "twins", derive_seed(name))
            if fault := twins.write(task, args.twins / name, model, sandbox):
                model.forget(twins.TRIES)
            kept += _show(name, [fault] if fault else [])
            spent += model.usage
    cost = "an unknown cost" if spent.cost_usd is None else f"${spent.cost_usd:.2f}"
    print(f"{kept} of {len(every)} tasks have a twin in {args.twins}; model calls: {spent.calls}, at {cost}")
    return int(kept < len(every))


def _export(args: argparse.Namespace) -> int:
    families = _chosen(None, args)
    export(families, args.folder, args.seed, args.seat)
    print(f"wrote {_count(families)} to {args.folder}")
    return 0


def _fetch(args: argparse.Namespace) -> int:
    from fedskill.trial.tasks import skillflow

    sound = True
    for family in skillflow.families(args.family):
        skillflow.fetch(family, args.folder)
        sound &= _show(family, list(skillflow.differences(family, args.folder)))
    print(f"run them with --tasks={shlex.quote(str(args.folder))}, after `fedskill tasks image skillflow`")
    return int(not sound)


def _image(args: argparse.Namespace) -> int:
    from fedskill.trial.sandboxes.docker import engine, images

    with engine.connect() as api:
        print("built", *images.build_skillflow_base(api, partial(print, end="", flush=True)))
    return 0


def _show(name: str, problems: list[str]) -> bool:
    lines = [f"{'FAIL' if problems else 'ok':5} {name}", *(textwrap.indent(p, " " * 6) for p in problems)]
    print(*lines, sep="\n", flush=True)
    return not problems


def _count(families: list[TaskFamily]) -> str:
    total = sum(len(family.task_names) for family in families)
    return (
        f"{len(families)} {'family' if len(families) == 1 else 'families'}, {total} task{'s' * (total != 1)}"
    )


_ACTIONS = {
    "list": _list,
    "check": _check,
    "install": _install,
    "convert": _convert,
    "twins": _twins,
    "export": _export,
    "fetch": _fetch,
    "image": _image,
}
