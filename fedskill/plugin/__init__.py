"""The pytest plugin. It does nothing unless the run takes in `suites/`."""

import gc
from collections.abc import Callable, Generator
from contextlib import nullcontext
from pathlib import Path

import pytest

from fedskill import config as files
from fedskill.common import memory
from fedskill.errors import DamagedRecord, FedskillError, Halt
from fedskill.llm.provider import NOISE
from fedskill.plugin import hosts
from fedskill.plugin.controller import Controller
from fedskill.plugin.remote import Remote
from fedskill.records import crashes
from fedskill.records.cells import Cell
from fedskill.records.store import CellStore, RunStore
from fedskill.sweep import options, selection
from fedskill.sweep.spec import Sweep
from privacy import AuditError

SWEEP = pytest.StashKey[Sweep]()
REMOTE = pytest.StashKey[Remote]()
STORE = pytest.StashKey[CellStore]()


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
    if SWEEP in config.stash:
        gc.set_threshold(50_000)  # By default the collector takes a quarter of the time of importing litellm.
        config.option.keyword = selection.exact(config.option.keyword, config.stash[SWEEP].settings)


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure(config: pytest.Config) -> None:
    if SWEEP in config.stash:
        gc.freeze()  # Or pytest and Python would each walk every object again before the process ends.


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "measure" in metafunc.fixturenames:
        metafunc.parametrize("cell", metafunc.config.stash[SWEEP].cells(), ids=lambda cell: cell.id)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """What a cell printed or logged may quote its data, so it goes to the cell's log and not to a report."""
    report = yield
    if store := item.stash.get(STORE, None):
        for title, text in report.sections:
            if title.endswith(report.when) and REMOTE not in item.config.stash:
                crashes.log(store, f"{title}\n{text}")
        report.sections.clear()
    return report


@pytest.fixture
def measure(request: pytest.FixtureRequest) -> Callable[[Cell], list[str]]:
    """Runs a cell, and returns why it fails."""
    from fedskill.sweep.cell import faults, run_cell

    def run(cell: Cell) -> list[str]:
        # Every worker collects the whole selection, whichever cells it is then handed.
        items = (
            getattr(item, "callspec", None)
            for item in request.session.items
            if "measure" in getattr(item, "fixturenames", ())
        )
        sweep = request.config.stash[SWEEP].selecting(item.params["cell"] for item in items if item)
        remote = request.config.stash.get(REMOTE, None)
        request.node.stash[STORE] = store = RunStore(sweep.run_dir).cell(cell)
        request.addfinalizer(memory.release)
        stop: BaseException
        try:
            with remote.borrowed(cell) if remote else nullcontext(), crashes.contained(store):
                return faults(sweep, run_cell(sweep, cell))
        except KeyboardInterrupt:
            stop = KeyboardInterrupt()
        except DamagedRecord as error:
            why = f"{error}. To run the cell again, empty its folder but for private/calls.jsonl."
            stop = pytest.fail.Exception(why, pytrace=False)
        except (FedskillError, AuditError, OSError) as error:
            if isinstance(error, Halt):
                request.session.shouldstop = str(error)
            stop = pytest.fail.Exception(str(error), pytrace=False)
        # Raised anew and out here, so that no option of pytest can show the cell's frames or their locals.
        raise stop

    return run


def _takes_in_the_sweep(path: Path) -> bool:
    sweeps = [files.suites() / "test_sweep.py", Path("suites/test_sweep.py")]
    return any(sweep.is_file() and sweep.resolve().is_relative_to(path.resolve()) for sweep in sweeps)
