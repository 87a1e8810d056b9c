"""`python -m benchmarks.audit`: print the auditor's figures as Markdown tables."""

import argparse
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from tabulate import tabulate

from benchmarks.audit import planted, real, speed, synthetic
from benchmarks.audit.systems import Row, System, ours, stock

PARTS = ("scaling", "real", "synthetic", "planted", "speed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(), help="the folder of the two data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--half", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--sm", default="en_core_web_sm", help="the small spaCy pipeline's name or folder")
    parser.add_argument("--lg", default="en_core_web_lg", help="the large one's")
    parser.add_argument(
        "--default-only", action="store_true", help="leave out whatever needs a spaCy pipeline"
    )
    args = parser.parse_args()
    for part, name in (("real", "real_cases.tar.xz"), ("synthetic", "synth_dataset_v2.json.xz")):
        if part in args.only and not (args.data / name).exists():
            parser.error(f"{args.data / name} is missing; give the folder that holds it")

    @cache
    def systems() -> list[System]:
        return [ours()] if args.default_only else [ours(), ours(args.lg), stock(args.lg)]

    parts: dict[str, Callable[[], Iterable[Row]]] = {
        "scaling": speed.scaling,
        "real": lambda: real.measure(args.data, systems(), args.half),
        "synthetic": lambda: synthetic.measure(args.data, systems(), args.half),
        "planted": lambda: planted.measure(systems(), args.half),
        "speed": lambda: speed.against_stock(stock(args.sm), [args.sm, args.lg]),
    }
    for part in PARTS:
        if part in args.only and not (part == "speed" and args.default_only):
            table = tabulate(list(parts[part]()), headers="keys", tablefmt="github", disable_numparse=True)
            print(f"\n## {part}\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
