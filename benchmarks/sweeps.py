"""Whole commands, from start to exit."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks import Line, latency
from fedskill.records.store import RunStore
from fedskill.trial import tasks

ROOT = Path(__file__).resolve().parent.parent
TABLES = ("reward.csv", "leakage.csv")


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu: float
    memory: int
    """The peak of all its processes' resident bytes together. Shared pages count once per process."""


def start_up(_: Path) -> list[Line]:
    def best(*words: str) -> str:
        return f"{min(_timed(ROOT, *words).seconds for _ in range(5)):.2f} s"

    return [
        ("Collection of the whole sweep", best("pytest", "--collect-only", "-q"), "2 s"),
        ("`fedskill --help`", best("fedskill", "--help"), "0.5 s"),
    ]


def workers(scratch: Path) -> list[Line]:
    serial, two = (
        _sweep(scratch / "serial", "-k", "hetero_cc"),
        _sweep(scratch / "two", "-k", "hetero_cc", "-n", "2"),
    )
    busy = f"the serial run keeps {serial.cpu / serial.seconds:.2f} cores busy"
    return [
        ("`-k hetero_cc -n 2`", _duration(two, scratch / "two"), "about 3 minutes"),
        ("`-n 2` against serial", f"{serial.seconds / two.seconds:.2f}x; {busy}", "at least 1.7x"),
        ("`-n 2` and serial: tables", _agreement(scratch / "serial", scratch / "two"), "the same"),
    ]


def whole(scratch: Path) -> list[Line]:
    ten = _sweep(scratch / "whole", "-n", "10")
    lines = [
        ("The full default sweep, `-n 10`", _duration(ten, scratch / "whole"), "no more time per trial"),
        ("Memory of `-n 10`, all processes", f"{ten.memory / 1e9:.1f} GB", "6 GB"),
    ]
    if (scratch / "serial").exists():
        lines.append(
            (
                "`-n 10` and serial: `hetero_cc` rows",
                _agreement(scratch / "serial", scratch / "whole"),
                "the same",
            )
        )
    return lines


def waiting(scratch: Path, seconds: int = 30) -> list[Line]:
    words = ["-k", "hetero_cc", "--rounds=1", "--exam=0", "-p", "benchmarks.latency"]
    words += [f"--family={name}" for name in list(tasks.families())[:10]]
    os.environ[latency.VARIABLE] = str(seconds)
    ten, serial = _sweep(scratch / "waiting-ten", *words, "-n", "10"), _sweep(scratch / "waiting", *words)
    figure = f"{serial.seconds / ten.seconds:.1f}x ({ten.seconds:.0f} s against {serial.seconds:.0f} s)"
    return [
        (f"`-n 10` against serial: ten one-round cells, {seconds} s per model call", figure, "at least 8x")
    ]


def _sweep(folder: Path, *words: str) -> Timed:
    folder.mkdir(parents=True)
    return _timed(folder, "fedskill", "run", *words)


def _timed(folder: Path, *words: str) -> Timed:
    began, used, peak = time.perf_counter(), _cpu(), 0
    command, env = [sys.executable, "-m", *words], os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            peak = max(peak, sum(_resident(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Timed(time.perf_counter() - began, _cpu() - used, peak)


def _cpu() -> float:
    """The whole machine's busy seconds, since a sandbox's processes are not counted as our children."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def _resident(pid: int) -> Iterator[int]:
    with suppress(OSError):
        yield int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _resident(int(child))


def _duration(timed: Timed, folder: Path) -> str:
    records = (store.record() for store in RunStore(folder / "reports/simulated").cells())
    trials = sum(len(record.trials) for record in records if record)
    return f"{timed.seconds / 60:.1f} minutes for {trials:,} trials, {timed.seconds / trials:.2f} s each"


def _agreement(one: Path, other: Path) -> str:
    def rows(folder: Path) -> list[str]:
        texts = ((folder / "reports/simulated" / name).read_text() for name in TABLES)
        return [row for text in texts for row in text.splitlines() if row.startswith("hetero_cc,")]

    return "the same" if rows(one) and rows(one) == rows(other) else "DIFFERENT"
