"""The command line of the stand-alone auditor."""

import argparse
import sys
from pathlib import Path

from privacy import accepting, inventory, progress, redacting
from privacy.detection.detector import Detector
from privacy.files import audit
from privacy.output import FORMATS, printable, render
from privacy.values import AuditError


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, text in (
        ("--private", "files or folders of private data or agent logs"),
        ("--outgoing", "files or folders that are about to be shared"),
        ("--public", "files or folders whose content is public anyway, such as the task's instruction"),
    ):
        parser.add_argument(
            name, nargs="+", action="extend", type=Path, default=[], metavar="PATH", help=text
        )
    parser.add_argument(
        "--ner", metavar="NAME_OR_PATH", help="add a hub model or spaCy pipeline, for names in prose"
    )
    parser.add_argument(
        "--semantic",
        action="store_true",
        help="also find private statements that are reworded, with two models",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="your own recognisers, deny and allow lists"
    )
    parser.add_argument("--format", choices=list(FORMATS), default="text", help="default: text")
    parser.add_argument(
        "--show-values", action="store_true", help="print private values instead of masking them"
    )
    parser.add_argument(
        "--redact-to", type=Path, metavar="DIR", help="write cleaned copies to this new folder"
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="of the text files that are not UTF-8, such as cp1252"
    )
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="accept the findings that it lists")
    parser.add_argument(
        "--update-baseline", action="store_true", help="write this audit's findings to the --baseline file"
    )
    parser.add_argument(
        "--jobs",
        type=_positive,
        metavar="N",
        help="most processes to use; default: every core, or 1 with --ner",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="skip unchanged private files, by encrypted entries kept here",
    )


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _audit(args: argparse.Namespace) -> int:
    if args.update_baseline and not args.baseline:
        raise AuditError("--update-baseline needs --baseline FILE")
    if args.redact_to:
        redacting.check_destination(args.redact_to, [*args.private, *args.outgoing])
    baseline = accepting.Baseline.load(args.baseline, args.update_baseline) if args.baseline else None
    detector = Detector(args.ner, args.config)
    with progress.shown() as tell:
        semantic = None
        if args.semantic:
            # NumPy would slow the start of every other command.
            from privacy.passages.semantic import SemanticReader

            tell("loading the models")
            semantic = SemanticReader(**detector.config.semantic.model_dump())
        report = audit(
            args.private,
            args.outgoing,
            args.public,
            detector,
            encoding=args.encoding,
            passages=True,
            semantic=semantic,
            # Each process would load a model of its own.
            jobs=args.jobs or (1 if args.ner else inventory.cores()),
            cache=args.cache,
            skip=[args.baseline] if baseline else [],
            progress=tell,
        )
        report = accepting.silenced(report)
        tell(f"comparing {len(report.leaks):,} findings with the baseline")
        written = (
            baseline.update(report) if baseline and args.update_baseline and not report.unreadable else None
        )
        report = baseline.applied(report) if baseline else report
    print(render(report, args.format, args.show_values))
    if args.update_baseline:
        if written is None:
            raise AuditError("the baseline was not written, because some files were not read")
        _say(f"wrote {written} finding(s) to {args.baseline}")
    if args.redact_to:
        for note in redacting.redact(report, detector, args.outgoing, args.redact_to, args.encoding):
            _say(note)
    return report.exit_code


def run(args: argparse.Namespace) -> int:
    """0 when clean, 1 on a leak, 2 when not everything could be audited."""
    # A namespace that a program built for an earlier release lacks the newer options.
    add_arguments(parser := argparse.ArgumentParser())
    try:
        return _audit(parser.parse_args([], args))
    except (AuditError, OSError) as error:
        _say(f"error: {error}")
    except MemoryError:
        _say("error: out of memory")
    return 2
