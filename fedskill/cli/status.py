"""`fedskill status`: what waits for whom."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from fedskill.cli import teams
from fedskill.errors import FedskillError
from fedskill.exchange import options, store
from fedskill.exchange.files import by_skill
from fedskill.exchange.home import Home
from fedskill.exchange.pulling import Pull
from fedskill.exchange.sharing import Sharing
from fedskill.exchange.showing import say
from fedskill.exchange.store import Exchange


def add_arguments(parser: argparse.ArgumentParser) -> None:
    teams.add_exchange(parser)


def run(args: argparse.Namespace) -> int:
    exchange = args.exchange.require()
    shares, ledger = exchange.shares, exchange.ledger()
    refused = {name: why for name, why in ledger.refused.items() if name in shares.live} | shares.refused
    waiting = [name for name in shares.live if name not in (*ledger.merged, *refused)]
    waiting += [name for name in ledger.merged if name not in shares.live]
    deliveries = {team: exchange.delivery(team) for team in shares.teams}
    for name, share in sorted((shares.live | shares.withdrawn).items(), key=lambda item: item[1].number):
        done = "withdrawn" if share.withdrawn else "refused" if name in refused else "merged"
        stands = ("withdrawn, and " * share.withdrawn + "waits for the merge") if name in waiting else done
        say(f"{share.label}: {stands}" + f" ({', '.join(by_skill(share.edits))})" * bool(share.edits))
        if (delivery := deliveries[share.team]) and stands == "merged":
            say(
                *(
                    f"  not taken in {one.path}: {one.reason}"
                    for one in delivery.outcome.conflicts
                    if one.share == name
                )
            )
    say(*(f"{name} is refused, and waits for its team: {why}." for name, why in refused.items()))
    say(f"{len(waiting)} change(s) wait for `fedskill merge`." if waiting else "Nothing waits for the merge.")
    known = options.recall(exchange.folder)
    for team in sorted({*shares.teams, *known}):
        try:
            say(f"{team}: {'; '.join(_of(exchange, team, known.get(team))) or 'up to date'}.")
        except FedskillError as error:
            say(f"{team}: {error}.")
    if known:
        say(f"Your options are remembered in {options.file_of(exchange.folder)}.")
    return 0


def _of(exchange: Exchange, team: str, chosen: options.Options | None) -> Iterator[str]:
    delivery = exchange.delivery(team)
    if not (chosen and chosen.skills):
        # A pull writes nothing to the exchange, so only the team's own machine knows of it.
        latest = delivery and delivery.merged[-1:]
        yield f"an update up to {store.label(latest[0])} is there to pull" if latest else "no update yet"
        return
    home = Home.read(Path(chosen.skills), team, chosen.keep)
    state = home.state(exchange.shares, delivery)
    if edits := Sharing(home, state, home.files).edits():
        yield f"{len(edits)} changed file(s) wait for `fedskill share`"
    if delivery and exchange.shares.live.keys() >= set(delivery.merged):
        if (pull := Pull(home, state, delivery)).edits:
            yield f"{len(pull.edits)} file(s) wait for `fedskill pull`"
        if pull.conflicts:
            yield f"conflicts in {', '.join(pull.conflicts)} wait for `fedskill pull --ours` or `--theirs`"
    elif delivery:
        yield "its update waits for the merge"
