"""Write a run's tables, figures and page again from its stored records."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fedskill.errors import BadInput
from fedskill.records.cells import CellRecord


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="RUN_DIR",
        help="several are pooled where roster and tasks agree (default: the newest run under reports/)",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="default: the run folder, or a new one beside several"
    )
    parser.add_argument(
        "--bundle", action="store_true", help="also pack the report and the masked records as bundle.zip"
    )
    parser.add_argument(
        "--compare",
        action="append",
        default=[],
        metavar="A:B",
        help="contrast setting A with B, in reward and leakage; repeatable; the verdict answers the first",
    )
    parser.add_argument("--all", action="store_true", help="print every table, not only the summary")


def run(args: argparse.Namespace) -> int:
    from fedskill.report import write
    from fedskill.report.compare import parse

    compare = [parse(text) for text in args.compare]
    folders = args.folders or [_newest_run()]
    print(
        write(
            folders,
            args.out,
            bundle=args.bundle,
            every_table=args.all,
            compare=compare,
            merged=_with_controls,
        )
    )
    return 0


def _with_controls(records: Sequence[CellRecord], folders: Sequence[Path]) -> tuple[CellRecord, ...]:
    from fedskill.audit.control import with_controls  # The report of one folder need not pay for this import.

    return with_controls(records, folders)


def _newest_run() -> Path:
    runs = list(Path("reports").glob("*/run.json"))
    if not runs:
        raise BadInput("there is no run under reports/: name a run folder")
    return max(runs, key=lambda path: path.stat().st_mtime).parent
