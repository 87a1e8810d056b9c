"""`python -m benchmarks`: how fast the sweep is, on the simulated roster. Run it on an idle Linux machine."""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import Line, cells, setup, sweeps

PARTS: dict[str, Callable[[Path], list[Line]]] = {
    "start": sweeps.start_up,
    "setup": lambda _: setup.measure(),
    "overhead": lambda _: cells.overhead(),
    "clients": lambda _: cells.clients(),
    "workers": sweeps.workers,
    "whole": sweeps.whole,
    "waiting": sweeps.waiting,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the sweeps' run folders here")
    args = parser.parse_args()
    print("| Measure | Figure | Target |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        for part in args.only:
            for line in PARTS[part](args.keep or Path(scratch)):
                print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
