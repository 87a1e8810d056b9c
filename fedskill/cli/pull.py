"""`fedskill pull`: a team's update, shown before it enters the team's skills. Nothing in it is run."""

import argparse

from fedskill.cli import teams
from fedskill.exchange import options, showing, store
from fedskill.exchange.home import Home
from fedskill.exchange.pulling import Pull, undone
from fedskill.exchange.showing import say
from fedskill.exchange.store import Shares
from fedskill.protocol.skills import skill_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    teams.add_team(parser)
    teams.add_skills(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--undo", action="store_true", help="take the last pull back")
    add("--ours", dest="side", action="store_const", const="ours", help="settle conflicts for your lines")
    add("--theirs", dest="side", action="store_const", const="theirs", help="settle them for the update's")
    parser.epilog = "Exits 0 when done, 1 when a conflict remains or on a no, and 2 on an error."


def run(args: argparse.Namespace) -> int:
    exchange, (team, chosen) = args.exchange.require(), teams.team(args)
    home = Home.read(teams.skills(chosen), team, chosen.keep)
    if args.undo:
        return _undo(home)
    shares, delivery = exchange.shares, exchange.delivery(team)
    state = home.state(shares, delivery)
    if delivery is None:
        say(f"There is no update for {team} yet. It comes with the merge after the team's first share.")
        return 0
    if gone := [name for name in delivery.merged if name not in shares.live]:
        say(f"Nothing was pulled: {store.label(gone[0])} is withdrawn or damaged, so a merge is due.")
        return 0
    pull = Pull(home, state, delivery, args.side)
    _show(pull, shares)
    if (pull.edits or args.side) and not teams.agrees(args, f"Write this to {home.folder}?"):
        return 1
    if pull.state != home.stored:
        home.commit(pull.state, pull.edits)
    options.remember(exchange.folder, team, chosen)
    say(
        f"Changed {len(pull.edits)} file(s). `pull --undo` takes that back."
        if pull.edits
        else "No file needed to change."
    )
    return int(bool(pull.conflicts))


def _show(pull: Pull, shares: Shares) -> None:
    delivery, last, edits = pull.delivery, pull.start.position, pull.edits
    new = [shares.live[name] for name in delivery.merged if name not in last.merged]
    say(
        *(
            f"Gone from the exchange: {store.label(name)}."
            for name in last.merged
            if name not in delivery.merged
        )
    )
    say(*(f"Message with {share.label}: {line}" for share in new for line in share.summary.splitlines()))
    say(*showing.diff(edits, showing.authors(shares.live)), *delivery.outcome.notes)
    rounds, skills = {(share.team, share.number) for share in new}, set(map(skill_of, edits))
    reasons = [
        f"  {one.path}: {one.action}, from {one.source or 'the merge'}: {one.reason}"
        for one in delivery.outcome.decisions
        if skill_of(one.path) in skills
        and (one.source_round is None or (one.source, one.source_round) in rounds)
    ]
    for title, lines in (
        (f"The reasons of {delivery.strategy}:", reasons),
        (
            "New, and yours to check before an agent runs or opens it:",
            [f"  {one}" for one in showing.cautions(edits)],
        ),
    ):
        say(*[title] * bool(lines), *lines)
    for conflict in delivery.outcome.conflicts:
        if (conflict.share, conflict.path) not in last.conflicts:
            say(*showing.conflict(conflict))
    say(*(f"{skill} is left alone: {why}." for skill, why in pull.skipped.items()))
    for path, merged in pull.conflicts.items():
        say(f"Conflict with your {path}: {merged.conflict}. Yours is kept.")
        say(*showing.sides("you have", merged.ours, "the update has", merged.theirs))
    if pull.conflicts:
        say("To settle this, pull with --theirs, or with --ours and then share.")


def _undo(home: Home) -> int:
    if back := undone(home):
        home.commit(*back)
        say(*showing.diff(back[1]))
    say("The last pull is undone." if back else "There is no pull to undo.")
    return 0
