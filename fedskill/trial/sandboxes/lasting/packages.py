"""Python packages in layers, one for each `pip install`, which tasks with the same packages share."""

import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fedskill.common.base import digest
from fedskill.errors import Outage
from fedskill.trial.sandboxes import interpreter
from fedskill.trial.sandboxes.lasting import cache

_DIVERTING = ("PYTHONPATH", "PYTHONHOME", "PIP_USER", "PIP_TARGET", "PIP_PREFIX")


@dataclass(frozen=True)
class Layer:
    """A virtual environment that also sees those below it. The lowest holds only pip."""

    arguments: tuple[str, ...] = ()
    below: "Layer | None" = None

    @classmethod
    def of(cls, installs: Iterable[tuple[str, ...]]) -> "Layer":
        top = cls()
        for arguments in filter(None, installs):
            top = cls(arguments, top)
        return top

    @property
    def stack(self) -> list["Layer"]:
        """From the top down."""
        return [self, *(self.below.stack if self.below else [])]

    @property
    def folder(self) -> Path:
        installs = [layer.arguments for layer in self.stack]
        return cache.entry("packages", digest(interpreter.executable(), sys.version, installs))

    @property
    def site(self) -> Path:
        return Path(sysconfig.get_path("purelib", "venv", {"base": str(self.folder)}))

    @property
    def missing(self) -> list["Layer"]:
        """Those that need a download, from the bottom up."""
        return [layer for layer in reversed(self.stack) if layer.below and not cache.has(layer.folder)]

    def make(self) -> None:
        """This downloads the layers that are `missing`, from the index that the user's pip is set to."""
        if self.below:
            self.below.make()
        cache.fill(self.folder, self._install)

    def _install(self) -> None:
        self._call(interpreter.executable(), "-m", "venv", *["--without-pip"] * bool(self.below), self.folder)
        if self.below:
            link = f"import site; site.addsitedir({str(self.below.site)!a})\n"
            (self.site / "fedskill-below.pth").write_text(link)
            self._call(self.folder / "bin/python", "-m", "pip", "install", "--prefer-binary", *self.arguments)

    def _call(self, *argv: str | Path) -> None:
        env = {name: value for name, value in os.environ.items() if name not in _DIVERTING}
        done = subprocess.run(
            argv, cwd="/", env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip()[-1000:]
            raise Outage(f"could not install {shlex.join(self.arguments) or 'pip'}: {said}")
