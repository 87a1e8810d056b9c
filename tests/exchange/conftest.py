import pytest

from tests.exchange.teams import World


@pytest.fixture
def world(tmp_path, monkeypatch, capsys):
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.chdir(tmp_path)
    return World(tmp_path, capsys)
