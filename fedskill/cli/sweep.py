"""`fedskill run`: the sweep from an installed package, in any folder."""

import argparse
import os
import shlex

import pytest

from fedskill import config
from fedskill.sweep import flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    flags.declare_keyword(parser.add_argument)
    parser.add_argument("-n", metavar="WORKERS", help="run so many cells at once")
    flags.declare(parser.add_argument)
    parser.epilog = "Any other option goes to pytest."


def run(args: argparse.Namespace) -> int:
    os.environ["FEDSKILL_COMMAND"] = shlex.join(["fedskill", "run", *args.words])
    suite = config.suites()
    # The folder that the user stands in may have pytest settings of its own, which are not meant for us.
    isolated = ["-c", os.devnull, f"--rootdir={suite}", "--noconftest", "-p", "no:cacheprovider"]
    isolated += ["--assert=plain"]  # Or pytest warns that it cannot rewrite what is already imported.
    return int(pytest.main([str(suite / "test_sweep.py"), *isolated, "-p", "fedskill.plugin", *args.words]))
