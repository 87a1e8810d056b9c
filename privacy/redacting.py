"""Cleaned copies of an audit's outgoing files."""

import shutil
from pathlib import Path

from privacy import cautions
from privacy.detection.detector import Detector
from privacy.files import Outgoing, Report
from privacy.guard import Guard
from privacy.readers import decoding
from privacy.values import AuditError, Entity
from privacy.walking import Walker


def check_destination(folder: Path, inputs: list[Path]) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AuditError(f"--redact-to {folder}: it exists and is not an empty folder")
    if any(folder.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise AuditError(f"--redact-to {folder}: it lies inside a folder that is being audited")


def _guard(report: Report, detector: Detector) -> Guard:
    guard = Guard(detector)
    guard.learn((), report.public)
    # A value stays only if every finding of it was accepted.
    accepted = {leak.entity for leak, _ in report.accepted} - {leak.entity for leak in report.leaks}
    guard.protect(entity for entity in report.matcher.entities if entity not in accepted)
    # A passage is replaced as the outgoing file words it, which no matcher could derive.
    guard.protect(Entity(text, leak.entity.type) for leak in report.leaks for text in leak.wording)
    return guard


def _write(file: Outgoing, text: str, target: Path, encoding: str | None) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.parts[0].verbatim and text != file.document.text:
        target.write_bytes(decoding.encoded_like(file.path.read_bytes(), text, encoding))
    else:
        shutil.copyfile(file.path, target)
    shutil.copymode(file.path, target)


def redact(
    report: Report, detector: Detector, roots: list[Path], folder: Path, encoding: str | None
) -> list[str]:
    """Write the cleaned copies, and say what was done. A lone folder of skills becomes `folder` itself."""
    unread = [Path(file) for file, _ in report.unreadable]
    if any(not any(map(file.is_relative_to, roots)) for file in unread):
        raise AuditError(
            "nothing was written to --redact-to, because some private or public files were not read"
        )
    withheld = dict.fromkeys(unread, "it was not read in full")
    audited = {*unread, *(file.path for file in report.outgoing)}
    withheld |= {file.path: "it is excluded" for file in Walker(()).files(roots) if file.path not in audited}
    in_text = {leak.file for leak in report.leaks if leak.line or leak.member}
    files: dict[str, Outgoing] = {}
    for file in (file for file in report.outgoing if file.path not in withheld):
        if file.document.name in files:
            withheld[file.path] = "another file has its name"
        elif not file.parts[0].verbatim and str(file.path) in in_text:
            withheld[file.path] = "it could not be cleaned"
        else:
            files[file.document.name] = file
    # Only the path of an archive or an office file can be changed.
    texts = {name: file.document.text if file.parts[0].verbatim else "" for name, file in files.items()}
    cleaned = _guard(report, detector).clean(texts)
    absent = [path.as_posix() for path in withheld]
    withheld |= {files.pop(name).path: "it could not be cleaned" for name in cleaned.withheld}
    keys = {leak.entity.value for leak in report.leaks if leak.entity in report.credentials}
    keys.update(text for leak in report.leaks for text in leak.wording)
    single = len(roots) == 1 and roots[0].is_dir() and roots[0].name not in ("", "..")
    is_skill = single and (roots[0] / "SKILL.md").exists()
    for (old, file), (name, text) in zip(list(files.items()), cleaned.files.items(), strict=True):
        if str(file.path) in in_text and any(key in text for key in keys):
            # A credential or a passage can start inside a longer token, where the guard sees none.
            withheld[files.pop(old).path] = "it could not be cleaned"
            absent.append(old)
        else:
            _write(
                file, text, folder / (name.partition("/")[2] if single and not is_skill else name), encoding
            )
    doubts = [one for name, file in files.items() for one in cautions.needs(name, file.document.text, absent)]
    mask = report.matcher.mask
    return [
        *(f"withheld, as {reason}: {mask(str(path))}" for path, reason in withheld.items()),
        *(
            f"warning: {mask(str(files[one.path].path))}:{one.line or 'path'}: {one.reason}"
            for one in dict.fromkeys((*cleaned.cautions, *doubts))
            if one.path in files
        ),
        f"wrote {len(files)} file(s) to {folder}, with {cleaned.replaced} replacement(s)",
    ]
