"""The command line of the stand-alone auditor."""

import argparse
import shutil
import sys
from pathlib import Path

from privacy.detection.detector import Detector
from privacy.files import Report, audit
from privacy.guard import Guard
from privacy.output import FORMATS, printable, render
from privacy.readers.formats import is_container
from privacy.values import AuditError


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
        "--ner", metavar="NAME_OR_PATH", help="add a trained spaCy pipeline, for names in prose"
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


def _check_destination(folder: Path, inputs: list[Path]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AuditError(f"--redact-to {folder}: it exists and is not an empty folder")
    if any(folder.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise AuditError(f"--redact-to {folder}: it lies inside a folder that is being audited")


def _redact(report: Report, detector: Detector, roots: list[Path], folder: Path) -> list[str]:
    """Write the cleaned copies, and say what was done. A lone folder of skills becomes `folder` itself."""
    guard = Guard(detector)
    guard.learn((), report.public)
    guard.protect(report.matcher.entities)
    unsafe = {leak.file for leak in report.leaks} | {file for file, _ in report.unreadable}
    withheld = []
    files = {}
    for file in report.outgoing:
        name = file.document.name
        if name in files or (is_container(name) and str(file.path) in unsafe):
            withheld.append(file.path)
        else:
            files[name] = file
    cleaned = guard.clean({name: file.document.text for name, file in files.items()})
    withheld += [files.pop(name).path for name in cleaned.withheld]
    single = len(roots) == 1 and roots[0].is_dir() and roots[0].name not in ("", "..")
    for file, (name, text) in zip(files.values(), cleaned.files.items(), strict=True):
        is_skill = single and (roots[0] / "SKILL.md").exists()
        target = folder / (name.partition("/")[2] if single and not is_skill else name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if text == file.document.text:
            shutil.copyfile(file.path, target)
        else:
            target.write_bytes(text.encode())
        shutil.copymode(file.path, target)
    notes = [f"withheld, as it could not be cleaned: {report.matcher.mask(str(path))}" for path in withheld]
    return [*notes, f"wrote {len(files)} file(s) to {folder}, with {cleaned.replaced} replacement(s)"]


def run(args: argparse.Namespace) -> int:
    """0 when clean, 1 on a leak, 2 when not everything could be audited."""
    try:
        if args.redact_to:
            _check_destination(args.redact_to, [*args.private, *args.outgoing])
        detector = Detector(args.ner, args.config)
        report = audit(args.private, args.outgoing, args.public, detector)
        print(render(report, args.format, args.show_values))
        if args.redact_to:
            outgoing = {str(path) for path in args.outgoing}
            if any(
                not any(Path(file).is_relative_to(root) for root in outgoing) for file, _ in report.unreadable
            ):
                raise AuditError(
                    "nothing was written to --redact-to, because some private or public files were not read"
                )
            for note in _redact(report, detector, args.outgoing, args.redact_to):
                print(printable(note), file=sys.stderr)
    except (AuditError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 2
    return report.exit_code
