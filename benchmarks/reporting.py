"""How long importing and reporting take, and how they grow.

python -m benchmarks.reporting --logs PAPER_LOGS [--sweep RUN_DIR]
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from benchmarks import Line
from fedskill import report
from fedskill.records.cells import Cell
from fedskill.records.store import RunStore

TIMES = 10


def measure(logs: Path) -> list[Line]:
    """`logs` is the paper's logs, as a folder or an archive."""
    with TemporaryDirectory() as scratch:
        run, start = Path(scratch, "run"), time.perf_counter()
        command = [sys.executable, "-m", "fedskill", "import", str(logs), "--run-dir", str(run)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        trials = sum(len(record.trials) for store in RunStore(run).cells() if (record := store.record()))
        lines = [(f"Import and report {trials:,} logged trials", f"{seconds:.1f} s", "under 15 s")]
        once = _reporting(run, repeats=3)
        for what, copy in (("seeds", _other_seed), ("families", _other_family)):
            larger = _reporting(_multiplied(run, Path(scratch, what), copy), repeats=2)
            title = f"Report {TIMES} times the trials, as more {what}"
            lines.append((title, f"{larger / once:.1f} times as long", "at most 12 times"))
    return lines


def measure_page(sweep: Path) -> list[Line]:
    """The page of a finished sweep, and of ten seeds' worth of copies of it, in Chromium."""
    lines = []
    with TemporaryDirectory() as scratch:
        for times in (1, TIMES):
            run = _multiplied(sweep, Path(scratch, str(times)), _other_seed, times)
            cells, writing = len(RunStore(run).cells()), _reporting(run, repeats=1)
            opening, drilling = _browsing(run / "report.html")
            megabytes = (run / "report.html").stat().st_size / 1e6
            lines += [
                (f"{cells:,} cells: write the report", f"{writing:.1f} CPU-s", ""),
                (f"{cells:,} cells: open its page of {megabytes:.1f} MB", f"{opening:.1f} CPU-s", ""),
                (f"{cells:,} cells: the slowest drill-down", f"{drilling:.2f} s", ""),
            ]
    return lines


def _other_seed(cell: Cell, copy: int) -> Cell:
    return cell.model_copy(update={"seed": cell.seed * TIMES + copy})


def _other_family(cell: Cell, copy: int) -> Cell:
    return cell.model_copy(update={"family": f"{cell.family}_{copy}"})


def _multiplied(run: Path, folder: Path, rename: Callable[[Cell, int], Cell], times: int = TIMES) -> Path:
    source, target = RunStore(run), RunStore(folder)
    target.save_record(source.existing_record().model_copy(update={"planned": ()}))
    for store in source.cells():
        record, detail = store.record(), store.detail()
        for copy in range(times):
            if record:
                cell = rename(record.cell, copy)
                target.cell(cell).save_record(record.model_copy(update={"cell": cell}))
                if detail:
                    target.cell(cell).save_detail(detail)
    return folder


def _reporting(run: Path, repeats: int) -> float:
    """The least CPU time, so that neither imports nor the machine's other work count."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        report.write([run])
        seconds.append(time.process_time() - start)
    return min(seconds)


def _browsing(page_file: Path) -> tuple[float, float]:
    """The renderer's CPU seconds to load the page, and the seconds to open its slowest square."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(page_file.as_uri(), timeout=0)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        opening = next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
        slowest = page.evaluate(
            """() => Math.max(...[...document.querySelectorAll(".heat button")].map((square) => {
              const start = performance.now();
              square.click();
              return performance.now() - start;
            }))"""
        )
    return opening, slowest / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time importing, reporting and the page.")
    parser.add_argument("--logs", type=Path, help="the paper's logs")
    parser.add_argument("--sweep", type=Path, metavar="RUN_DIR", help="a finished sweep; needs Chromium")
    args = parser.parse_args()
    if not (args.logs or args.sweep):
        parser.error("give --logs, --sweep or both")
    found = [*(measure(args.logs) if args.logs else ()), *(measure_page(args.sweep) if args.sweep else ())]
    print(tabulate(found, ["Measure", "Figure", "Target"], tablefmt="pipe"))
