"""`python -m benchmarks`: how fast the sweep is, on the simulated roster. Run it on an idle Linux machine."""

import argparse
import gc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import Line, cells, setup, sweeps

PARTS: dict[str, Callable[[Path, Path | None], list[Line]]] = {
    "start": lambda scratch, _: sweeps.start_up(scratch),
    "setup": lambda *_: setup.measure(),
    "trial": sweeps.per_trial,
    "overhead": lambda *_: cells.overhead(),
    "clients": lambda *_: cells.clients(),
    "memory": lambda scratch, _: sweeps.memory(scratch),
    "workers": lambda scratch, _: sweeps.workers(scratch),
    "whole": lambda scratch, _: sweeps.whole(scratch),
    "waiting": lambda scratch, _: sweeps.waiting(scratch),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the sweeps' run folders here")
    parser.add_argument("--against", type=Path, metavar="DIR", help="a checkout that `trial` compares with")
    args = parser.parse_args()
    gc.set_threshold(50_000)  # As in a sweep.
    print("| Measure | Figure | Target |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        for part in args.only:
            for line in PARTS[part](args.keep or Path(scratch), args.against and args.against.resolve()):
                print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
