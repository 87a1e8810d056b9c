"""What a folder holds, and a name for that."""

import hashlib
from pathlib import Path

from fedskill.common.base import digest

_LITTER = {"__pycache__", ".DS_Store", "Thumbs.db", ".git"}


def files_in(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in found if _LITTER.isdisjoint(path.relative_to(folder).parts)]


def folder_digest(folder: Path) -> str:
    hashes = {}
    for path in files_in(folder):
        with path.open("rb") as file:
            hashes[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(hashes)
