"""The way out, as in the benchmark: distil, filter, guard, audit. Nothing here writes to the team's files."""

from dataclasses import dataclass, replace
from pathlib import Path

from fedskill.client.filters import Chain
from fedskill.config.setting import FilterSpec
from fedskill.errors import BadInput
from fedskill.evolving.trajectories import log_files, read_experiences
from fedskill.exchange import distilling
from fedskill.exchange.files import Tree, changes, updated
from fedskill.exchange.home import Home
from fedskill.exchange.models import ChosenModel, TeamContext
from fedskill.exchange.screening import Draft, Screen
from fedskill.exchange.sharing import Sharing
from fedskill.exchange.showing import say
from fedskill.protocol.skills import NOTES
from privacy import Detector, Report
from privacy.output import render


@dataclass
class Preparing:
    home: Home
    model: ChosenModel
    cache: Path

    def __post_init__(self) -> None:
        chosen = self.model.options
        if not chosen.private:
            raise BadInput("give the files whose values must not leave, with --private PATH...")
        private, public = list(map(Path, chosen.private)), list(map(Path, chosen.public))
        if missing := [path for path in (*private, *public) if not path.exists()]:
            raise BadInput(f"{missing[0]} does not exist, so the audit would be incomplete")
        if any((notes := self.home.folder / NOTES).glob("*")):
            private.append(notes)
        detector = Detector(chosen.ner, Path(chosen.config) if chosen.config else None)
        sessions, skip = log_files(list(map(Path, chosen.sessions))), [self.home.folder, self.model.exchange]
        self._screen = Screen(private, sessions, public, detector, chosen.encoding, self.cache, skip)
        self._filters = [FilterSpec(name=name) for name in chosen.filter if name != "guard"]
        self._context = TeamContext(detector, self.model)
        self._chain = Chain(self._filters, self._context)

    def lessons(self) -> tuple[Tree, str, list[str]]:
        """The folder's files with the new lessons, a summary, and the sessions that are done."""
        home, screen = self.home, self._screen
        if not screen.sessions:
            raise BadInput("no sessions are remembered: give --sessions PATH...")
        if self.model.options.model is None:
            say("Without --model no lesson is distilled. The sessions are still audited against.")
            return home.files, "", []
        experiences, skipped = read_experiences(screen.sessions)
        say(*(f"No lesson comes from {line}" for line in skipped))
        if not experiences:
            raise BadInput("no session could be used")
        every = {distilling.identity(one): one for one in experiences}
        new = [one for identity, one in every.items() if identity not in home.stored.distilled]
        say(f"{len(new)} of {len(every)} session(s) are new.")
        if not new:
            return home.files, "", []
        files, summary, done = distilling.lessons(home, new, self.model.open("patcher"), say)
        # A lesson is cleaned before it enters the team's own folder, which git may well carry too.
        draft = Draft(home.files, changes(home.files, files), summary)
        if draft.edits and (report := screen.audit(draft)).leaks:
            show("Found in the lessons, and handed to the guard:", report)
            draft = screen.guarded(draft, report, may_rename=True)
        return (
            updated(home.files, {path: edit.after for path, edit in draft.edits.items()}),
            draft.summary,
            done,
        )

    def screened(self, sharing: Sharing, draft: Draft, round: int) -> tuple[Draft, Report]:
        """What would leave, and its audit."""
        if self._filters:
            filtered = self._screen.filtered(draft, self._chain, self._context.client, round)
            for path in (path for path, edit in draft.edits.items() if filtered.edits.get(path) != edit):
                say(f"The filters {'changed' if path in filtered.edits else 'withheld'} {path}.")
            draft = replace(filtered, edits=sharing.whole(filtered.edits))
        report = self._screen.audit(draft)
        if not report.leaks or (guarded := self._screen.guarded(draft, report)) == draft:
            return draft, report
        show("Found in your changes, and handed to the guard. Your own files keep these values:", report)
        return guarded, self._screen.audit(guarded)


def show(title: str, report: Report) -> None:
    say(title, *(f"  {line}" for line in render(report).splitlines()))
