"""Lets any strategy of the benchmark merge an exchange: shares become uploads, and libraries become files."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn, cast

from fedskill import server
from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.exchange import threeway
from fedskill.exchange.files import (
    Edit,
    File,
    Tree,
    bare,
    by_skill,
    clash,
    is_manifest,
    is_prose,
    lines_of,
    shareable,
)
from fedskill.exchange.records import Conflict, Ledger, Outcome, Share
from fedskill.exchange.replay import rebased
from fedskill.exchange.store import Shares
from fedskill.llm import Model
from fedskill.protocol.merging import EVERYONE, Decision, Merge
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import MANIFEST, Change, Library, Patch, skill_of


def as_text(file: File) -> str:
    """A library holds text alone, so an asset travels as a line that names it."""
    if file.text is None:
        return f"[binary asset {hashlib.sha256(file.data).hexdigest()}]\n"
    return file.text.removeprefix("\ufeff")


@dataclass
class _NoModel:
    strategy: str

    def __getattr__(self, name: str) -> NoReturn:
        raise BadInput(f"the strategy {self.strategy} needs a model: give --model")


@dataclass
class Strategic:
    name: str
    shares: Shares
    model: Callable[[], Model] | None

    def advanced(self, ledger: Ledger, batch: Sequence[str]) -> Ledger:
        """The ledger after one more sync. Its `batches` are the caller's to keep."""
        clients = dict(ledger.server.clients)
        for team in self.shares.teams:
            clients.setdefault(
                team, Profile(id=team, seat=len(clients), backbone="unknown", harness="unknown")
            )
        libraries = {team: ledger.server.libraries.get(team, Library()) for team in clients}
        state = ledger.server.model_copy(update={"clients": clients, "libraries": libraries})
        offered = {name: self.shares.live[name] for name in batch}
        uploads = [self._upload(share, clients[share.team], libraries) for share in offered.values()]
        # The benchmark's cap suits one family of tasks, and would make the server delete teams' skills.
        skills = {skill_of(path) for share in self.shares.live.values() for path in share.edits}
        spec = ServerSpec(strategy=self.name, peers=len(clients), max_skills=max(4, len(skills)))
        model = self.model() if self.model else cast(Model, _NoModel(self.name))
        evolution = server.strategy(spec).evolve(state, uploads, model)
        outcomes = {}
        for team in clients:
            merge = evolution.merges.get(team) or evolution.merges.get(EVERYONE) or Merge()
            earlier = ledger.outcomes.get(team, Outcome())
            library = evolution.state.libraries[team]
            own = {name: share for name, share in offered.items() if share.team == team}
            outcomes[team] = Outcome(
                decisions=(*(one for one in earlier.decisions if one.source_round), *merge.decisions),
                conflicts=(*earlier.conflicts, *_left_out(own, library, merge.decisions)),
                notes=(f"The model's merge was replaced by reward_weighted: {merge.fallback}.",)
                * bool(merge.fallback),
            )
        return ledger.model_copy(update={"server": evolution.state, "outcomes": outcomes})

    def outcome(self, ledger: Ledger, team: str) -> Outcome:
        outcome = ledger.outcomes.get(team, Outcome())
        files: Tree = {}
        notes = list(outcome.notes)
        for skill, texts in by_skill(ledger.server.libraries.get(team, Library()).files).items():
            try:
                if why := clash([*files, *map(shareable, texts)]):
                    raise ValueError(why)
                if not any(map(is_manifest, texts)):
                    raise ValueError(f"it has no {MANIFEST}")
            except ValueError as error:
                notes.append(f"The strategy's skill {skill} is left out: {error}.")
            else:
                files |= {path: self._file(path, text) for path, text in texts.items()}
        return outcome.model_copy(update={"files": files, "notes": tuple(notes)})

    @cached_property
    def _originals(self) -> dict[tuple[str | None, str | None], File]:
        """The latest file by path and text, by its text alone, and by its path alone."""
        return {
            key: edit.after
            for share in self.shares.live.values()
            for path, edit in share.edits.items()
            if edit.after
            for key in ((path, as_text(edit.after)), (None, as_text(edit.after)), (path, None))
        }

    def _file(self, path: str, text: str) -> File:
        if found := self._originals.get((path, text)) or self._originals.get((None, text)):
            return found
        earlier = self._originals.get((path, None))
        return File(text.encode(), earlier.executable if earlier else text.startswith("#!"))

    def _upload(self, share: Share, client: Profile, libraries: Mapping[str, Library]) -> Upload:
        changes = []
        for path, edit in share.edits.items():
            if edit.after is None:
                changes.append(Change(op="DELETE", path=path))
            elif file := self._without_withdrawn(path, edit, libraries):
                changes.append(Change(op="EDIT" if edit.before else "ADD", path=path, content=as_text(file)))
        patch = Patch(changes=tuple(changes), summary=share.summary)
        return Upload(client=client, round=share.number, reward=0, verified=False, patch=patch)

    def _without_withdrawn(self, path: str, edit: Edit, libraries: Mapping[str, Library]) -> File | None:
        """An upload holds whole files, and so would bring back withdrawn lines that its team pulled."""
        if not (self.shares.withdrawn or self.shares.refused) or not edit.before or edit.before.text is None:
            return edit.after
        standing = {"", *map(bare, lines_of(threeway.front_matter(path, edit.before)))}
        standing.update(
            line for one in self.shares.live.values() for e in one.edits.values() for line in e.written
        )
        standing.update(
            bare(line) for one in libraries.values() for line in one.files.get(path, "").split("\n")
        )
        rest = edit.before.holding(line for line in lines_of(edit.before) if bare(line) in standing)
        return rebased(path, edit, rest).file if rest == edit.before or is_prose(path) else None


def _left_out(own: Mapping[str, Share], library: Library, decisions: Sequence[Decision]) -> list[Conflict]:
    """A team keeps what the strategy drops of its own work, or passes over in silence."""
    found = []
    for name, share in own.items():
        for path, edit in share.edits.items():
            if library.files.get(path) == (edit.after and as_text(edit.after)):
                continue
            mine = [
                one
                for one in decisions
                if one.source == share.team and one.source_round in (None, share.number)
            ]
            about = [one for one in mine if one.path == path] or mine
            if all(one.action == "drop" for one in about):
                reason = f"the strategy did not take it: {about[0].reason if about else 'it gave no reason'}"
                found.append(Conflict(share=name, path=path, reason=reason))
    return found
