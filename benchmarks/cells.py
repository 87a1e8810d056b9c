"""Single cells, run in this process once its imports are warm: overhead, and growth with clients."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks import Line, latency
from fedskill import config, simulated
from fedskill.common import parallel
from fedskill.records.cells import CellRecord
from fedskill.server.memory import PROMPT_CHARACTERS
from fedskill.sweep.cell import run_cell
from fedskill.sweep.spec import Sweep
from fedskill.trial import attempt, sandboxes
from fedskill.trial.sandboxes.local import LocalBox

FAMILY = "invoice_audit"


def overhead() -> list[Line]:
    _cell(family="lab_units", rounds=1)
    with latency.fixed(1), _critical_path() as clock, ExitStack() as stack:
        for owner, name in ((simulated, "respond"), (LocalBox, "run"), (attempt, "verify")):
            stack.enter_context(patch.object(owner, name, _timed(getattr(owner, name), clock)))
        seconds = _cell().seconds
    figure = f"{seconds / clock.waited:.2f}x ({seconds:.1f} s against {clock.waited:.1f} s)"
    return [("A cell with 1 s per model call, against its critical path", figure, "at most 1.10x")]


def clients() -> list[Line]:
    prompts, respond = [0], simulated.respond

    def measured(model: str, messages: list[dict[str, Any]], *rest: Any) -> dict[str, Any]:
        if any(f'"title": "{form}"' in messages[0]["content"] for form in ("SharedMemory", "MergePlan")):
            prompts.append(sum(len(message["content"]) for message in messages[1:]))
        return respond(model, messages, *rest)

    _cell(rounds=2)
    with patch.object(simulated, "respond", measured):
        few, many = _cell(clients=10, rounds=2), _cell(clients=100, rounds=2)
    ratios = {
        "time": many.seconds / few.seconds,
        "CPU time outside the sandboxes": many.cpu / few.cpu,
        "the server's tokens": _tokens(many.record) / _tokens(few.record),
    }
    return [
        *(
            (f"100 clients against 10: {what}", f"{ratio:.1f}x", "at most 11x")
            for what, ratio in ratios.items()
        ),
        (
            "100 clients: the server's longest prompt",
            f"{max(prompts):,} characters",
            f"{PROMPT_CHARACTERS:,}",
        ),
    ]


def calls_in_a_row(family: str, rounds: int) -> int:
    """How many of a cell's model calls must wait for one another."""
    respond = simulated.respond

    def counted(*request: Any) -> dict[str, Any]:
        clock.waited += 1
        return respond(*request)

    with _critical_path() as clock, patch.object(simulated, "respond", counted):
        _cell(family, rounds=rounds)
    return round(clock.waited)


class _Run(NamedTuple):
    seconds: float
    cpu: float
    record: CellRecord


def _cell(family: str = FAMILY, clients: int = 3, rounds: int | None = None) -> _Run:
    setting = config.settings()["hetero_cc"].model_copy(update={"clients": clients})
    with TemporaryDirectory() as scratch:
        sweep = Sweep(
            run_dir=Path(scratch),
            roster=config.roster("simulated"),
            settings={setting.name: setting},
            families=(family,),
            sandbox=sandboxes.choose(None, trusted=True, needs_image=False),
            rounds=rounds,
            exam=0,
        )
        began, used = time.perf_counter(), time.process_time()
        record = run_cell(sweep, sweep.cells()[0])
        return _Run(time.perf_counter() - began, time.process_time() - used, record)


def _tokens(record: CellRecord) -> int:
    return sum((sync.usage.prompt_tokens or 0) + (sync.usage.completion_tokens or 0) for sync in record.syncs)


class _Clock(threading.local):
    """How long a thread has waited. Of threads side by side, the slowest counts."""

    waited = 0.0
    inside = False


def _timed(step: Callable[..., Any], clock: _Clock) -> Callable[..., Any]:
    def run(*args: Any, **options: Any) -> Any:
        nested, clock.inside, began = clock.inside, True, time.perf_counter()
        try:
            return step(*args, **options)
        finally:
            clock.inside = nested
            clock.waited += 0 if nested else time.perf_counter() - began

    return run


@contextmanager
def _critical_path() -> Iterator[_Clock]:
    clock = _Clock()
    branches: dict[object, float] = {}

    def branch(target: Callable[..., None], args: tuple[Any, Any], daemon: bool) -> threading.Thread:
        future = args[1]
        future.add_done_callback(lambda _: branches.update({future: clock.waited}))
        threads[future] = threading.Thread(target=target, args=args, daemon=daemon)
        return threads[future]

    def join(futures: list[Any]) -> None:
        for future in futures:
            threads[future].join()
        clock.waited += max((branches[future] for future in futures), default=0)

    threads: dict[object, threading.Thread] = {}
    with patch.multiple(parallel, Thread=branch, wait=join):
        yield clock
