"""Single cells, run in this process once its imports are warm: overhead, and growth with clients."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from benchmarks import Line, latency
from fedskill import config, simulated, trial
from fedskill.common import parallel
from fedskill.records.cells import CellRecord
from fedskill.server.memory import PROMPT_CHARACTERS
from fedskill.sweep.cell import run_cell
from fedskill.sweep.spec import Sweep
from fedskill.trial import sandboxes
from fedskill.trial.sandboxes.local import LocalBox

FAMILY = "invoice_audit"


def overhead() -> list[Line]:
    _cell(family="lab_units", rounds=1)
    with latency.fixed(1), _critical_path() as waited:
        seconds, _ = _cell()
    figure = f"{seconds / waited():.2f}x ({seconds:.1f} s against {waited():.1f} s)"
    return [("A cell with 1 s per model call, against its critical path", figure, "at most 1.10x")]


def clients() -> list[Line]:
    prompts, respond = [0], simulated.respond

    def measured(model: str, messages: list[dict[str, Any]], *rest: Any) -> dict[str, Any]:
        if any(f'"title": "{form}"' in messages[0]["content"] for form in ("SharedMemory", "MergePlan")):
            prompts.append(sum(len(message["content"]) for message in messages[1:]))
        return respond(model, messages, *rest)

    _cell(rounds=4)
    with patch.object(simulated, "respond", measured):
        (few, small), (many, large) = _cell(rounds=4), _cell(clients=30, rounds=4)
    return [
        ("30 clients against 3: time", f"{many / few:.1f}x", "at most 12x"),
        (
            "30 clients against 3: the server's tokens",
            f"{_tokens(large) / _tokens(small):.1f}x",
            "at most 12x",
        ),
        ("30 clients: the server's longest prompt", f"{max(prompts):,} characters", f"{PROMPT_CHARACTERS:,}"),
    ]


def _cell(family: str = FAMILY, clients: int = 3, rounds: int | None = None) -> tuple[float, CellRecord]:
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
        began = time.perf_counter()
        record = run_cell(sweep, sweep.cells()[0])
        return time.perf_counter() - began, record


def _tokens(record: CellRecord) -> int:
    return sum((sync.usage.prompt_tokens or 0) + (sync.usage.completion_tokens or 0) for sync in record.syncs)


class _Clock(threading.local):
    """A thread's time in model waits, commands and verifiers. Of threads side by side, the slowest counts."""

    waited = 0.0
    inside = False


@contextmanager
def _critical_path() -> Iterator[Callable[[], float]]:
    clock = _Clock()

    def timed(step: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any, **options: Any) -> Any:
            nested, clock.inside, began = clock.inside, True, time.perf_counter()
            try:
                return step(*args, **options)
            finally:
                clock.inside = nested
                clock.waited += 0 if nested else time.perf_counter() - began

        return run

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
    with ExitStack() as stack:
        for owner, name in ((simulated, "respond"), (LocalBox, "run"), (trial, "verify")):
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        stack.enter_context(patch.multiple(parallel, Thread=branch, wait=join))
        yield lambda: clock.waited
