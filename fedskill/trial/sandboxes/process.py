"""Plain processes in a temporary folder. This confines nothing."""

import re
import shutil
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes.base import LOGS, SKILLS, SOLUTION, TESTS, Limits, Mount, Output
from fedskill.trial.sandboxes.folder import Folder
from fedskill.trial.sandboxes.local import HOME, LocalBox, LocalSandbox
from fedskill.trial.sandboxes.runner import HOST_PATH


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


class Process(LocalSandbox):
    box = _Box

    def problem(self) -> str | None:
        return None if shutil.which("bash", path=HOST_PATH) else "bash is not installed"
