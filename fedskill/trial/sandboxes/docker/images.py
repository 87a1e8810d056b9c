"""Finds, builds or pulls a task's image. A build is named by its content, and runs once across workers."""

import io
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, NotFound
from filelock import FileLock

from fedskill.common.base import digest
from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes.context import name_of, staged
from fedskill.trial.sandboxes.docker.engine import LABEL, as_outage
from fedskill.trial.tasks import curated
from fedskill.trial.tasks.dockerfile import unbuildable
from tasks_manifest import skillflow
from tasks_manifest.kit.spec import IMAGE

_REPOSITORY = "fedskill-task"


def image_for(api: docker.APIClient, environment: Environment) -> str:
    """A Dockerfile comes before a pull, since many tasks name an image that no registry has.

    An image that was built elsewhere would hold the task's curated skills.
    """
    seconds, context, named = environment.build_timeout, environment.context, environment.image
    if environment.workspace:
        tag = f"{_REPOSITORY}:{digest(IMAGE)}"
        return _once(api, tag, lambda: _build(api, tag, seconds, fileobj=io.BytesIO(IMAGE.encode())))
    if named and (not context or (_exists(api, named) and not curated.shipped(context))):
        return _once(api, named, lambda: _follow(api.pull(named, stream=True, decode=True), seconds, named))
    assert context
    if feature := unbuildable(context / "Dockerfile"):
        raise Outage(f"the engine lacks the image of {context.parent}, and fedskill cannot build {feature}")
    _require_base(api, context / "Dockerfile")
    tag = f"{_REPOSITORY}:{name_of(context)}"

    def build() -> None:
        with staged(context) as copy:
            _build(api, tag, seconds, what=str(context), path=str(copy))

    return _once(api, tag, build)


def build_skillflow_base(api: docker.APIClient, echo: Callable[[str], object]) -> tuple[str, ...]:
    """Returns the image's names."""
    first, *others = skillflow.BASE_IMAGES
    _build(api, first, 7200, echo, fileobj=io.BytesIO(skillflow.DOCKERFILE.read_bytes()))
    with as_outage(f"tag {first}"):
        for name in others:
            api.tag(first, *name.split(":"))
    return skillflow.BASE_IMAGES


def remove_built(api: docker.APIClient) -> int:
    """Task images. One that a container still uses stays."""
    removed = 0
    with as_outage("remove images"):
        tags = [tag for image in api.images(filters={"label": LABEL}) for tag in image["RepoTags"] or ()]
        for tag in tags:
            with suppress(APIError):
                if tag.rpartition("/")[2].startswith(f"{_REPOSITORY}:"):
                    api.remove_image(tag)
                    removed += 1
    return removed


def _build(
    api: docker.APIClient,
    tag: str,
    seconds: float,
    echo: Callable[[str], object] = len,
    what: str = "",
    **source: Any,
) -> None:
    """`source` is the SDK's `path` or `fileobj`. `echo` sees the build's log as it comes."""
    what = what or tag
    with as_outage(f"build {what} within {seconds:g} s"):
        log = api.build(
            tag=tag, labels={LABEL: "image"}, forcerm=True, decode=True, timeout=seconds, **source
        )
        _follow(log, seconds, what, echo)


def _once(api: docker.APIClient, tag: str, make: Callable[[], None]) -> str:
    if not _exists(api, tag):
        with FileLock(Path(tempfile.gettempdir()) / f"fedskill-image-{os.getuid()}-{digest(tag)}.lock"):
            if not _exists(api, tag):
                make()
    return tag


def _exists(api: docker.APIClient, tag: str) -> bool:
    try:
        api.inspect_image(tag)
    except NotFound:
        return False
    return True


def _require_base(api: docker.APIClient, dockerfile: Path) -> None:
    """The engine would ask a public registry for the name, which anyone could have taken."""
    for base in skillflow.BASE_IMAGES:
        if base.encode() in dockerfile.read_bytes() and not _exists(api, base):
            raise Outage(f"{dockerfile} starts from {base}: build that with `fedskill tasks image skillflow`")


def _follow(
    log: Iterable[dict[str, Any]], seconds: float, what: str, echo: Callable[[str], object] = len
) -> None:
    deadline, tail = time.monotonic() + seconds, deque[str](maxlen=20)
    for event in log:
        tail.append(event.get("stream", ""))
        echo(tail[-1])
        if cause := event.get("error") or (time.monotonic() > deadline and f"it took over {seconds:g} s"):
            raise Outage(
                f"Docker could not make the image of {what}: {cause.strip()}\n{''.join(tail)}".strip()
            )
