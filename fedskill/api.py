"""`fedskill.run`: the sweep as a function."""

import argparse
import shlex
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from os import PathLike
from typing import TYPE_CHECKING, Any, NoReturn, TypedDict, Unpack

from fedskill.common import memory
from fedskill.errors import BadInput, FedskillError, Halt
from fedskill.records import crashes
from fedskill.records.cells import Cell
from fedskill.records.store import RunStore
from fedskill.sweep import flags, launch, options, selection
from fedskill.sweep.spec import Sweep
from privacy import AuditError

if TYPE_CHECKING:
    from fedskill.report.frames import Results

_Path = str | PathLike[str]


class Options(TypedDict, total=False):
    """The options of `fedskill run`, with `_` for `-`. One that is repeatable takes one value or several."""

    run_dir: _Path
    setting_file: _Path | Sequence[_Path]
    family: str | Sequence[str]
    family_option: Mapping[str, object]
    evolver: str | Sequence[str]
    evolver_option: Mapping[str, object]
    compare: str | Sequence[str | tuple[str, str]]
    seeds: int
    rounds: int
    exam: int
    agreement: float
    feedback: str
    models: _Path
    model: str
    api_base: str
    max_tokens: int
    max_turns: int
    tasks: _Path
    twins: _Path
    skills: _Path
    sandbox: str
    ner: str
    max_selr: float
    max_disclosure: float
    max_cost: float
    replay: _Path
    shard: str
    protocol: str
    repeats: int
    train_on: str
    split: _Path
    passes: int
    transfer: bool
    by_round: bool


class RunFailed(FedskillError):
    """Some cells failed. The others are stored, the report is written, and the same call resumes."""

    def __init__(self, faults: Mapping[str, list[str]]) -> None:
        self.faults = faults
        """By the cell's id."""
        super().__init__("\n".join(f"{cell}: {fault}" for cell, own in faults.items() for fault in own))


def run(k: str | Sequence[str] = "", *, workers: int = 1, **chosen: Unpack[Options]) -> "Results":
    """Run or resume a sweep, write its report, and return its tables.

    `k` is an expression as for `-k`, or the names of settings. With more than one worker, cells run in
    new processes: a script then needs `if __name__ == "__main__":`, and plug-ins must lie in files.
    """
    from fedskill.report.frames import load

    if not isinstance(workers, int) or workers < 1:
        raise BadInput(f"workers={workers!r} is not a whole number from 1")
    keyword = k if isinstance(k, str) else " or ".join(k)
    words = [*(["-k", keyword] if keyword else []), *_words(chosen)]
    parser = _Parser(allow_abbrev=False, add_help=False)
    flags.declare(parser.add_argument)
    flags.declare_keyword(parser.add_argument)
    sweep = options.resolve(given := parser.parse_args(words))
    cells = selection.required(keyword, sweep.cells(), sweep.settings)
    launch.start(sweep, cells, shlex.join(["fedskill", "run", *words]), options.spelled(given))
    try:
        outcomes = list(_each(sweep.selecting(cells), cells, workers))
    finally:
        launch.finish(sweep)
    if faults := {cell.id: own for cell, own in zip(cells, outcomes, strict=True) if own}:
        raise RunFailed(faults)
    return load(sweep.run_dir, sweep.compare)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(message)


def _words(chosen: Mapping[str, Any]) -> Iterator[str]:
    for name, value in chosen.items():
        if isinstance(value, Mapping):
            value = [f"{option}={item}" for option, item in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, bool):
                yield from [f"--{name.replace('_', '-')}"] * item
            elif item is not None:
                yield f"--{name.replace('_', '-')}={':'.join(item) if isinstance(item, tuple) else item}"


def _each(sweep: Sweep, cells: Sequence[Cell], workers: int) -> Iterator[list[str]]:
    if workers == 1:
        yield from map(partial(_faults, sweep), cells)
        return
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        yield from pool.map(partial(_in_a_worker, sweep.model_dump_json()), cells)


def _in_a_worker(sweep: str, cell: Cell) -> list[str]:
    found = _faults(Sweep.model_validate_json(sweep), cell)
    memory.release()
    return found


def _faults(sweep: Sweep, cell: Cell) -> list[str]:
    from fedskill.sweep.cell import faults, run_cell

    try:
        with crashes.contained(RunStore(sweep.run_dir).cell(cell)):
            return faults(sweep, run_cell(sweep, cell))
    except Halt:
        raise
    except (FedskillError, AuditError, OSError) as error:
        return [str(error)]
