"""Lends a box the Python that runs fedskill, with just the packages that a built-in task promises.

With more of them, a program that imports pandas would pass here and fail in a container.
"""

import sys
import sysconfig
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from tasks_manifest.kit.spec import PACKAGES


def executable() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def package_folders() -> list[Path]:
    folders = (Path(entry) for entry in sys.path)
    return [path.resolve() for path in folders if path.name.endswith("-packages") and path.is_dir()]


def installation() -> list[Path]:
    """Every host path that the lent Python reads."""
    prefixes = (Path(sys.base_prefix), Path(sys.base_exec_prefix))
    folders = (module.parent for module in _modules().values())
    return [*prefixes, *(prefix.resolve() for prefix in prefixes), executable(), *folders]


def module_names() -> set[str]:
    return {name.partition(".")[0] for name in _modules()}


def write_environment(folder: Path) -> None:
    """A virtual environment, which has the packages even under `python3 -I`."""
    packages = folder / _site_packages()
    packages.mkdir(parents=True)
    for name, module in _modules().items():
        (packages / name).symlink_to(module)
    (folder / "pyvenv.cfg").write_text(
        f"home = {executable().parent}\ninclude-system-site-packages = false\n", encoding="utf-8"
    )
    (folder / "bin").mkdir()
    for name in ("python", "python3"):
        (folder / "bin" / name).symlink_to(executable())


@cache
def _site_packages() -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": "."}))


@cache
def _modules() -> dict[str, Path]:
    """The top-level files and folders of the packages, and of what they require."""
    found, names = {}, list(PACKAGES)
    for name in names:
        package = distribution(name)
        for needed in map(Requirement, package.requires or ()):
            if needed.name not in names and (not needed.marker or needed.marker.evaluate({"extra": ""})):
                names.append(needed.name)
        for top in {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}:
            if not top.endswith("-info"):
                found[top] = Path(str(package.locate_file(top))).resolve()
    return found
