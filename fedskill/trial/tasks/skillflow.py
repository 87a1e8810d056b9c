"""Downloads SkillFlow's tasks, and holds them against the manifest."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from fedskill.common.base import slug
from fedskill.errors import BadInput, Outage
from fedskill.trial.tasks import outside
from tasks_manifest.skillflow import DATASET, manifest

_STAGE = ".download"


def families(asked: Sequence[str] | None) -> list[str]:
    """The dataset's names for them. The user may give those, or the slugs that a sweep uses."""
    known = {slug(name): name for name in manifest()}
    if unknown := [name for name in asked or () if slug(name) not in known]:
        raise BadInput(f"unknown family {unknown[0]!r}: choose from {', '.join(known)}")
    return [name for key, name in known.items() if not asked or key in map(slug, asked)]


def fetch(family: str, folder: Path) -> None:
    """The family appears only when it is whole, so a sweep never runs a task that lacks a file."""
    if (folder / family).exists():
        return
    try:
        staged = _download(family, folder / _STAGE)
    except (httpx.HTTPError, OSError) as error:
        raise Outage(
            f"{family} of {DATASET} was not downloaded; the same command resumes: {error}"
        ) from error
    if not (staged / outside.RANKING).exists():
        (staged / outside.RANKING).write_text(json.dumps(manifest()[family]))
    staged.rename(folder / family)


def differences(family: str, folder: Path) -> Iterator[str]:
    """Why a sweep on the downloaded family would not be the paper's, or would not start."""
    expected = manifest()[family]
    try:
        (found,) = outside.families(folder / family, None)
        if missing := [name for name in expected if name not in found.task_names]:
            yield f"it lacks {', '.join(missing)}"
        elif list(found.task_names) != expected:
            yield f"its tasks run as {', '.join(found.task_names)}, and the paper's as {', '.join(expected)}"
        _ = found.needs_image
    except BadInput as error:
        yield str(error)


def _download(family: str, stage: Path) -> Path:
    hub = HfApi()
    # Asked first, because a download that cannot reach the hub passes off the files that it has as all.
    listing = hub.dataset_info(DATASET)
    paths = [file.rfilename for file in listing.siblings or ()]
    for place in (f"test_tasks/{family}", family):
        if any(path.startswith(f"{place}/") for path in paths):
            hub.snapshot_download(
                DATASET,
                repo_type="dataset",
                revision=listing.sha,
                local_dir=stage,
                allow_patterns=f"{place}/*",
            )
            if absent := [p for p in paths if p.startswith(f"{place}/") and not (stage / p).is_file()]:
                raise FileNotFoundError(f"{absent[0]} did not arrive")
            return stage / place
    raise BadInput(f"{DATASET} no longer has the family {family}")
