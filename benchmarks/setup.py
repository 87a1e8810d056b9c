"""Set-up per trial, against starting the bare sandbox: `python -m benchmarks.setup`.

Set-up is all that precedes the agent's work: generating the task's files, writing the library, opening the
box and running one empty command in it. The bare start runs that command with none of this project's code.
The two alternate, once for a task of each family, after a pass that warms imports and builds the image.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import Line
from fedskill.protocol.skills import Library
from fedskill.protocol.tasks import Environment
from fedskill.trial import sandboxes, tasks
from fedskill.trial.sandboxes.base import SKILLS, Mount
from fedskill.trial.sandboxes.docker import engine, images

_LIBRARY = Library(files={f"skill-{n}/SKILL.md": "Advice.\n" * 300 for n in range(5)})
_TRUE = ["bash", "-c", "true"]
_BWRAP = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
_TARGET = "at most 2x, or 50 ms more"


def measure() -> list[Line]:
    return [(f"Set-up per trial, {name} sandbox", _figure(name), _TARGET) for name in sandboxes.SANDBOXES]


def _figure(name: str) -> str:
    if name == "docker" and "DOCKER_HOST" not in os.environ:
        return "not measured: DOCKER_HOST names no engine"
    if problem := sandboxes.sandbox(name).problem():
        return f"not measured: {problem}"
    chosen = [(family, n % len(family.task_names)) for n, family in enumerate(tasks.families().values())]
    for family, index in chosen:
        _milliseconds(partial(_set_up, "process", family, index))
    _milliseconds(partial(_set_up, name, *chosen[0]))
    pairs = [(_milliseconds(partial(_set_up, name, *t)), _milliseconds(partial(_bare, name))) for t in chosen]
    ours, bare = map(median, zip(*pairs, strict=True))
    return f"median {ours:.0f} ms against {bare:.0f} ms: {ours / bare:.1f}x, {ours - bare:.0f} ms more"


def _milliseconds(start: Callable[[], AbstractContextManager[None]]) -> float:
    """Tearing down is not counted."""
    began = time.perf_counter()
    with start():
        return (time.perf_counter() - began) * 1000


@contextmanager
def _set_up(name: str, family: tasks.TaskFamily, index: int) -> Iterator[None]:
    with TemporaryDirectory() as scratch:
        task, _ = family.task(index, 0, 0, Path(scratch))
        _LIBRARY.write(skills := Path(scratch) / "skills")
        with sandboxes.sandbox(name).open(task.environment, [Mount(skills, SKILLS)]) as box:
            assert box.run("true", timeout=60).exit_code == 0
            yield


@contextmanager
def _bare(name: str) -> Iterator[None]:
    if name != "docker":
        subprocess.run([*(_BWRAP if name == "bubblewrap" else ()), *_TRUE], check=True)
        yield
        return
    with engine.connect() as api:
        image = images.image_for(api, Environment(workspace=Path()))
        config = api.create_host_config(network_mode="none")
        container = api.create_container(image, ["sleep", "60"], host_config=config)["Id"]
        try:
            api.start(container)
            api.exec_start(api.exec_create(container, _TRUE))
            yield
        finally:
            engine.remove(api, container)


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ")
