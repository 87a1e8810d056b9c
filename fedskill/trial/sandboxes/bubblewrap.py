"""Linux namespaces: no network, and of the host's files only its programs and this Python."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from fedskill.errors import Outage
from fedskill.protocol.tasks import Environment
from fedskill.trial.sandboxes import namespaces
from fedskill.trial.sandboxes.base import Box, Limits, Mount
from fedskill.trial.sandboxes.folder import Folder
from fedskill.trial.sandboxes.local import HOME, OWN, LocalBox, LocalSandbox

_ETC = {
    "passwd": f"agent:x:1000:1000::{HOME}:/bin/bash\n",
    "group": "agent:x:1000:\n",
    "hosts": namespaces.HOSTS,
}


class _Box(LocalBox):
    def __init__(
        self, files: Folder, environment: Environment, mounts: Sequence[Mount], limits: Limits
    ) -> None:
        super().__init__(files, environment, mounts, limits)
        self.writable.append("/dev/shm")
        self._read_only = [*namespaces.host_view(Path.cwd()), ("--ro-bind", str(files.host(OWN)), OWN)]
        for name, text in _ETC.items():
            (files.host(OWN) / name).write_text(text)
            self._read_only.append(("--ro-bind", str(files.host(OWN) / name), f"/etc/{name}"))
        self._read_only += [("--ro-bind", str(mount.source), mount.target) for mount in mounts]

    def path(self, target: str) -> str:
        return target

    def ulimits(self) -> str:
        return super().ulimits() + namespaces.process_limit(self.limits)

    def program(self, argv: list[str]) -> list[str]:
        steps = [("--bind", str(self.files.make(path)), path) for path in {*self.writable, *self._pinned()}]
        return namespaces.program(["--die-with-parent"], 1000, [*steps, *self._read_only], ["/"], argv)

    def _pinned(self) -> set[str]:
        """Folders between a writable one and a mount in it.

        As mount points themselves, they cannot be swapped for links that the next command would follow.
        """
        sealed = tuple(f"{Path(step[-1])}/" for step in self._read_only)
        writable = tuple(f"{Path(path)}/" for path in self.writable)
        inside = [target for target in (*sealed, *writable) if target.startswith(writable)]
        parents = {f"{parent}/" for target in inside for parent in Path(target).parents}
        return {path[:-1] for path in parents if path.startswith(writable) and not path.startswith(sealed)}


class Bubblewrap(LocalSandbox):
    box = _Box

    @contextmanager
    def open(self, environment: Environment, mounts: Sequence[Mount] = ()) -> Iterator[Box]:
        opening: AbstractContextManager[Box] = super().open(environment, mounts)
        if not environment.workspace and (environment.context or environment.image):
            from fedskill.trial.sandboxes.lasting.building import Built

            opening = Built(environment, self.limits).open(mounts)
        with opening as box:
            yield box

    def problem(self) -> str | None:
        if sys.platform != "linux" or not shutil.which("bwrap"):
            return "it needs Linux and the bwrap program (apt install bubblewrap)"
        try:
            with self.open(Environment()) as box:
                output = box.run("python3 -c pass", timeout=60)
        except Outage as error:
            return f"{error} (it needs unprivileged user namespaces)"
        return None if output.exit_code == 0 else f"Python does not start in it: {output.text.strip()}"
