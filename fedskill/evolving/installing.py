"""Writes a library as ordinary skill folders, and loses nothing that was there."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from fedskill.client.folders import read_library
from fedskill.errors import BadInput
from fedskill.protocol.skills import Library

HOMES = {
    "claude": (".claude", "CLAUDE_CONFIG_DIR"),
    "codex": (".agents", ""),
    "qwen": (".qwen", ""),
    "kimi": (".kimi-code", ""),
    "openclaw": (".openclaw", ""),
    "hermes": (".hermes", "HERMES_HOME"),
}
"""Each agent's folder in the user's home, and the variable that moves it."""


def skills_folder(agent: str) -> Path:
    folder, variable = HOMES[agent]
    return Path(os.environ.get(variable) or Path.home() / folder).expanduser() / "skills"


def place(
    library: Library, folders: Sequence[Path], attic: Path | None, former: Sequence[str] = ()
) -> list[Path]:
    """Into all the folders or none. Returns where the skills that it displaced went.

    Those are other skills of the same names, or of its `former` names. They need an `attic` to move to.
    """
    names = dict.fromkeys([*library.skills, *former])
    wanted = [folder / name for folder in dict.fromkeys(folders) for name in names]
    wanted = [target for target in wanted if not _holds(target, library)]
    if (taken := [target for target in wanted if os.path.lexists(target)]) and attic is None:
        raise BadInput(
            f"another skill is already at {', '.join(map(str, taken))}. Nothing was written there: "
            "to replace it, add --overwrite. What was learned is kept, and is not paid for again"
        )
    moved = []
    for target in wanted:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".fedskill-", dir=target.parent) as draft:
            Library.of(library.skill(target.name)).write(Path(draft))
            if attic and target in taken:
                attic.mkdir(parents=True, exist_ok=True)
                moved.append(Path(shutil.move(target, Path(mkdtemp(dir=attic), target.name))))
            if target.name in library.skills:
                Path(draft, target.name).rename(target)
    return moved


def _holds(target: Path, library: Library) -> bool:
    try:
        return read_library(target).files == library.skill(target.name)
    except BadInput:
        return False
