"""The command line of the stand-alone auditor."""

import argparse
from pathlib import Path

from privacy import Detector, Matcher, read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in ("--private", "--outgoing", "--public"):
        parser.add_argument(name, nargs="+", type=Path, default=[])
    parser.add_argument("--ner")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--format", choices=["text", "json", "sarif"], default="text")
    parser.add_argument("--show-values", action="store_true")
    parser.add_argument("--redact-to", type=Path)


def run(args: argparse.Namespace) -> int:
    private = [read(path.name, path.read_bytes()) for path in args.private]
    matcher = Matcher(Detector(args.ner, args.config).inventory(private))
    return int(any(matcher.find(path.read_text()) for path in args.outgoing))
