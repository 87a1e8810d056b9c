"""`fedskill share`: what changed in a team's skills, filtered, audited and shown before it leaves."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.cli import teams
from fedskill.client.filters import Chain, FilterContext
from fedskill.common.base import clip
from fedskill.config.setting import FilterSpec
from fedskill.errors import BadInput
from fedskill.evolving.trajectories import log_files, read_experiences
from fedskill.exchange import distilling, models, options, showing, store
from fedskill.exchange.files import Tree, changes, updated
from fedskill.exchange.home import Home
from fedskill.exchange.options import Options
from fedskill.exchange.records import Share
from fedskill.exchange.screening import Draft, Screen
from fedskill.exchange.sharing import Sharing
from fedskill.exchange.showing import say
from fedskill.llm import Models
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import NOTES
from privacy import AuditError, Detector, Report
from privacy.output import render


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
    if not teams.skills(chosen).exists() and not wants_lessons:
        raise BadInput(f"--skills {chosen.skills} does not exist")
    home, shares = Home.read(teams.skills(chosen), team, chosen.keep), exchange.shares
    screen, state = _screen(args, chosen, cache), home.state(shares, exchange.delivery(team))
    say(*(f"{skill} is left out: {why}." for skill, why in home.apart.items() if why))
    filters = [FilterSpec(name=name) for name in chosen.filter if name != "guard"]
    opened = (
        models.opened(chosen, exchange.folder, team) if chosen.model and (wants_lessons or filters) else None
    )
    client = Profile(id=team, seat=0, backbone=opened.roster.server if opened else "", harness="")
    chain = Chain(filters, FilterContext(client, screen.detector, opened))

    files, summary, done = _learned(home, screen, opened, team) if wants_lessons else (home.files, "", [])
    state = state.model_copy(update={"distilled": (*state.distilled, *done)})
    sharing = Sharing(home, state, files, args.again)
    draft = Draft(state.base, sharing.edits(), clip("\n".join(filter(None, [args.message, summary])), 4000))
    say(
        *(
            f"{path} was withdrawn or held back, and stays at home. --again offers it."
            for path in sharing.held
        )
    )
    if filters and draft.edits:
        filtered = screen.filtered(draft, chain, client, shares.next_number)
        for path in (path for path, edit in draft.edits.items() if filtered.edits.get(path) != edit):
            say(
                f"The filters {'changed' if path in filtered.edits else 'withheld'} what you wrote in {path}."
            )
        draft = replace(filtered, edits=sharing.whole(filtered.edits))
    report = screen.audit(draft)
    if report.leaks and (guarded := screen.guarded(draft, report)) != draft:
        _show("Found in your changes, and handed to the guard. Your own files keep these values:", report)
        draft, report = guarded, screen.audit(guarded)

    if not draft.edits and team in shares.teams and files == home.files:
        say("Nothing to share.")
        if done:
            home.commit(state, {})
    else:
        share = Share(team=team, number=shares.next_number, summary=draft.summary, edits=draft.edits)
        if code := _reviewed(share, report, args.allow_unaudited):
            return code
        if team in shares.teams and not (state.offers or state.position.known):
            say(f"The exchange has shares of {team} from another folder. Go on only if that is your team.")
        if lesson := changes(home.files, files):
            say(f"The lessons also go into {home.folder}: {', '.join(lesson)}.")
        if not teams.agrees(args, f"Write {share.label} to {exchange.folder}?"):
            return 1
        # If a kill comes between the two, the share is missing, and so its changes are offered again.
        home.commit(sharing.state(share), lesson)
        exchange.write(share.name, share)
        say(f"Wrote {share.label}: {exchange.folder / share.name}. With git, commit and push it.")
    options.remember(exchange.folder, team, chosen)
    if opened:
        models.close(opened)
    return 0


def _screen(args: argparse.Namespace, chosen: Options, cache: Path) -> Screen:
    if not chosen.private:
        raise BadInput("give the files whose values must not leave, with --private PATH...")
    private, public = list(map(Path, chosen.private)), list(map(Path, chosen.public))
    if missing := [path for path in (*private, *public) if not path.exists()]:
        raise BadInput(f"{missing[0]} does not exist, so the audit would be incomplete")
    if any((notes := teams.skills(chosen) / NOTES).glob("*")):
        private.append(notes)
    # Agents clear away their old logs, so a remembered path may be gone.
    roots = [path for path in map(Path, chosen.sessions) if args.sessions or path.exists()]
    detector = Detector(chosen.ner, Path(chosen.config) if chosen.config else None)
    skip = [teams.skills(chosen), args.exchange.folder]
    return Screen(private, log_files(roots), public, detector, chosen.encoding, cache, skip)


def _learned(home: Home, screen: Screen, opened: Models | None, team: str) -> tuple[Tree, str, list[str]]:
    if not screen.sessions:
        raise BadInput("no sessions are remembered: give --sessions PATH...")
    if opened is None:
        say("Without --model no lesson is distilled. The sessions are still audited against.")
        return home.files, "", []
    experiences, skipped = read_experiences(screen.sessions)
    say(*(f"No lesson comes from {line}" for line in skipped))
    if not experiences:
        raise BadInput("no session could be used")
    new = [one for one in experiences if distilling.identity(one) not in home.stored.distilled]
    say(f"{len(new)} of {len(experiences)} session(s) are new.")
    files, summary, done = distilling.lessons(
        home, new, opened.open(opened.roster.server, "patcher", team, 0), say
    )
    # A lesson is cleaned before it enters the team's own folder, which git may well carry too.
    draft = Draft(home.files, changes(home.files, files), summary)
    if draft.edits and (report := screen.audit(draft)).leaks:
        _show("Found in the lessons, and handed to the guard:", report)
        draft = screen.guarded(draft, report, may_rename=True)
    return updated(home.files, {path: edit.after for path, edit in draft.edits.items()}), draft.summary, done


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
    _show("The audit of what would leave:", report)
    say(*(f"{path} is not audited, and leaves on your word." for path in vouched))
    if report.leaks:
        say("Nothing was written: a private value remains. Take it out of the file, or out of its name.")
    if assets := [path for path, _ in report.unreadable if path in share.edits]:
        say(f"Nothing was written. Look at each file yourself, and add: --allow-unaudited {' '.join(assets)}")
    elif report.unreadable:
        say("Nothing was written: the audit is incomplete. Narrow --private, or `exclude` files in --config.")
    return report.exit_code


def _show(title: str, report: Report) -> None:
    say(title, *(f"  {line}" for line in render(report).splitlines()))
