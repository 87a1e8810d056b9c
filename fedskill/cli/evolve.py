"""`fedskill evolve`: skills from the user's own tasks or trajectories, audited before they are installed."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fedskill.client import evolvers
from fedskill.client.folders import read_library
from fedskill.errors import BadInput
from fedskill.evolving import installing
from fedskill.evolving.learning import Learned, Learning, stages
from fedskill.evolving.review import Review
from fedskill.evolving.trajectories import read_experiences
from fedskill.llm import access
from fedskill.protocol.skills import Library
from fedskill.records.budget import Budget
from fedskill.records.cells import DEFAULT_EVOLVER
from fedskill.records.store import RunStore
from fedskill.sweep import options
from fedskill.trial import agents
from privacy import AuditError, Detector
from privacy.output import printable, render

_AS_IN_THE_SWEEP = (
    *("--family", "--rounds", "--twins", "--evolver-option", "--sandbox", "--ner", "--max-cost"),
    *("--models", "--model", "--api-base", "--max-tokens", "--max-turns"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def shared(name: str, **details: Any) -> None:
        if name in _AS_IN_THE_SWEEP:
            add(name, **details)

    add, path = parser.add_argument, options.path
    paths: dict[str, Any] = {"type": path, "nargs": "+", "action": "extend", "default": [], "metavar": "PATH"}
    add("--tasks", type=path, metavar="DIR", help="a Harbor task, or a folder of them or of families")
    add("--trajectories", "--sessions", **paths, help="agent CLIs' logs or ATIF files, or folders of them")
    add("--evolver", default=DEFAULT_EVOLVER, metavar="NAME", help="default: reflect")
    add("--skills", type=path, metavar="DIR", help="start from these skills")
    add("--out", type=path, default="skills", metavar="DIR", help="where the skills go (default: skills)")
    add("--install", action="append", default=[], choices=list(installing.HOMES), help="repeatable")
    add("--overwrite", action="store_true", help="replace skills of the same names, keeping the old ones")
    add("--redact", action="store_true", help="replace the private values that the skills hold")
    add("--public", **paths, help="files or folders whose content is public anyway")
    add("--run-dir", type=path, default="reports/evolve", metavar="DIR", help="for private checkpoints")
    options.declare(shared)
    parser.epilog = "Exits 0 when the skills are clean, 1 on a leak, and 2 on an error or a lost round."


def run(args: argparse.Namespace) -> int:
    try:
        return _run(args)
    except AuditError as error:
        raise BadInput(str(error)) from error


def _run(args: argparse.Namespace) -> int:
    (learning, skipped), detector = _learning(args), Detector(args.ner)
    work, budget = RunStore(args.run_dir / learning.identity()), Budget(RunStore(args.run_dir), args.max_cost)
    if learning.roster.simulated:
        print("The roster is simulated, and knows only the built-in tasks. For a real one, give --model.")
    with work.lock("run"):
        (work.folder / ".gitignore").write_text("*\n")  # It holds private values.
        access.greet(learning.roster, budget)
        rounds = []
        for learned in learning.rounds(work, budget):
            print(_worded(learned), flush=True)
            rounds.append(learned)
        for note in sorted({note for one in rounds if one.lesson for note in one.lesson.notes}):
            _warn(note)
        code = _deliver(args, rounds[-1].library, Review.of(rounds, args.public, detector, work.folder), work)
    is_whole = not skipped and all(one.lesson and one.lesson.status != "lost" for one in rounds)
    return code or (0 if is_whole else 2)


def _learning(args: argparse.Namespace) -> tuple[Learning, Sequence[str]]:
    has_tasks = args.tasks or args.family or args.twins
    if not (has_tasks or args.trajectories):
        raise BadInput("give --tasks=DIR or --trajectories PATH, or try it on a built-in --family=SLUG")
    if missing := [path for path in args.public if not path.exists()]:
        raise BadInput(f"--public {missing[0]} does not exist")
    if args.out.exists() and not args.out.is_dir():
        raise BadInput(f"--out {args.out} is not a folder")
    settings = dict(args.evolver_option)
    evolvers.check([args.evolver], settings)
    roster = access.affordable(options.chosen_roster(args), args.models or "--model", args.max_cost)
    families = options.chosen_families(args) if has_tasks else []
    options.require_solvable(args, roster, families)
    recorded, skipped = read_experiences(args.trajectories)
    for line in skipped:
        _warn(f"skipped {line}")
    if args.trajectories and not recorded:
        raise BadInput("no trajectory could be used")
    # Without tasks no command runs, so no sandbox is needed.
    sandbox = options.chosen_sandbox(args, roster, families) if families else "process"
    start = read_library(args.skills) if args.skills else Library()
    learning = Learning(
        roster, args.evolver, settings, sandbox, stages(families, recorded, args.rounds), start
    )
    if families:
        agents.require(learning.profile.harness, roster.models[learning.profile.backbone])
    return learning, skipped


def _deliver(args: argparse.Namespace, library: Library, review: Review, work: RunStore) -> int:
    if not library.files:
        print("No skill was learned, so nothing was written.")
        return 0
    # Redaction renames or withholds a skill, and an earlier command may have written it as it was.
    former = list(library.skills)
    if args.redact:
        library, replaced, withheld = review.redacted(library, _warn)
        print(f"Redacted: {replaced} replacement(s), {withheld} file(s) withheld.")
    attic = work.folder / "replaced" if args.overwrite else None
    _place(library, [args.out], attic, former)
    if not library.files:
        return 0
    report = review.audit([args.out / name for name in library.skills])
    print(render(report))
    if report.leaks:
        _warn("the skills hold private values. To take them out, add --redact --overwrite.")
    if args.install and report.exit_code:
        _warn("nothing was installed, because the audit is not clean.")
    elif args.install:
        _place(library, [installing.skills_folder(agent) for agent in args.install], attic)
    return report.exit_code


def _place(library: Library, folders: Sequence[Path], attic: Path | None, former: Sequence[str] = ()) -> None:
    for old in installing.place(library, folders, attic, former):
        print(printable(f"A replaced skill is kept in {old.parent}."))
    for folder in folders:
        print(printable(f"{len(library.skills)} skill(s) are in {folder}."))


def _worded(learned: Learned) -> str:
    reward, lesson = learned.experience.trial.verdict.reward, learned.lesson
    if lesson is None:
        return f"{learned.label}: the verifier gave no reward, so nothing was learned"
    outcome = (
        "the patch was lost" if lesson.status == "lost" else f"{len(lesson.patch.changes)} file(s) changed"
    )
    shown = "unknown" if reward is None else f"{reward:g}"
    return f"{learned.label}: reward {shown}, {lesson.rollouts} rollout(s), {outcome}"


def _warn(line: str) -> None:
    print(printable(f"fedskill evolve: {line}"), file=sys.stderr)
