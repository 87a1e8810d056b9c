"""`fedskill audit`: a stored run again, or any files."""

import argparse
from pathlib import Path

from fedskill.errors import BadInput
from privacy import command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", nargs="?", type=Path, metavar="RUN_DIR", help="a run to audit again")
    command.add_arguments(parser)
    parser.add_argument(
        "--models", metavar="NAME|FILE", help="with RUN_DIR: a roster whose `audit` may be asked"
    )
    parser.add_argument("--max-cost", type=float, metavar="USD", help="with --models: the run's cap")


def run(args: argparse.Namespace) -> int:
    if args.run_dir is None:
        if args.models or args.max_cost is not None:
            raise BadInput("--models and --max-cost go with a RUN_DIR")
        return command.run(args)
    for_files = (
        args.private,
        args.outgoing,
        args.public,
        args.redact_to,
        args.show_values,
        args.format != "text",
        args.encoding,
        args.baseline,
        args.update_baseline,
        args.jobs,
        args.cache,
        args.semantic,
    )
    if any(for_files):
        raise BadInput("give a RUN_DIR, or --private and --outgoing with their options, not both")
    from fedskill import report
    from fedskill.audit.again import audit_run

    faults = audit_run(args.run_dir, args.ner, args.config, args.models, args.max_cost)
    print("\n".join([report.write([args.run_dir]), *(f"not audited in full: {fault}" for fault in faults)]))
    return 2 if faults else 0
