"""Plain processes in a temporary folder. This confines nothing."""

import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes import interpreter, warm
from fedskill.trial.sandboxes.base import LOGS, SKILLS, SOLUTION, TESTS, Limits, Mount, Output
from fedskill.trial.sandboxes.capture import Capture
from fedskill.trial.sandboxes.folder import Folder
from fedskill.trial.sandboxes.local import HOME, LocalBox, LocalSandbox
from fedskill.trial.sandboxes.runner import HOST_PATH
from fedskill.trial.verifier import launch

# How the simulated backbones run a program, and how the built-in tasks start theirs.
_HERE_DOCUMENT = re.compile(r"python3 - <<'PYTHON'\n((?:(?!PYTHON\n)[^\n\0]*\n)*+)PYTHON")
_LAUNCHER = re.compile(rb'#!/bin/bash\nexec python3 -I -X utf8 "\$\{0%/\*\}/(\w+\.py)"\n')


class _Box(LocalBox):
    def __init__(
        self, files: Folder, environment: Environment, mounts: Sequence[Mount], limits: Limits
    ) -> None:
        super().__init__(files, environment, mounts, limits)
        for mount in mounts:
            target = PurePosixPath(mount.target)
            if target.is_relative_to(SKILLS) and mount.source.is_dir():
                # A copy keeps the library safe. Other mounts are sockets, or too large to copy.
                files.replace(mount.source, mount.target)
            else:
                parent = files.make(str(target.parent)) if target.parent.name else files.root
                (parent / target.name).symlink_to(mount.source)
        known = {self.workdir, HOME, LOGS, SKILLS, SOLUTION, TESTS, *(mount.target for mount in mounts)}
        choices = "|".join(map(re.escape, sorted(known)))
        self._plain_path = re.compile(rf"(?<![\w./~*}})<-])(?=(?:{choices})(?![\w.-]))")

    def path(self, target: str) -> str:
        return str(self.files.host(target))

    def program(self, argv: list[str]) -> list[str]:
        return argv

    def run(self, command: str, **options: Any) -> Output:
        """Output shows `/app` for the real folder, so a command must be able to say `/app` too."""
        return super().run(self._plain_path.sub(str(self.files.root), command), **options)

    def _execute(self, command: str, env: Mapping[str, str], capture: Capture, timeout: float) -> Output:
        """Other variables than ours might change how Python starts."""
        if self.environment.env or env.keys() - {"SKILLS"} or not (found := self._lone_program(command)):
            return super()._execute(command, env, capture, timeout)
        program = warm.Program(
            source=found[0],
            path=found[1],
            root=str(self.files.root),
            workdir=self.path(self.workdir),
            env=self._variables(env),
            file_bytes=self.limits.disk_mb << 20,
        )
        return warm.run(program, capture, timeout, self._overrun)

    def _lone_program(self, command: str) -> tuple[str, str | None] | None:
        """The source, and the path if it has one, of a Python program that is all that `command` runs."""
        if typed := _HERE_DOCUMENT.fullmatch(command):
            # A module in the working directory goes before one that a fork has imported already.
            names = {path.name.partition(".")[0] for path in self.files.host(self.workdir).iterdir()}
            shadows = names & {*sys.stdlib_module_names, *interpreter.module_names()}
            return None if shadows else (typed[1].encode(errors="replace").decode(), None)
        for script in map(PurePosixPath, (f"{TESTS}/test.sh", f"{SOLUTION}/solve.sh")):
            if command == launch(self, str(script)) and (
                named := _LAUNCHER.fullmatch(self.get(str(script)) or b"")
            ):
                path = str(script.with_name(named[1].decode()))
                if source := self.get(path):
                    return source.decode("utf-8-sig", "replace"), self.path(path)
        return None


class Process(LocalSandbox):
    box = _Box

    def problem(self) -> str | None:
        return None if shutil.which("bash", path=HOST_PATH) else "bash is not installed"
