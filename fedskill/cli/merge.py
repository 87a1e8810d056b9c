"""`fedskill merge`: the shares of an exchange become each team's update."""

import argparse
from pathlib import Path

from pydantic import ValidationError

from fedskill import server
from fedskill.cli import teams
from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.exchange import replay, showing, store
from fedskill.exchange.merging import Merging
from fedskill.exchange.models import ChosenModel
from fedskill.exchange.options import Options
from fedskill.exchange.screening import Screen
from fedskill.exchange.showing import say
from privacy import AuditError, Detector


def add_arguments(parser: argparse.ArgumentParser) -> None:
    teams.add_exchange(parser)
    add = parser.add_argument
    add("--strategy", metavar="NAME", help=f"default: {replay.NAME}, or {ServerSpec().strategy} with --model")
    add(
        "--strategy-option",
        type=_option,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="repeatable",
    )
    teams.add_model(parser, "for a strategy that needs one")
    add("--config", type=teams.path, metavar="FILE", help="the auditor's recognisers, deny and allow lists")
    add("--check", action="store_true", help="only check and audit the shares, and write nothing")
    parser.epilog = "Exits 0 when every share is merged, 1 when one is refused, and 2 on an error."


def run(args: argparse.Namespace) -> int:
    exchange, chosen = args.exchange.require(), teams.given(args, Options())
    strategy = args.strategy or (ServerSpec().strategy if args.model else replay.NAME)
    spec = _spec(strategy, dict(args.strategy_option))
    try:
        screen = Screen([], [], [], Detector(config=Path(args.config) if args.config else None))
        merging = Merging.of(exchange, screen.objections)
    except AuditError as error:
        raise BadInput(str(error)) from error
    shares = merging.shares
    say(*(f"Refused {name}: {why}." for name, why in shares.refused.items()))
    if args.check:
        say(f"{len(merging.new)} share(s) can be merged, and {len(shares.refused)} cannot.")
        return int(bool(shares.refused))
    model = ChosenModel(chosen, exchange.folder, "server")
    outcomes, changed = merging.run(spec, model)
    say(*(f"Merged {store.label(name)}." for name in merging.new))
    say(*(f"Removed {store.label(name)}, and what rests on it alone." for name in merging.gone))
    for conflict in dict.fromkeys(one for outcome in outcomes.values() for one in outcome.conflicts):
        if conflict.share in merging.new or (merging.gone and conflict.share in merging.earlier.merged):
            say(*showing.conflict(conflict))
    say(*dict.fromkeys(note for outcome in outcomes.values() for note in outcome.notes))
    say(
        f"Wrote the updates of {len(shares.teams)} team(s), by {strategy}."
        if changed
        else "Nothing new to merge."
    )
    model.close()
    return int(bool(shares.refused))


def _spec(strategy: str, options: dict[str, str]) -> ServerSpec:
    try:
        spec = ServerSpec.model_validate(options | {"strategy": strategy})
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"--strategy-option {first['loc'][0]}: {first['msg']}") from None
    if strategy != replay.NAME:
        server.strategy(spec)
    elif options:
        raise BadInput(f"{strategy} has no options")
    return spec


def _option(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name.replace("-", "_"), value
