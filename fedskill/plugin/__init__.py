"""The pytest plugin. It does nothing unless the run takes in `suites/`."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import pytest

from fedskill import config as files
from fedskill.errors import DamagedRecord, FedskillError, Halt
from fedskill.llm.provider import NOISE
from fedskill.plugin import hosts, options
from fedskill.plugin.controller import Controller
from fedskill.plugin.remote import Remote
from fedskill.values.records import Cell
from fedskill.values.sweep import Sweep

SWEEP = pytest.StashKey[Sweep]()
REMOTE = pytest.StashKey[Remote]()


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser.getgroup("fedskill", "the federation's sweep").addoption)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.args_source == pytest.Config.ArgsSource.INVOCATION_DIR and Path("suites").is_dir():
        config.args = ["suites"]  # A folder among our options has kept pytest from finding `testpaths`.
    config.addinivalue_line("filterwarnings", f"ignore:{NOISE}")
    handed = getattr(config, "workerinput", {})
    if "fedskill" in handed:
        config.stash[SWEEP] = Sweep.model_validate_json(handed["fedskill"])
        if channel := handed.get("fedskill_records"):
            config.stash[REMOTE] = remote = Remote(config.stash[SWEEP], channel)
            config.stash[SWEEP] = remote.sweep
            config.pluginmanager.register(remote)
    elif not config.option.help and any(_takes_in_the_sweep(Path(a.partition("::")[0])) for a in config.args):
        try:
            config.stash[SWEEP] = sweep = options.resolve(config.option)
        except FedskillError as error:
            raise pytest.UsageError(str(error)) from None
        config.pluginmanager.register(Controller(config, sweep))
        if hosts.are_used(config):
            config.pluginmanager.register(hosts.Hosts(config, sweep))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "measure" in metafunc.fixturenames:
        metafunc.parametrize("cell", metafunc.config.stash[SWEEP].cells(), ids=lambda cell: cell.id)


@pytest.fixture
def measure(request: pytest.FixtureRequest) -> Callable[[Cell], list[str]]:
    """Runs a cell, and returns why it fails."""
    from fedskill.cell import faults, run_cell

    def run(cell: Cell) -> list[str]:
        sweep, remote = request.config.stash[SWEEP], request.config.stash.get(REMOTE, None)
        try:
            with remote.borrowed(cell) if remote else nullcontext():
                return faults(sweep, run_cell(sweep, cell))
        except Halt as halt:
            request.session.shouldstop = why = str(halt)
        except DamagedRecord as error:
            why = f"{error}. To run the cell again, empty its folder but for private/calls.jsonl."
        except FedskillError as error:
            why = str(error)
        except OSError as error:
            why = f"{error}. Mend that and run the same command again: finished steps are kept."
        pytest.fail(why, pytrace=False)

    return run


def _takes_in_the_sweep(path: Path) -> bool:
    sweeps = [files.suites() / "test_sweep.py", Path("suites/test_sweep.py")]
    return any(sweep.is_file() and sweep.resolve().is_relative_to(path.resolve()) for sweep in sweeps)
