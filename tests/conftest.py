import gc
import os

import pytest
from hypothesis import settings

from tests import sweeps

gc.set_threshold(50_000)  # As a sweep does.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_tmp(tmp_path_factory):
    """One folder for all xdist workers. Cells are locked and resumable, so they can share a run in it."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base


@pytest.fixture(scope="session")
def small_run(shared_tmp):
    """A finished sweep, to be read and not changed: four settings, two families, three rounds."""
    chosen = ("self_evolve", "hetero_cc", "raw_sharing", "guarded")
    sweep = sweeps.sweep_of(
        shared_tmp / "small", *chosen, families=("invoice_audit", "payroll_run"), rounds=3
    )
    sweeps.run(sweep)
    return sweep
