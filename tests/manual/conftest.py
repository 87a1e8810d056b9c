import os
import sys
from pathlib import Path

import pytest

from tests.support import ROOT


@pytest.fixture
def activated(monkeypatch):
    """A command that is typed finds this environment's programs, and they find this checkout."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
