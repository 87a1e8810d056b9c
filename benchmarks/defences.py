"""`python -m benchmarks.defences RUN_DIR`: what each defence discloses and costs, on the simulated roster."""

import argparse
from pathlib import Path

from fedskill import config, report
from fedskill.audit import add_controls
from fedskill.records.store import RunStore
from fedskill.sweep import runs
from fedskill.sweep.cell import run_cell
from fedskill.sweep.spec import Sweep
from fedskill.trial import sandboxes, tasks

SETTINGS = ("hetero_cc", "guarded", "private_notes", "single_party", "rewrite", "raw_sharing")


def measure(folder: Path, every: int) -> None:
    settings = {name: config.settings()[name] for name in SETTINGS}
    both = {"name": "guarded_notes", "description": "Private notes, and the guard.", "guard": True}
    sweep = Sweep(
        run_dir=folder,
        roster=config.roster("simulated"),
        settings=settings | {"guarded_notes": settings["private_notes"].model_copy(update=both)},
        families=tuple(tasks.families())[::every],
        sandbox=sandboxes.choose(None, trusted=True, needs_image=False),
    )
    runs.begin(sweep, sweep.cells(), "python -m benchmarks.defences", "")
    for cell in sweep.cells():
        run_cell(sweep, cell)
    add_controls(RunStore(folder))
    report.write([folder])
    for name in ("secrets", "facts", "defences"):
        print((folder / "tables" / f"{name}.md").read_text("utf-8"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.defences", description=__doc__)
    parser.add_argument("run_dir", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth family")
    args = parser.parse_args()
    measure(args.run_dir, args.every)
