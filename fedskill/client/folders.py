"""Reads a user's skill folders as a library."""

from collections.abc import Iterator
from pathlib import Path

from fedskill.errors import BadInput
from fedskill.protocol import skillfile
from fedskill.protocol.skills import MANIFEST, Library, safe_path

MAX_BYTES = 10_000_000
_LITTER = ("__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini")


def read_library(folder: Path) -> Library:
    """`folder` holds one folder per skill, or is itself a skill."""
    try:
        files, size = {}, 0
        for skill in [folder] if _manifest(folder) else filter(Path.is_dir, _entries(folder)):
            if not (manifest := _manifest(skill)):
                raise BadInput(f"{skill} has no {MANIFEST}: each folder in {folder} must be one skill")
            for path in files_in(skill):
                if (size := size + path.stat().st_size) > MAX_BYTES:
                    raise BadInput(f"the skills in {folder} are larger than {MAX_BYTES:,} bytes")
                name = MANIFEST if path == manifest else path.relative_to(skill).as_posix()
                files[safe_path(f"{skill.name}/{name}")] = _text(path)
            _require_description(manifest, files[f"{skill.name}/{MANIFEST}"])
    except OSError as error:
        raise BadInput(f"cannot read {error.filename or folder}: {error.strerror}") from error
    except ValueError as error:
        raise BadInput(f"{folder}: {error}") from error
    if not files:
        raise BadInput(f"{folder} holds no skill: expected NAME/{MANIFEST}")
    return Library.of(files)


def files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files, and what tools leave lying about."""
    for entry in _entries(folder):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from files_in(entry)
        else:
            raise BadInput(f"{entry} is neither a file nor a real folder: put a copy in its place")


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_litter(path.name))


def _manifest(folder: Path) -> Path | None:
    return next((path for path in _entries(folder) if path.name.lower() == MANIFEST.lower()), None)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text, and a library holds nothing else") from None


def _require_description(path: Path, text: str) -> None:
    """A skill that is never listed would be measured as no skill at all."""
    try:
        description = skillfile.split(text)[0].get("description")
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    if not (isinstance(description, str) and description.strip()):
        raise BadInput(f"{path} has no `description`, so no agent would be told of it")
