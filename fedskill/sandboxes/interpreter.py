"""Lends a box the Python that runs fedskill, with its packages."""

import sys
import sysconfig
from pathlib import Path


def executable() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def package_folders() -> list[Path]:
    folders = (Path(entry) for entry in sys.path)
    return [path.resolve() for path in folders if path.name.endswith("-packages") and path.is_dir()]


def installation() -> list[Path]:
    """Every host path that the lent Python reads."""
    prefixes = (Path(sys.base_prefix), Path(sys.base_exec_prefix))
    return [*prefixes, *(prefix.resolve() for prefix in prefixes), executable(), *package_folders()]


def write_environment(folder: Path) -> None:
    """A virtual environment that has the user's packages even under `python3 -I`.

    It leaves out editable installs, such as this project's own checkout.
    """
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    packages.mkdir(parents=True)
    (packages / "host.pth").write_text("".join(f"{path}\n" for path in package_folders()), encoding="utf-8")
    (folder / "pyvenv.cfg").write_text(
        f"home = {executable().parent}\ninclude-system-site-packages = false\n", encoding="utf-8"
    )
    (folder / "bin").mkdir()
    for name in ("python", "python3"):
        (folder / "bin" / name).symlink_to(executable())
