"""How tests ask for what a machine may lack."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def need(found, reason):
    """Skip where a program is missing, except in CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def shared(name):
    """Other people's data, which lies beside the checkout and is never part of it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the outside data {name} is not beside this checkout")
    return path
