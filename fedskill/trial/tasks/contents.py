"""Names a folder by what is in it."""

import hashlib
from pathlib import Path

from fedskill.common.base import digest

_LITTER = {"__pycache__", ".DS_Store", "Thumbs.db", ".git"}


def folder_digest(folder: Path) -> str:
    hashes = {}
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        if path.is_file() and _LITTER.isdisjoint(relative.parts):
            with path.open("rb") as file:
                hashes[relative.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(hashes)
