"""Turn the paper's logs or Harbor job folders into a run folder, and report it."""

import argparse
import shlex
import sys
from pathlib import Path

from fedskill.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", type=Path, metavar="LOGS", help="a folder of logs, or a tar archive of one")
    parser.add_argument(
        "--run-dir", type=Path, required=True, metavar="DIR", help="new, or of earlier imports"
    )
    parser.add_argument(
        "--tasks", type=Path, metavar="DIR", help="audit the final libraries against these tasks' inputs"
    )
    parser.add_argument("--ner", metavar="PIPELINE", help="a hub model or spaCy pipeline for that audit")
    parser.add_argument(
        "--setting",
        action="append",
        default=[],
        type=_naming,
        metavar="FOLDER=SETTING",
        help="the setting of the logs under every folder of that name; repeatable",
    )


def run(args: argparse.Namespace) -> int:
    from fedskill.importing.run import import_logs
    from fedskill.report import write
    from fedskill.report.formats import plain

    if args.ner and not args.tasks:
        raise BadInput("--ner is for the audit, which needs --tasks")
    records, skipped = import_logs(
        args.logs,
        args.run_dir,
        settings=dict(args.setting),
        tasks=args.tasks,
        ner=args.ner,
        command=shlex.join(["fedskill", "import", *args.words]),
    )
    print(f"Imported {sum(len(record.trials) for record in records):,} trials as {len(records):,} cells.\n")
    print(write([args.run_dir]))
    for line in skipped:
        print(plain(f"fedskill import: skipped {line}"), file=sys.stderr)
    return 1 if skipped else 0


def _naming(text: str) -> tuple[str, str]:
    folder, _, setting = text.rpartition("=")
    if not folder or not setting.isidentifier():
        raise argparse.ArgumentTypeError("expected a folder's name and a setting's, such as plain=no_skills")
    return folder.rstrip("/"), setting
