"""The three sandboxes, for tests that hold in each."""

import os
import shutil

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
