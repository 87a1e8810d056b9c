"""What only the controlling process does: open the run, show progress, and write the tables."""

import os
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

import pytest

from fedskill.errors import FedskillError
from fedskill.plugin.bar import Bar
from fedskill.records.store import RunStore
from fedskill.sweep import launch, options
from fedskill.sweep.spec import Sweep
from privacy import AuditError, Detector


class Controller:
    def __init__(self, config: pytest.Config, sweep: Sweep) -> None:
        self.config, self.sweep = config, sweep
        self.begun = False
        self.crashed: set[str] = set()
        self.bar: Bar | None = None
        try:
            self.detector = Detector(sweep.ner).name
        except AuditError as error:
            raise pytest.UsageError(str(error)) from None
        if getattr(config.option, "maxschedchunk", 0) is None:
            config.option.maxschedchunk = 1  # Cells are long, so xdist should hand them out one by one.

    def pytest_report_header(self) -> list[str]:
        roster = self.sweep.roster
        caveat = " (simulated: its figures say nothing about language models)" if roster.simulated else ""
        seated = max(len(setting.profiles(roster)) for setting in self.sweep.settings.values())
        if seated < len(roster.seats) and not self.sweep.frozen:
            caveat += f" (no setting has more than {seated} clients, so its later seats stay empty)"
        return [
            f"roster: {roster.name}{caveat}",
            f"sandbox: {self.sweep.sandbox}",
            f"detector: {self.detector}",
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["fedskill"] = self.sweep.model_dump_json()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._begin(ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """A cell whose worker died goes on from its checkpoints, once."""
        if crashitem not in self.crashed:
            self.crashed.add(crashitem)
            sched.mark_test_pending(crashitem)
            report.outcome = "resumed"

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not self.config.option.collectonly:
            self._begin(item.nodeid for item in session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """The bar stands in for the dots, which would break its line."""
        return (report.outcome, "", "") if self.bar and report.when == "call" else None

    def pytest_sessionfinish(self) -> None:
        if self.bar:
            self.bar.stop()

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self.begun:
            return
        terminalreporter.section("fedskill")
        try:
            terminalreporter.line(launch.finish(self.sweep))
        except (FedskillError, OSError) as error:
            pytest.exit(f"the tables were not written as asked: {error}", pytest.ExitCode.TESTS_FAILED)

    def _begin(self, node_ids: Iterable[str]) -> None:
        selected = {node_id.partition("::test_cell[")[2].removesuffix("]") for node_id in node_ids}
        cells = [cell for cell in self.sweep.cells() if cell.id in selected]
        if self.begun or not cells:
            return
        command = os.environ.get("FEDSKILL_COMMAND") or shlex.join(
            ["pytest", *self.config.invocation_params.args]
        )
        try:
            plans = launch.start(self.sweep, cells, command, options.spelled(self.config.option))
        except FedskillError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        self.begun = True
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal:
            terminal.write_line(f"{launch.counted(plans)}, in {self.sweep.run_dir}")
        if terminal and os.isatty(1) and self.config.option.verbose <= 0:
            run = RunStore(self.sweep.run_dir)
            terminal.showfspath = terminal._show_progress_info = False
            self.bar = Bar({run.cell(cell): plan.rounds for cell, plan in plans.items()})
