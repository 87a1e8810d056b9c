"""A provider's cap on concurrent calls, shared by all workers of a run."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from fedskill.store import RunStore
from fedskill.values.base import slug
from fedskill.values.roster import ModelSpec


@contextmanager
def slot(run: RunStore, spec: ModelSpec) -> Iterator[None]:
    """Each slot is a lock file, so a worker that dies gives its slots back."""
    while True:
        for number in random.sample(range(spec.max_concurrency), spec.max_concurrency):
            lock = run.lock(f"provider-{slug(spec.provider)}-{number}")
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            try:
                yield
            finally:
                lock.release()
            return
        time.sleep(random.uniform(0.02, 0.1))
