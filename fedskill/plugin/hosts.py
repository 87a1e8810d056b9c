"""The controller's side of workers on other hosts: it keeps their records, and deals out the budget."""

import os
from contextlib import ExitStack, suppress
from copy import copy
from dataclasses import replace
from threading import Thread
from typing import Any

import pytest
from execnet import XSpec
from execnet.gateway_bootstrap import HostNotFound

from fedskill.common import disk
from fedskill.errors import Halt
from fedskill.records.budget import Budget, Spent
from fedskill.records.store import RunStore
from fedskill.sweep.spec import Sweep

LOST = "a worker was lost with cells still to run: run the same command again"
# xdist replaces a lost worker from the same host, and aborts if that host is gone. It gets this one instead,
# which is local and is dismissed as soon as it is ready.
_STAND_IN = "execmodel=main_thread_only//popen//stand_in"


def are_used(config: pytest.Config) -> bool:
    """Whether any worker may lack this disk. Then none is trusted to have it."""
    specs = getattr(config.option, "tx", None) or ()
    return any(spec.rpartition("*")[2].partition("//")[0] != "popen" for spec in specs)


class Hosts:
    def __init__(self, config: pytest.Config, sweep: Sweep) -> None:
        if config.option.dist != "load":
            raise pytest.UsageError("--tx needs --dist=load, or its short form -d")
        if config.option.deselect or any("::" in argument for argument in config.args):
            raise pytest.UsageError("with workers on other hosts, choose cells by -k, --family and --shard")
        self.config, self.sweep, self.run = config, sweep, RunStore(sweep.run_dir)
        self.shares: list[float] = []
        """The dollars that are not dealt out."""
        self.desks: dict[str, _Desk] = {}

    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        if (cap := self.sweep.max_cost) is not None:
            left = max(0, cap - sum(Budget(self.run, cap).spent().values()))
            self.shares = [left / len(specs)] * len(specs)
        # Workers parse these again. The user's name paths of this host; the sweep itself is handed over.
        # With a root that cannot hold the package, test ids are alike wherever it is installed.
        words = ["--pyargs", "suites.test_sweep", f"--config-file={os.devnull}", "--rootdir=/dev"]
        words += [
            "--noconftest",
            "-pfedskill.plugin",
            "-pno:cacheprovider",
            f"-k={self.config.option.keyword}",
        ]
        self.config.invocation_params = replace(self.config.invocation_params, args=tuple(words))

    @pytest.hookimpl(trylast=True)
    def pytest_configure_node(self, node: Any) -> None:
        if node.gateway.spec.stand_in:
            return
        share = None if self.sweep.max_cost is None else self.shares.pop()
        desk = _Desk(Budget(self.run, self.sweep.max_cost), node.gateway.newchannel(), share)
        self.desks[node.gateway.id] = desk
        roster, workers = self.sweep.roster, node.workerinput["workercount"]
        models = {
            name: spec.model_copy(update={"max_concurrency": max(1, spec.max_concurrency // workers)})
            for name, spec in roster.models.items()
        }
        own = {"max_cost": desk.share, "roster": roster.model_copy(update={"models": models})}
        node.workerinput["fedskill"] = self.sweep.model_copy(update=own).model_dump_json()
        node.workerinput["fedskill_records"] = desk.channel

    def pytest_testnodeready(self, node: Any) -> None:
        if node.gateway.spec.stand_in:
            node.shutdown()

    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if (desk := self.desks.pop(node.gateway.id, None)) and (left := desk.close()) is not None:
            self.shares.append(left)  # For the worker that replaces it.
        session: Any = self.config.pluginmanager.get_plugin("dsession")
        if error and not _answers(node):
            session.report_line("its host does not answer: the other workers go on")
            node.gateway.spec = XSpec(_STAND_IN)
        if not (error or self.desks) and session.sched.pending:
            session.shouldstop = session.shouldstop or LOST


def _answers(node: Any) -> bool:
    spec = copy(node.gateway.spec)
    spec.id = None
    try:
        node.nodemanager.group.makegateway(spec).exit()
    except (OSError, EOFError, HostNotFound):
        return False
    return True


class _Desk:
    """Answers one worker. It holds the lock of the cell that the worker runs, until either ends."""

    def __init__(self, budget: Budget, channel: Any, share: float | None) -> None:
        self.budget, self.run, self.channel, self.share = budget, budget.run, channel, share
        self._spent, self._held, self._folder = Spent(), ExitStack(), self.run.folder / "cells"
        self._thread = Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> float | None:
        """What is left of its share."""
        with suppress(OSError):
            self.channel.close()
        self._thread.join()
        return None if self.share is None else max(0, self.share - sum(self._spent.by_role.values()))

    def _serve(self) -> None:
        with self._held, suppress(OSError):
            for request, name, data in self.channel:
                try:
                    answer = "done", self._answer(request, name, data)
                except OSError as error:
                    answer = "failed", f"on the controller: {error}"
                except Halt as halt:
                    answer = "halt", str(halt)
                self.channel.send(answer)

    def _answer(self, request: str, name: str, data: bytes) -> object:
        if request == "open":
            self._held.enter_context(self.run.lock(name))
            self._folder = folder = self.run.folder / "cells" / name
            files = (path for path in folder.rglob("[!.]*") if path.is_file())
            stored = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
            return self.run.existing_record().identity, stored
        if request == "close":
            self._held.close()
        elif request == "spent":
            before, self._spent = self._spent.by_role, Spent.model_validate_json(data)
            for role, dollars in self._spent.by_role.items():
                self.budget.charge(role, dollars - before.get(role, 0))
        else:
            disk.CHANGES[request](self._folder / name, data)
            if self._spent.by_role and name.startswith(("private/calls", "private/trajectory")):
                self.budget.check()  # Another command may be spending from the same folder.
        return None
