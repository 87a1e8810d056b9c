"""Processor time and memory of a whole audit, complete inventory included."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import openpyxl
from faker import Faker

from benchmarks.audit.planted import as_csv, record
from benchmarks.audit.systems import Row, System
from privacy import Detector, audit, read

MEGABYTE = 1_000_000


def _letter(fake: Faker, row: dict[str, str]) -> str:
    return (
        f"Dear {row['customer']},\n\n{fake.paragraph(6)} We sent invoice {row['invoice_no']} for "
        f"${row['amount']} to "
        f"{row['company']} at {row['address']}. {fake.paragraph(6)} Please call {row['phone']}.\n\n"
    )


def _workbook(records: list[dict[str, str]]) -> bytes:
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [list(records[0]), *(list(row.values()) for row in records)]:
        book.worksheets[0].append(row)
    book.save(out)
    return out.getvalue()


def _log(fake: Faker, records: list[dict[str, str]]) -> str:
    steps = [
        {
            "source": "agent",
            "message": fake.paragraph(4),
            "tool_calls": [{"function_name": "bash", "arguments": {"command": f"sed -n {n},+5p rows.csv"}}],
            "observation": {"results": [{"content": as_csv(records[n : n + 5])}]},
        }
        for n in range(0, len(records), 5)
    ]
    return json.dumps({"agent": {"name": "agent", "version": "1"}, "steps": steps})


def corpus(size: int) -> Iterator[tuple[str, bytes]]:
    """CSV, JSON, XLSX, letters and agent logs in about equal parts, with fresh values throughout."""
    fake = Faker("en_US", use_weighting=False)
    fake.seed_instance(0)
    number = 0
    while size > 0:
        rows = [record(fake) for _ in range(360)]
        files = {
            "csv": as_csv(rows[:100]).encode(),
            "json": json.dumps(rows[100:160]).encode(),
            "xlsx": _workbook(rows[160:260]),
            "txt": "".join(_letter(fake, row) for row in rows[260:295]).encode(),
            "log.json": _log(fake, rows[295:]).encode(),
        }
        for extension, data in files.items():
            number, size = number + 1, size - len(data)
            yield f"{number}.{extension}", data


def _write(folder: Path, size: int) -> list[Path]:
    """The private files, and skills of a twentieth their size, of which the first leaks."""
    private, outgoing, public = folders = [folder / name for name in ("private", "outgoing", "public")]
    for path in folders:
        path.mkdir(parents=True)
    for name, data in corpus(size):
        (private / name).write_bytes(data)
    fake = Faker("en_US")
    fake.seed_instance(1)
    (public / "instruction.md").write_text(fake.text(2000), encoding="utf-8")
    (outgoing / "leak.md").write_bytes((private / "1.csv").read_bytes()[:2000])
    for number in range(size // 20 // 5000):
        (outgoing / f"{number}.md").write_text(fake.text(5000), encoding="utf-8")
    return folders


def _warm_up() -> dict[str, bytes]:
    """A few other records. Loading is timed for no system, and each loads some parts when first used."""
    fake = Faker("en_US")
    fake.seed_instance(2)
    rows = [record(fake) for _ in range(5)]
    return {"a.xlsx": _workbook(rows), "a.txt": "".join(_letter(fake, row) for row in rows).encode()}


def _seconds(folders: list[Path], detector: Detector) -> float:
    detector.inventory(read(name, data) for name, data in _warm_up().items())
    detector.credentials("")
    start = time.process_time()
    report = audit([folders[0]], [folders[1]], [folders[2]], detector, passages=True)
    if report.exit_code != 1:
        raise SystemExit("the timed audit did not report its leak")
    return time.process_time() - start


def _stock_seconds(folders: list[Path], stock: System) -> float:
    stock.inventory(_warm_up(), ())
    start = time.process_time()
    private, outgoing, public = ({path.name: path.read_bytes() for path in f.iterdir()} for f in folders)
    entities = stock.inventory(private, [data.decode() for data in public.values()])
    stock.searcher(entities, ())(b"\n".join(outgoing.values()).decode())
    return time.process_time() - start


def _command(folders: list[Path]) -> tuple[float, float]:
    """The command's processor seconds, start-up included, and its peak memory in MB."""
    options = [f"--{folder.name}={folder}" for folder in folders]
    child = subprocess.Popen(
        [sys.executable, "-m", "privacy", "--jobs=1", *options], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 1:
        raise SystemExit(f"the measured command exited with {child.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (MEGABYTE if sys.platform == "darwin" else 1000)


def _around(folders: list[Path], other: Callable[[], float]) -> tuple[float, float]:
    """The default detector's median of six runs, half before and half after `other`, and what that gives.

    A busy machine's processor seconds drift, so a short run is not compared with a long one just once.
    """
    before = [_seconds(folders, Detector()) for _ in range(3)]
    taken = other()
    return median(before + [_seconds(folders, Detector()) for _ in range(3)]), taken


def against_stock(stock: System, pipelines: list[str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = _write(Path(scratch), 2 * MEGABYTE)
        default, slow = _around(folders, lambda: _stock_seconds(folders, stock))
        seconds = {stock.name: slow, "default": default}
        seconds["the default command, start-up included"] = _command(folders)[0]
        seconds |= {detector.name: _seconds(folders, detector) for detector in map(Detector, pipelines)}
    for name, taken in seconds.items():
        yield {"system, on 2 MB": name, "CPU s": f"{taken:.2f}", "speed-up": f"{slow / taken:.1f}x"}


def scaling() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (_write(Path(scratch, str(size)), size * MEGABYTE) for size in (2, 20))
        # First, since a child's peak counts what its parent held when it was started.
        seconds, memory = _command(many)
        small, large = _around(few, lambda: _seconds(many, Detector()))
    yield {"input": "2 MB", "CPU s": f"{small:.2f}"}
    yield {"input": "20 MB", "CPU s": f"{large:.1f}", "against 2 MB": f"{large / small:.1f}x"}
    yield {"input": "20 MB, as a command", "CPU s": f"{seconds:.1f}", "peak MB": round(memory)}
