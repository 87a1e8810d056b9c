"""What the teams' commands have in common."""

import argparse
import sys
from pathlib import Path

from fedskill.errors import BadInput
from fedskill.exchange import options
from fedskill.exchange.options import Options
from fedskill.exchange.records import team_name
from fedskill.exchange.store import Exchange


def path(text: str) -> str:
    """Raises `ValueError` for one that the file of options could not hold."""
    return str(Path(text).expanduser().resolve()).encode().decode()


def add_exchange(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "exchange", type=lambda text: Exchange(Path(path(text))), help="the exchange's folder"
    )


def add_team(parser: argparse.ArgumentParser) -> None:
    add_exchange(parser)
    parser.add_argument("--as", dest="team", metavar="NAME", help="your team's name")


def add_skills(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--skills", type=path, metavar="DIR", help="the folder that holds your skills")
    add(
        "--keep",
        nargs="*",
        action="extend",
        metavar="SKILL",
        help="skills that are neither shared nor written to",
    )
    add("--yes", action="store_true", help="do not ask")


def add_model(parser: argparse.ArgumentParser, purpose: str) -> None:
    add = parser.add_argument
    add("--model", metavar="LITELLM_NAME", help=purpose)
    add("--api-base", metavar="URL", help="where --model is served")
    add("--max-tokens", type=int, metavar="N", help="the longest reply of --model (default: 8192)")
    add("--max-cost", type=_dollars, metavar="USD", help="the most that this command may spend")


def given(args: argparse.Namespace, earlier: Options) -> Options:
    """An option that is given replaces the remembered one. A new model is not served where the last was."""
    new = {name: value for name in Options.model_fields if (value := getattr(args, name, None)) is not None}
    if new.get("model", earlier.model) != earlier.model:
        earlier = earlier.model_copy(update={"api_base": None, "max_tokens": None})
    return Options.model_validate(earlier.model_dump() | new)


def team(args: argparse.Namespace) -> tuple[str, Options]:
    known = options.recall(args.exchange.folder)
    if args.team is None and len(known) != 1:
        raise BadInput(f"give your team's name with --as {' or '.join(known) or 'NAME'}")
    try:
        name = team_name(next(iter(known)) if args.team is None else args.team)
    except ValueError as error:
        raise BadInput(f"--as {args.team!r}: {error}") from None
    return name, given(args, known.get(name, Options()))


def skills(chosen: Options) -> Path:
    if chosen.skills is None:
        raise BadInput("give the folder that holds your skills with --skills DIR")
    return Path(chosen.skills)


def agrees(args: argparse.Namespace, question: str) -> bool:
    if args.yes:
        return True
    if not (sys.stdin and sys.stdin.isatty()):
        raise BadInput("nothing was written: there is no terminal to ask on. To agree, add --yes")
    print(f"{question} [y/N] ", end="", flush=True)
    if not (yes := sys.stdin.readline().strip().lower() in ("y", "yes")):
        print("Nothing was written.")
    return yes


def _dollars(text: str) -> float:
    if not 0 <= (amount := float(text)) <= 1e9:
        raise ValueError
    return amount
