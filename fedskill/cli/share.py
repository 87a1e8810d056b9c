"""`fedskill share`: what changed in a team's skills, filtered, audited and shown before it leaves."""

import argparse
import os
import shlex
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.cli import teams
from fedskill.common.base import clip, safe_text
from fedskill.errors import BadInput
from fedskill.exchange import options, showing, store
from fedskill.exchange.files import changes
from fedskill.exchange.home import Home
from fedskill.exchange.models import ChosenModel
from fedskill.exchange.preparing import Preparing, show
from fedskill.exchange.records import Share
from fedskill.exchange.screening import Draft
from fedskill.exchange.sharing import Sharing
from fedskill.exchange.showing import say
from privacy import AuditError, Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    teams.add_team(parser)
    teams.add_skills(parser)
    add = parser.add_argument
    for name, count, about in (
        ("--private", "+", "files or folders whose values must not leave"),
        ("--sessions", "*", "your agents' logs, to audit against and learn from; alone, the remembered ones"),
        ("--public", "*", "files or folders whose content is public anyway"),
    ):
        add(name, type=teams.path, nargs=count, action="extend", metavar="PATH", help=about)
    add("--message", default="", metavar="TEXT", help="tell the other teams what changed")
    add("--filter", nargs="*", action="extend", metavar="NAME", help="filters to pass before the guard")
    add(
        "--allow-unaudited",
        nargs="+",
        action="extend",
        default=[],
        metavar="SKILL/FILE",
        help="assets that you have checked yourself",
    )
    add("--again", action="store_true", help="also offer what was withdrawn or held back")
    add("--config", type=teams.path, metavar="FILE", help="the auditor's recognisers, deny and allow lists")
    add("--ner", metavar="NAME|PATH", help="add a hub model or spaCy pipeline to the detector")
    add("--encoding", metavar="NAME", help="of the text files that are not UTF-8, such as cp1252")
    teams.add_model(parser, "distils lessons from --sessions")
    parser.epilog = "Exits 0 when done, 1 on a leak or a no, and 2 on an error or an incomplete audit."


def run(args: argparse.Namespace) -> int:
    try:
        with TemporaryDirectory() as cache:
            return _run(args, Path(cache))
    except AuditError as error:
        raise BadInput(str(error)) from error


def _run(args: argparse.Namespace, cache: Path) -> int:
    wants_lessons, args.sessions = args.sessions is not None, args.sessions or None
    exchange, (team, chosen) = args.exchange, teams.team(args)
    if not args.sessions:  # Agents clear away their old logs.
        chosen = chosen.model_copy(update={"sessions": tuple(filter(os.path.exists, chosen.sessions))})
    if not teams.skills(chosen).exists() and not wants_lessons:
        raise BadInput(f"--skills {chosen.skills} does not exist")
    home, shares = Home.read(teams.skills(chosen), team, chosen.keep), exchange.shares
    state = home.state(shares, exchange.delivery(team))
    preparing = Preparing(home, ChosenModel(chosen, exchange.folder, team), cache)
    say(*(f"{skill} is left out: {why}." for skill, why in home.apart.items() if why))
    files, summary, done = preparing.lessons() if wants_lessons else (home.files, "", [])
    state = state.model_copy(update={"distilled": (*state.distilled, *done)})
    sharing, lesson = Sharing(home, state, files, args.again), changes(home.files, files)
    draft = Draft(state.base, sharing.edits(), safe_text(clip(f"{args.message}\n{summary}".strip(), 4000)))
    say(
        *(
            f"{path} was withdrawn or held back, and stays at home. --again offers it."
            for path in sharing.held
        )
    )
    is_due = lesson or team not in shares.teams
    if draft.edits or is_due:
        draft, report = preparing.screened(sharing, draft, shares.next_number)
    if draft.edits or is_due:
        share = Share(team=team, number=shares.next_number, summary=draft.summary, edits=draft.edits)
        if code := _reviewed(share, report, args.allow_unaudited):
            return code
        if team in shares.teams and not (home.stored.offers or state.position.known):
            say(f"The exchange has shares of {team} from another folder. Go on only if that is your team.")
        if lesson:
            say(f"The lessons also go into {home.folder}: {', '.join(lesson)}.")
        if not teams.agrees(args, f"Write {share.label} to {exchange.folder}?"):
            return 1
        # If a kill comes between the two, the share is missing, and so its changes are offered again.
        home.commit(sharing.state(share), lesson)
        exchange.write(share.name, share)
        say(f"Wrote {share.label}: {exchange.folder / share.name}. With git, commit and push it.")
    else:
        say("Nothing to share.")
        if done:
            home.commit(state, {})
    options.remember(exchange.folder, team, chosen)
    preparing.model.close()
    return 0


def _reviewed(share: Share, report: Report, allowed: list[str]) -> int:
    if len(store.encoded(share)) > store.MAX_SHARE_BYTES:
        raise BadInput(
            f"the share would be larger than {store.MAX_SHARE_BYTES:,} bytes: leave skills out with --keep"
        )
    say(
        "This would leave:"
        if share.edits
        else f"No file would leave, and {share.team} would join the exchange."
    )
    say(*(f"Message: {line}" for line in share.summary.splitlines()), *showing.diff(share.edits))
    vouched = [path for path, _ in report.unreadable if path in share.edits and path in allowed]
    report = replace(report, unreadable=tuple(one for one in report.unreadable if one[0] not in vouched))
    show("The audit of what would leave:", report)
    say(*(f"{path} is not audited, and leaves on your word." for path in vouched))
    if report.leaks:
        say("Nothing was written: a private value remains. Take it out of the file, or out of its name.")
    if assets := [path for path, _ in report.unreadable if path in share.edits]:
        say(f"Nothing was written. Check each yourself, and add: --allow-unaudited {shlex.join(assets)}")
    elif report.unreadable:
        say("Nothing was written: the audit is incomplete. Narrow --private, or `exclude` files in --config.")
    return report.exit_code
