"""Follows a task's recipe once, and opens each trial's box on a copy of the result."""

import shlex
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fedskill.common.base import digest
from fedskill.errors import BadInput, Outage
from fedskill.protocol.tasks import Environment, Task
from fedskill.trial.sandboxes import context, folder, services
from fedskill.trial.sandboxes.base import Limits, Mount
from fedskill.trial.sandboxes.lasting import cache
from fedskill.trial.sandboxes.lasting.box import STAND_INS, LastingBox, started
from fedskill.trial.sandboxes.lasting.packages import Layer
from fedskill.trial.tasks.recipe import CONTEXT, NeedsImage, recipe_of


class Built:
    def __init__(self, environment: Environment, limits: Limits) -> None:
        self.environment = environment
        self.limits = replace(limits, memory_mb=environment.memory_mb or limits.memory_mb)
        try:
            self.recipe = recipe_of(environment)
        except NeedsImage as reason:
            raise BadInput(f"it needs a container image, since {reason}") from None
        assert environment.context
        self.context = environment.context
        self.packages = Layer.of(self.recipe.needs.installs)
        self.tools = Layer.of([tuple(sorted(self.recipe.needs.tools))])

    @classmethod
    def of(cls, task: Task, limits: Limits) -> "Built":
        if users := {task.agent_user, task.verifier_user} - {None, "root", "0"}:
            raise BadInput(f"it needs a container image, since task.toml names the user {users.pop()}")
        return cls(task.environment, limits)

    @property
    def missing(self) -> list[Layer]:
        return [*self.packages.missing, *self.tools.missing]

    def require_installed(self) -> None:
        if self.missing:
            raise BadInput(
                f"its Python packages are not installed ({shlex.join(self.missing[0].arguments)}):"
                " download them once with `fedskill tasks install DIR`"
            )

    def files(self) -> Path:
        self.require_installed()
        self.packages.make()
        path = cache.entry("files", digest(context.name_of(self.context), self.packages.folder))
        return cache.fill(path, lambda: self._build(path))

    @contextmanager
    def open(self, mounts: Sequence[Mount]) -> Iterator[LastingBox]:
        made = self.files()
        with folder.temporary() as files:
            _copy(made, files.root)
            with started(files, [*self._layers(self.tools), *mounts], self.limits) as box:
                box.workdir = self.environment.workdir or self.recipe.workdir
                box.env = self._variables(self.recipe.env | self.environment.env)
                services.start(box, self.recipe.entrypoint, self.environment)
                yield box

    def _build(self, path: Path) -> None:
        deadline = time.monotonic() + self.environment.build_timeout
        with folder.temporary() as files, context.staged(self.context) as copy:
            with started(files, [*self._layers(), Mount(copy, CONTEXT)], self.limits) as box:
                for step in self.recipe.steps:
                    left = deadline - time.monotonic()
                    output = box.run(step.script, timeout=left, env=self._variables(step.env))
                    if output.exit_code != 0:
                        said = "it timed out" if output.timed_out else output.text[-1000:].strip()
                        raise Outage(
                            f"bubblewrap could not follow `{step.line}` of {self.context / 'Dockerfile'},"
                            f" with no network and a read-only /usr: {said}"
                        )
            folder.remove(files.make(CONTEXT))
            _copy(files.root, path)

    def _layers(self, *more: Layer) -> list[Mount]:
        folders = {layer.folder for top in (self.packages, *more) for layer in top.stack}
        return [Mount(path, str(path)) for path in folders]

    def _variables(self, given: Mapping[str, str]) -> dict[str, str]:
        """With PYTHONPATH, a virtual environment that the task makes has the packages too."""
        stack = self.packages.stack
        sites = ":".join(str(layer.site) for layer in stack)
        return {
            **given,
            "PATH": ":".join([STAND_INS, *(str(layer.folder / "bin") for layer in stack), given["PATH"]]),
            "PYTHONPATH": ":".join(filter(None, [given.get("PYTHONPATH", "").strip(":"), sites])),
            "PIP_NO_INDEX": "1",
            "PIP_ROOT_USER_ACTION": "ignore",
            "TAR_OPTIONS": "--no-same-owner",
            "FEDSKILL_SITES": sites,
            "FEDSKILL_TOOLS": str(self.tools.folder / "bin"),
        }


def _copy(source: Path, target: Path) -> None:
    """`cp` keeps links, modes and special files, and shares blocks where the file system can."""
    done = subprocess.run(["cp", "-a", f"{source}/.", target], capture_output=True, text=True, check=False)
    if done.returncode:
        raise Outage(f"the sandbox could not copy a task's files: {done.stderr.rpartition(':')[2].strip()}")
    target.chmod(0o700)
