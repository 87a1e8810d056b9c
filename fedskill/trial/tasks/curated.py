"""The human-written skills that a Harbor task ships in `environment/skills`. No trial sees them unasked."""

import json
import posixpath
from dataclasses import replace
from pathlib import Path

from fedskill.protocol.skills import MANIFEST, Library, safe_path
from fedskill.protocol.tasks import Task
from fedskill.trial.tasks import dockerfile
from fedskill.trial.tasks.contents import files_in
from fedskill.trial.tasks.dockerfile import Instruction

FOLDER = "skills"


def library(task: Task) -> Library | None:
    """`None` if the task ships no skill."""
    files, _ = _read(task.folder / "environment")
    return Library.of(files) if files else None


def left_out(task: Task) -> list[str]:
    """Files of its skills that a library cannot hold, such as images."""
    return _read(task.folder / "environment")[1]


def shipped(context: Path) -> bool:
    return bool(_manifests(context))


def steps_without(context: Path) -> list[Instruction]:
    """The Dockerfile, for a context whose skills have been taken away."""
    steps = dockerfile.read(context / "Dockerfile")
    if (context / FOLDER).exists() and not shipped(context):
        return steps
    kept = []
    for step in steps:
        sources = _sources(step)
        others = [source for source in sources if _plain(source).partition("/")[0] != FOLDER]
        if others == sources:
            kept.append(step)
        elif others:
            kept.append(replace(step, text=json.dumps([*others, step.words[-1]])))
        elif list(map(_plain, sources)) == [FOLDER]:
            # A later line may name the folder.
            kept.append(Instruction("RUN", f'mkdir -p "{step.words[-1]}" || true'))
    return kept


def places(context: Path) -> list[str]:
    """Where the Dockerfile would have put the whole folder. A reference solution may look there."""
    steps = dockerfile.read(context / "Dockerfile") if shipped(context) else []
    targets = [step.words[-1] for step in steps if list(map(_plain, _sources(step))) == [FOLDER]]
    return [posixpath.normpath(path) for path in targets if path.startswith("/") and "skill" in path]


def _sources(step: Instruction) -> list[str]:
    return step.words[:-1] if step.keyword in dockerfile.COPYING and step.flag("from") is None else []


def _plain(source: str) -> str:
    return posixpath.normpath(source).lstrip("/")


def _manifests(context: Path) -> list[Path]:
    return [path for path in files_in(context / FOLDER) if path.name.lower() == MANIFEST.lower()]


def _read(context: Path) -> tuple[dict[str, str], list[str]]:
    skills: list[Path] = []
    files, unfit = {}, []
    for manifest in sorted(_manifests(context), key=lambda path: len(path.parts)):
        if any(manifest.is_relative_to(skill) for skill in skills):
            continue
        skills.append(skill := manifest.parent)
        name = "-".join(skill.relative_to(context / FOLDER).parts) or "curated"
        for path in files_in(skill):
            inside = f"{name}/{MANIFEST if path == manifest else path.relative_to(skill).as_posix()}"
            try:
                files[safe_path(inside)] = path.read_text(encoding="utf-8-sig")
            except ValueError:
                unfit.append(inside)
    return files, unfit
