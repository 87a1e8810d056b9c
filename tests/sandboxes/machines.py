"""The three sandboxes, for tests that hold in each."""

import os
import shutil
import zipfile

import pytest

from fedskill.trial import sandboxes
from tests.support import need

CONFINED = [pytest.param(name, marks=pytest.mark.heavy) for name in ("bubblewrap", "docker")]
EVERY = ["process", *CONFINED]


def available(name, limits=None):
    """Tests use only an engine that DOCKER_HOST names, never the user's default one."""
    if name == "bubblewrap":
        need(shutil.which("bwrap"), "bubblewrap is not installed")
    if name == "docker":
        need(os.environ.get("DOCKER_HOST"), 'no engine: eval "$(.ci/engine)"')
    return type(sandboxes.sandbox(name))(limits)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def offline_index(folder, monkeypatch):
    """Sets pip to a folder with two packages of our own. `sums` has a program of that name."""
    for name, version, source in [
        ("factors", "1", "PAIR = 6, 7"),
        ("sums", "1", "def main(): print(41)"),
        ("sums", "2", "def main(): print(42)"),
    ]:
        info = f"{name}-{version}.dist-info"
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", source)
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name} = {name}:main\n")
            wheel.writestr(f"{info}/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
