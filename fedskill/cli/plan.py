"""`fedskill plan`: what a run would take. It calls no model and writes nothing."""

import argparse
import os

from fedskill.errors import BadInput
from fedskill.planning.summary import summary
from fedskill.sweep import flags, options, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    flags.declare_keyword(parser.add_argument)
    parser.add_argument("-n", dest="workers", default="1", metavar="WORKERS", help="cells at once, or auto")
    parser.add_argument(
        "--pilot", type=flags.path, metavar="DIR", help="a run to estimate from (default: the run folder)"
    )
    parser.add_argument(
        "--gain", type=float, default=5, metavar="POINTS", help="the gain to be seen (default: 5)"
    )
    flags.declare(parser.add_argument)


def run(args: argparse.Namespace) -> int:
    if not 0 < args.gain <= 100:
        raise BadInput("--gain is in percentage points: above 0, and at most 100")
    if not (args.workers.isdecimal() or args.workers in ("auto", "logical")):
        raise BadInput(f"-n {args.workers!r} is neither a number nor auto")
    workers = int(args.workers) if args.workers.isdecimal() else os.cpu_count()
    sweep = options.resolve(args, dry=True)
    cells = selection.required(args.keyword, sweep.cells(), sweep.settings)
    print(summary(sweep, cells, args.pilot, args.gain, workers or 1))
    return 0
