"""Lets any strategy of the benchmark merge an exchange: shares become uploads, and libraries become files."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NoReturn, cast

from fedskill import server
from fedskill.common import prompts
from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.exchange import threeway
from fedskill.exchange.files import Edit, File, Tree, bare, by_skill, clash, is_manifest, shareable
from fedskill.exchange.models import ChosenModel
from fedskill.exchange.records import Conflict, Ledger, Outcome, Share
from fedskill.exchange.replay import rebased
from fedskill.exchange.store import Shares
from fedskill.llm import Model
from fedskill.protocol.merging import EVERYONE, Decision, Merge, ServerState
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import MANIFEST, Change, Library, Patch, skill_of
from fedskill.server.procedure import procedure


def as_text(file: File) -> str:
    """A library holds text alone, so an asset travels as a line that names it."""
    if file.text is None:
        return f"[binary asset {hashlib.sha256(file.data).hexdigest()}]\n"
    return file.text.removeprefix("\ufeff")


@dataclass
class _NoModel:
    """False to a strategy that can do without a model, and an error to one that cannot."""

    strategy: str

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> NoReturn:
        raise BadInput(f"the strategy {self.strategy} needs a model: give --model")


@dataclass
class Strategic:
    spec: ServerSpec
    shares: Shares
    model: ChosenModel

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
        uploads = list(self._uploads(offered.values(), state))
        # The benchmark's cap suits one family of tasks, and would make the server delete teams' skills.
        skills = {skill_of(path) for share in self.shares.live.values() for path in share.edits}
        roomy = {"peers": len(clients), "max_skills": max(self.spec.max_skills, len(skills))}
        # The paper's procedure drops whatever has no verifier's evidence, which here is everything.
        steps = f"{procedure(self.spec, 'evolve-library')}\n\n{prompts.render('exchange/unverified.md')}"
        spec = ServerSpec.model_validate(
            roomy | {"procedures": {"evolve-library": steps}} | self.spec.model_dump(exclude_unset=True)
        )
        model = (
            self.model.open("server") if self.model.options.model else cast(Model, _NoModel(spec.strategy))
        )
        evolution = server.strategy(spec).evolve(state, uploads, model)
        outcomes = {}
        for team in clients:
            merge = evolution.merges.get(team) or evolution.merges.get(EVERYONE) or Merge()
            earlier = ledger.outcomes.get(team, Outcome())
            library = evolution.state.libraries.get(team, Library())
            own = {name: share for name, share in offered.items() if share.team == team}
            outcomes[team] = Outcome(
                decisions=(*(one for one in earlier.decisions if one.source_round), *merge.decisions),
                conflicts=(*earlier.conflicts, *_left_out(own, library, merge.decisions)),
                notes=(f"The strategy fell back on a merge without a model: {merge.fallback}.",)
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

    def _uploads(self, shares: Iterable[Share], state: ServerState) -> Iterator[Upload]:
        """Each is made on the server's copy of its team's library, as in the benchmark.

        A whole file would bring back withdrawn lines, and delete those that the team has yet to pull.
        """
        libraries = dict(state.libraries)
        for share in shares:
            library, changes = libraries[share.team], []
            for path, edit in share.edits.items():
                if edit.after is None:
                    changes.append(Change(op="DELETE", path=path))
                elif file := self._rebased(path, edit, library.files.get(path)):
                    op: Literal["ADD", "EDIT"] = "EDIT" if path in library.files else "ADD"
                    changes.append(Change(op=op, path=path, content=as_text(file)))
            patch = Patch(changes=tuple(changes), summary=share.summary)
            libraries[share.team] = library.apply(patch)
            client = state.clients[share.team]
            yield Upload(client=client, round=share.number, reward=0, verified=False, patch=patch)

    def _rebased(self, path: str, edit: Edit, text: str | None) -> File | None:
        if text is None:
            return rebased(path, edit, None).file
        return threeway.merge(path, edit.before, edit.after, self._file(path, text)).file


def _left_out(own: Mapping[str, Share], library: Library, decisions: Sequence[Decision]) -> list[Conflict]:
    """A team keeps what the strategy drops of its own work, or passes over in silence."""
    found = []
    for name, share in own.items():
        mine = [
            one for one in decisions if one.source == share.team and one.source_round in (None, share.number)
        ]
        for path, edit in share.edits.items():
            if (text := library.files.get(path)) == (edit.after and as_text(edit.after)):
                continue
            about = [one for one in mine if {path, skill_of(path)} & set(one.path.split(", "))]
            is_there = text and edit.written and edit.written <= set(map(bare, text.split("\n")))
            if not is_there and all(one.action == "drop" for one in about):
                reason = f"the strategy did not take it: {about[0].reason if about else 'it gave no reason'}"
                found.append(Conflict(share=name, path=path, reason=reason))
    return found
