"""Small sweeps for tests: in this process, or as a user would type them."""

import argparse
import csv
import os
import subprocess
import sys

from fedskill import config
from fedskill.sweep import options, runs
from fedskill.sweep.cell import run_cell
from fedskill.sweep.spec import Sweep
from tests.support import ROOT

TABLES = ("reward.csv", "comparison.csv", "leakage.csv")
WITH_EXAM = (*TABLES, "exam.csv", "ceilings.csv", "contrasts.csv")


def sweep_of(run_dir, *settings, families=("invoice_audit",), roster=None, **fields):
    """`settings` are built-in names or `Setting`s. `self_evolve` gets only the others' clients."""
    known = config.settings()
    chosen = [known[setting] if isinstance(setting, str) else setting for setting in settings]
    if len(chosen) == 1 and chosen[0].clients == "every":
        chosen = [chosen[0].model_copy(update={"clients": 3})]
    return Sweep(
        run_dir=run_dir,
        roster=roster or config.roster("simulated"),
        settings={setting.name: setting for setting in chosen},
        families=families,
        **{"sandbox": "process", "exam": 0, **fields},
    )


def resolved(*words):
    parser = argparse.ArgumentParser()
    options.declare(parser.add_argument)
    return options.resolve(parser.parse_args([str(word) for word in words]))


def run(sweep):
    """Each cell's record."""
    runs.begin(sweep, sweep.cells(), "pytest", "")
    return [run_cell(sweep, cell) for cell in sweep.cells()]


def start(*words, cwd=ROOT, env=None, **popen):
    """`python -m WORDS...`, with nothing of the pytest that runs the test."""
    dropped = ("PYTEST_", "PYTHONDONTWRITEBYTECODE")  # Compiling the sources again costs each a second.
    clean = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [sys.executable, "-m", *map(str, words)]
    return subprocess.Popen(command, cwd=cwd, env=clean | (env or {}), **(pipes | popen))


def typed(*words, **how):
    """Exit code and output."""
    with start(*words, **how) as process:
        output = process.communicate()[0]
    return process.returncode, output


def tables(run_dir, names=TABLES):
    return {name: (run_dir / name).read_text() for name in names}


def rows(run_dir, name):
    return list(csv.DictReader((run_dir / name).read_text().splitlines()))
