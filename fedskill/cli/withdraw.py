"""`fedskill withdraw`: takes one of a team's shares back."""

import argparse

from fedskill.cli import teams
from fedskill.exchange.showing import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    teams.add_team(parser)
    parser.add_argument("number", type=int, help="the share's number, as `fedskill status` lists it")


def run(args: argparse.Namespace) -> int:
    for name in args.exchange.require().withdraw(teams.team(args)[0], args.number):
        say(f"Emptied {name}. With git, commit and push it.")
    say("The next merge removes what rests on it alone. Git's history and copies already pulled remain.")
    return 0
