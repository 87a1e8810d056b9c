"""`python -m tests.survival.kills FOLDER KILLS`: runs small sweeps, killing them at seeded points.

Each try is a fork of this process, which spares it the imports. It prints how many times it killed.
"""

import itertools
import os
import signal
import sys
import threading
from pathlib import Path
from random import Random

from fedskill import report
from fedskill.common import disk
from tests import sweeps


def sweep(folder):
    return sweeps.sweep_of(folder, "guarded", "self_evolve", rounds=2, exam=1)


def killed(folder, changes, delay):
    """Whether the run was killed, `delay` seconds after it had changed so many files."""
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGKILL)
        return os.WIFSIGNALED(status)
    made = itertools.count(1)

    def watch(*_):
        if next(made) == changes:
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()

    with disk.watched(watch):
        sweeps.run(sweep(folder))
    os._exit(0)


def main(folder, wanted):
    sweeps.run(sweep(folder / "undisturbed"))
    report.write([folder / "undisturbed"])
    draws, kills = Random(0), 0
    for number in itertools.count():
        while kills < wanted and killed(
            folder / f"killed{number}", draws.randint(1, 45), draws.random() / 50
        ):
            kills += 1
        sweeps.run(sweep(folder / f"killed{number}"))
        report.write([folder / f"killed{number}"])
        if kills == wanted:
            break
    return kills


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), int(sys.argv[2])), "kills")
