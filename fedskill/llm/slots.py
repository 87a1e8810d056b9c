"""A provider's cap on concurrent calls, shared by all workers of a run."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fedskill.common.base import slug
from fedskill.config.rosters import ModelSpec
from fedskill.records.store import RunStore


@contextmanager
def slot(run: RunStore, spec: ModelSpec) -> Iterator[None]:
    """Each slot is a locked file, so a worker that dies gives its slots back."""
    folder = run.folder / ".locks" / f"provider-{slug(spec.provider)}"
    folder.mkdir(parents=True, exist_ok=True)
    slots = [folder / str(number) for number in range(spec.max_concurrency)]
    # Only the first in the queue looks for a free slot. The others sleep in the kernel.
    with (folder / "queue").open("a") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        while not (held := next(filter(None, map(_take, slots)), None)):
            time.sleep(0.02)
    with held:
        yield


def _take(path: Path) -> IO[str] | None:
    file = path.open("a")
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return file
    file.close()
    return None
