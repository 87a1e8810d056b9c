"""What only the controlling process does: open the run, show progress, and write the tables."""

import os
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

import pytest

from fedskill.errors import FedskillError
from fedskill.llm import access
from fedskill.plugin.bar import Bar
from fedskill.records.budget import Budget
from fedskill.records.store import RunStore
from fedskill.sweep import options, runs
from fedskill.sweep.spec import Sweep
from fedskill.trial import agents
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
        if seated < len(roster.seats):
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
        from fedskill import audit, report

        run = RunStore(self.sweep.run_dir)
        terminalreporter.section("fedskill")
        try:
            with run.lock("tables"):
                audit.add_controls(run)
                terminalreporter.line(report.write([run.folder]))
        except (FedskillError, OSError) as error:
            pytest.exit(f"the tables were not written: {error}", pytest.ExitCode.TESTS_FAILED)

    def _begin(self, node_ids: Iterable[str]) -> None:
        selected = {node_id.partition("::test_cell[")[2].removesuffix("]") for node_id in node_ids}
        cells = [cell for cell in self.sweep.cells() if cell.id in selected]
        if self.begun or not cells:
            return
        from fedskill.sweep.cell import plan_cell

        families, sweep = self.sweep.task_families(), self.sweep.selecting(cells)
        command = os.environ.get("FEDSKILL_COMMAND") or shlex.join(
            ["pytest", *self.config.invocation_params.args]
        )
        try:
            plans = {cell: plan_cell(sweep, cell, families[cell.family]) for cell in cells}
            for client in dict.fromkeys(client for plan in plans.values() for client in plan.clients):
                agents.require(client.harness, self.sweep.roster.models[client.backbone])
            runs.begin(self.sweep, cells, command, options.spelled(self.config.option))
            if not self.sweep.replay:
                access.greet(self.sweep.roster, Budget(RunStore(self.sweep.run_dir), self.sweep.max_cost))
        except FedskillError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        self.begun = True
        trials = sum(len(names) for plan in plans.values() for names in plan.tasks.values())
        exams = sum(count for plan in plans.values() for count in plan.exams.values())
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        if terminal:
            exam = f" and {exams} in the exam" if exams else ""
            terminal.write_line(f"{len(cells)} cells, {trials} trials{exam}, in {self.sweep.run_dir}")
        if terminal and os.isatty(1) and self.config.option.verbose <= 0:
            run = RunStore(self.sweep.run_dir)
            terminal.showfspath = terminal._show_progress_info = False
            self.bar = Bar({run.cell(cell): plan.rounds for cell, plan in plans.items()})
