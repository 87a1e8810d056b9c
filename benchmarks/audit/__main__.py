"""`python -m benchmarks.audit`: print the auditor's figures as Markdown tables."""

import argparse
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from tabulate import tabulate

from benchmarks.audit import passages, planted, prose, real, reworded, speed, synthetic, tasks, vaults
from benchmarks.audit.systems import Row, System, ours, stock

PARTS = (
    "scaling",
    "real",
    "tasks",
    "passages",
    "reworded",
    "vaults",
    "prose",
    "synthetic",
    "planted",
    "speed",
)
NEEDS = {
    "real": "real_cases.tar.xz",
    "tasks": tasks.FOLDER,
    "passages": tasks.FOLDER,
    "reworded": reworded.LENS,
    "vaults": vaults.FILE,
    "prose": prose.FOLDER,
    "synthetic": "synth_dataset_v2.json.xz",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(), help="the folder of the data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--half", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--ner", nargs="+", default=[], help="trained models to measure beside the default")
    parser.add_argument("--stock", help="the spaCy pipeline with which to measure stock Presidio too")
    args = parser.parse_args()
    for part in args.only:
        if part in NEEDS and not (args.data / NEEDS[part]).exists():
            parser.error(f"{args.data / NEEDS[part]} is missing; give the folder that holds it")
    if "speed" in args.only and not args.stock:
        parser.error("the part `speed` needs --stock, such as --stock en_core_web_sm")

    @cache
    def systems() -> list[System]:
        return [*map(ours, [None, *args.ner]), *map(stock, filter(None, [args.stock]))]

    parts: dict[str, Callable[[], Iterable[Row]]] = {
        "scaling": speed.scaling,
        "real": lambda: real.measure(args.data, systems(), args.half),
        "tasks": lambda: tasks.measure(args.data, systems(), args.half),
        "passages": lambda: passages.measure(args.data, args.half),
        "reworded": lambda: reworded.measure(args.data, args.half),
        "vaults": lambda: vaults.measure(args.data, systems(), args.half),
        "prose": lambda: prose.measure(args.data, systems(), args.half),
        "synthetic": lambda: synthetic.measure(args.data, systems(), args.half),
        "planted": lambda: planted.measure(systems(), args.half),
        "speed": lambda: speed.against_stock(stock(args.stock), args.ner),
    }
    for part in PARTS:
        if part in args.only:
            table = tabulate(list(parts[part]()), headers="keys", tablefmt="github", disable_numparse=True)
            print(f"\n## {part}\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
