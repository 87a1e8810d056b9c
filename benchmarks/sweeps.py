"""Whole commands, from start to exit."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from select import select

from benchmarks import Line, cells, latency
from fedskill.common.parallel import concurrently
from fedskill.records.store import RunStore
from fedskill.trial import tasks

ROOT = Path(__file__).resolve().parent.parent
TABLES = ("reward.csv", "leakage.csv")
SAMPLE = {
    "hetero_cc": "invoice_audit",
    "guarded": "payroll_run",
    "self_evolve": "offer_letters",
    "no_skills": "sales_pivot",
    "global_library": "ticket_sla",
}
"""Cells that every release has."""


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu: float
    """With that of every process that it waited for, as it does for the `process` sandbox's."""
    memory: int
    """The peak of all its processes' proportional set sizes together, in bytes."""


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


def per_trial(scratch: Path, against: Path | None) -> list[Line]:
    """`against` is a checkout of another release. The two run side by side, and so under the same load."""
    chosen = " or ".join(f"({setting} and {family})" for setting, family in SAMPLE.items())

    def measure(root: Path) -> tuple[float, float, int]:
        small, large = (
            scratch / f"{size}-{'own' if root == ROOT else 'other'}" for size in ("small", "large")
        )
        start = _sweep(small, "-k", "hetero_cc", "--family=lab_units", "--rounds=1", root=root).cpu
        more = _sweep(large, "-k", chosen, root=root).cpu - start
        trials = _trials(large) - _trials(small)
        return start - _trials(small) * more / trials, more / trials, _trials(large)

    own, *others = concurrently(measure, [ROOT, *filter(None, [against])])
    lines = [
        ("CPU time to start, report and end", f"{own[0]:.1f} s", ""),
        ("CPU time per trial, with the exam's", f"{own[1]:.2f} s ({own[2]} trials)", ""),
    ]
    for other in others:
        per_cell = own[1] * own[2] / (other[1] * other[2])
        lines += [
            ("Against the other release: start", f"{own[0] / other[0]:.2f}x of {other[0]:.1f} s", ""),
            ("The same: per trial", f"{own[1] / other[1]:.2f}x of {other[1]:.2f} s", "at most 0.5x"),
            ("The same: per cell", f"{per_cell:.2f}x, with {own[2]} trials against {other[2]}", ""),
        ]
    return lines


def memory(scratch: Path) -> list[Line]:
    ten = _sweep(scratch / "memory", "-k", "hetero_cc", "--rounds=1", "--exam=0", "-n", "10")
    return [("Memory of `-n 10`: twenty one-round cells", f"{ten.memory / 1e9:.1f} GB", "4 GB")]


def whole(scratch: Path) -> list[Line]:
    ten = _sweep(scratch / "whole", "-n", "10")
    lines = [
        ("The full default sweep, `-n 10`", _duration(ten, scratch / "whole"), ""),
        ("Its memory", f"{ten.memory / 1e9:.1f} GB", "4 GB"),
    ]
    if (scratch / "serial").exists():
        same = _agreement(scratch / "serial", scratch / "whole")
        lines.append(("`-n 10` and serial: `hetero_cc` rows", same, "the same"))
    return lines


def waiting(scratch: Path, seconds: int = 30) -> list[Line]:
    """The serial run would sleep for forty minutes, so it runs without the waits, and they are added."""
    families = list(tasks.families())[:10]
    words = ["-k", "hetero_cc", "--rounds=1", "--exam=0", *(f"--family={name}" for name in families)]
    waits = seconds * sum(cells.calls_in_a_row(family, rounds=1) for family in families)
    serial = _sweep(scratch / "waiting", *words).seconds + waits
    os.environ[latency.VARIABLE] = str(seconds)
    ten = _sweep(scratch / "waiting-ten", *words, "-p", "benchmarks.latency", "-n", "10").seconds
    figure = f"{serial / ten:.1f}x ({ten:.0f} s against {serial:.0f} s, of which {waits} s are waits)"
    return [
        (f"`-n 10` against serial: ten one-round cells, {seconds} s per model call", figure, "at least 9x")
    ]


def _sweep(folder: Path, *words: str, root: Path = ROOT) -> Timed:
    folder.mkdir(parents=True)
    return _timed(folder, "fedskill", "run", *words, root=root)


def _timed(folder: Path, *words: str, root: Path = ROOT) -> Timed:
    began, peak, last = time.perf_counter(), 0, 0
    command, env = [sys.executable, "-m", *words], os.environ | {"PYTHONPATH": str(root)}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        ended = os.pidfd_open(process.pid)
        while not select([ended], [], [], 2)[0]:
            # For an instant, a child that is being started reports all of its parent's memory as its own.
            now = sum(_proportional_sizes(process.pid))
            peak, last = max(peak, min(last, now)), now
        os.close(ended)
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Timed(time.perf_counter() - began, used.ru_utime + used.ru_stime, peak)


def _proportional_sizes(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for size in re.findall(r"\nPss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()):
            yield int(size) * 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _proportional_sizes(int(child))


def _trials(folder: Path) -> int:
    records = (store.record() for store in RunStore(folder / "reports/simulated").cells())
    return sum(len(record.trials) + len(record.exam) for record in records if record)


def _duration(timed: Timed, folder: Path) -> str:
    trials = _trials(folder)
    return f"{timed.seconds / 60:.1f} minutes for {trials:,} trials, {timed.seconds / trials:.2f} s each"


def _agreement(one: Path, other: Path) -> str:
    def rows(folder: Path) -> list[str]:
        texts = ((folder / "reports/simulated" / name).read_text() for name in TABLES)
        return [row for text in texts for row in text.splitlines() if row.startswith("hetero_cc,")]

    return "the same" if rows(one) and rows(one) == rows(other) else "DIFFERENT"
