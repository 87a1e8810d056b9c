"""`fedskill export`: each client's final library, as folders that an agent CLI can read."""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.audit import exporting
from fedskill.errors import BadInput
from fedskill.sweep import flags
from privacy import AuditError, Detector


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", type=flags.path, metavar="RUN_DIR")
    parser.add_argument("out", type=flags.path, metavar="OUT", help="a new or empty folder")
    parser.add_argument(
        "--ner", metavar="NAME|PATH", help="add a hub model or spaCy pipeline to the detector"
    )


def run(args: argparse.Namespace) -> int:
    if args.out.exists() and (not args.out.is_dir() or any(args.out.iterdir())):
        raise BadInput(f"{args.out} is not empty: choose a new folder")
    try:
        found, unfinished = exporting.libraries(args.run_dir, Detector(args.ner))
    except AuditError as error:
        raise BadInput(str(error)) from error
    if not found:
        raise BadInput(f"no finished cell in {args.run_dir} has a skill")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=args.out.parent) as scratch:
        draft = Path(scratch, "out")
        for one in found:
            one.library.write(draft / one.cell / one.client)
        with (draft / "audit.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [
                (f"{one.cell}/{one.client}/{path}", path in one.masked)
                for one in found
                for path in one.library.files
            ]
            csv.writer(file).writerows([("file", "masked"), *rows])
        draft.replace(args.out)
    print(f"Wrote {len(found)} libraries to {args.out}, as CELL/CLIENT/SKILL.")
    masked = sum(len(one.masked) for one in found)
    print(
        f"{masked} file{'s' * (masked != 1)} had private values or secrets, now placeholders: see audit.csv."
    )
    for one in found:
        for why in one.broken:
            print(f"Mend before use: {one.cell}/{one.client}/{why}")
    for cell in unfinished:
        print(f"Left out, since it has not finished: {cell}")
    return 0
