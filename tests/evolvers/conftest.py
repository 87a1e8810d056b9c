import pytest

from tests.evolvers.stage import Stage
from tests.provider import provider


@pytest.fixture
def stage(tmp_path):
    with provider() as server:
        yield Stage(tmp_path, server)
