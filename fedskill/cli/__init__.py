"""The `fedskill` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from fedskill import __version__, moved
from fedskill.errors import FedskillError

COMMANDS = {
    "run": ("sweep", "run the sweep, with pytest's options and -k, -n"),
    "plan": ("plan", "count a run's trials and calls, and estimate its cost, before it starts"),
    "report": ("report", "write the tables again from stored records"),
    "audit": ("audit", "audit a stored run, or any files, for leaks"),
    "export": ("export", "write a run's libraries as skill folders, audited"),
    "import": ("import_logs", "turn the paper's logs or Harbor jobs into a run folder"),
    "tasks": ("tasks", "list, check, export or fetch tasks"),
    "evolve": ("evolve", "evolve skills from your own tasks or trajectories"),
    "share": ("share", "offer what changed in your skills to other teams"),
    "merge": ("merge", "merge the teams' shares into an update for each"),
    "pull": ("pull", "bring your team's update into your skills"),
    "withdraw": ("withdraw", "take one of your shares back"),
    "status": ("status", "say what waits for whom in an exchange"),
    "doctor": ("doctor", "check this machine and a roster, and say what to mend"),
    "clean": ("clean", "remove what interrupted runs left behind"),
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="fedskill", description="A privacy-audited benchmark for agents that learn skills together."
    )
    parser.add_argument("--version", action="version", version=f"fedskill {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=about, description=about)
        for name, (_, about) in COMMANDS.items()
    }
    # Only the chosen subcommand is imported, so that `--help` is instant.
    name = parser.parse_args(words[:1]).command
    gc.set_threshold(50_000)  # By default the collector takes a quarter of the time of importing litellm.
    moved.keep_our_packages()
    module = import_module(f"{__name__}.{COMMANDS[name][0]}")
    module.add_arguments(parsers[name])
    args = (
        parsers[name].parse_known_args(words[1:])[0] if name == "run" else parsers[name].parse_args(words[1:])
    )
    args.words = words[1:]
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Tables hold signs that an ASCII terminal lacks.
    try:
        return int(module.run(args))
    except (FedskillError, OSError) as error:
        print(f"fedskill {name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
