"""The entry point that every pytest run loads. Outside a checkout of this project it does nothing.

Before pytest knows our options it takes the folder in `--run-dir /some/folder` for a test path,
and would look there for the conftest.py that loads the plugin.
"""

from pathlib import Path

import pytest


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if Path("suites/test_sweep.py").is_file() and Path("fedskill/plugin").is_dir():
        pluginmanager.import_plugin("fedskill.plugin")
