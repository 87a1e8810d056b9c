"""Audits what a team wrote, and takes private values out.

Lines that the exchange has already stay as they are: to redact one would tell that its value is private here.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fedskill.client.filters import Chain
from fedskill.common import disk
from fedskill.errors import BadInput
from fedskill.exchange import threeway
from fedskill.exchange.files import Edit, File, Tree, bare, by_skill, lines_of
from fedskill.exchange.records import Share
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.skills import Change, Patch, skill_of
from privacy import Detector, Entity, Guard, Leak, Report, Unreadable, audit, inventory, progress, read
from privacy.walking import Walker

_SUMMARY = ".summary.txt"


@dataclass(frozen=True)
class Draft:
    """A share before it is written. `base` is what its edits are made on."""

    base: Tree
    edits: dict[str, Edit]
    summary: str = ""

    @property
    def texts(self) -> dict[str, str]:
        return {p: e.after.text for p, e in self.edits.items() if e.after and e.after.text is not None}

    def rewritten(self, texts: Mapping[str, str], summary: str) -> "Draft":
        """A text file that `texts` lacks is withheld."""
        edits = {path: edit for path, edit in self.edits.items() if path not in self.texts}
        for path, text in texts.items():
            edit = self.edits[path]
            edits[path] = Edit(
                before=edit.before, after=edit.after and _restored(edit, edit.after.holding([text]))
            )
        return Draft(self.base, {p: e for p, e in sorted(edits.items()) if e.before != e.after}, summary)


@dataclass(frozen=True)
class Screen:
    private: Sequence[Path]
    sessions: Sequence[Path]
    public: Sequence[Path]
    detector: Detector
    encoding: str | None = None
    cache: Path | None = None
    skip: Sequence[Path] = ()
    """The skills and the exchange, which a private folder may hold."""

    def audit(self, draft: Draft) -> Report:
        with TemporaryDirectory() as folder, chdir(folder), progress.shown() as tell:
            disk.write(Path(_SUMMARY), draft.summary.encode())
            disk.write(nothing := Path(".nothing.txt"), b"")
            for path, file in (own := dict(_own_parts(draft.edits))).items():
                disk.write(Path(path), file.data)
            report = audit(
                [*self.private, *self.sessions] or [nothing],
                [*map(Path, by_skill(own)), *[Path(_SUMMARY)] * bool(draft.summary or not own)],
                self.public,
                self.detector,
                encoding=self.encoding,
                passages=True,
                jobs=1 if self.detector.arguments[0] else inventory.cores(),
                cache=self.cache,
                skip=self.skip,
                progress=tell if self.private else lambda _: tell("searching a share"),
            )
        met = {*(str(file.path) for file in report.outgoing), *(path for path, _ in report.unreadable)}
        leaks = (leak for leak in report.leaks if not _is_in_a_known_name(leak, draft.base, report))
        excluded = [(path, "the audit's configuration excludes it") for path in own if path not in met]
        return replace(report, leaks=tuple(leaks), unreadable=(*report.unreadable, *excluded))

    def guarded(self, draft: Draft, report: Report, may_rename: bool = False) -> Draft:
        """What the guard cannot clean is left in, so that the next audit stops it."""
        guard = Guard(self.detector)
        guard.learn((), report.public)
        guard.protect(report.matcher.entities)
        guard.protect(Entity(text, leak.entity.type) for leak in report.leaks for text in leak.wording)
        texts, known = draft.texts, by_skill(draft.base)
        for path in {leak.file for leak in report.leaks if leak.line}.intersection(texts):
            texts[path] = next(iter(guard.clean({path: texts[path]}).files.values()), texts[path])
        draft = draft.rewritten(texts, guard.clean({}, draft.summary).summary)
        if not may_rename:
            return draft
        new = {path: text for path, text in texts.items() if skill_of(path) not in known}
        edits = {path: edit for path, edit in draft.edits.items() if path not in new}
        for path, text in guard.clean(new).files.items():
            edits[path] = Edit(before=draft.base.get(path), after=File(text.encode(), text.startswith("#!")))
        return replace(draft, edits=edits)

    def filtered(self, draft: Draft, chain: Chain, client: Profile, round: int) -> Draft:
        public = "\n".join(self._texts(self.public))
        for text in self._texts([*self.private, *self.sessions]):
            chain.observe(text, public)
        changes = tuple(
            Change(op="EDIT" if draft.edits[path].before else "ADD", path=path, content=text)
            for path, text in draft.texts.items()
        )
        offered = Patch(changes=changes, summary=draft.summary)
        patch = chain(
            Upload(client=client, round=round, reward=0, verified=False, patch=offered)
        ).upload.patch
        if patch.deleted or patch.written.keys() - draft.texts.keys():
            raise BadInput(
                "a filter renamed, added or deleted a file. Here it may only change or withhold one"
            )
        return draft.rewritten(patch.written, patch.summary)

    def objections(self, shares: Mapping[str, Share]) -> dict[str, str]:
        """For the merge, which holds no private file and so finds credentials and the deny list's values."""
        found = {}
        for name, share in shares.items():
            if leaks := self.audit(Draft({}, share.edits, share.summary)).leaks:
                kinds = ", ".join(sorted({leak.entity.type for leak in leaks}))
                found[name] = f"the audit finds a private value in it ({kinds}): withdraw it"
        return found

    def _texts(self, roots: Sequence[Path]) -> Iterator[str]:
        for file in Walker(self.detector.config.exclude, self.skip).files(roots):
            try:
                yield read(file.name, file.contents(), structured=False, encoding=self.encoding).text
            except Unreadable:
                continue  # The audit names it, and stops the share.


def _own_parts(edits: Mapping[str, Edit]) -> Iterator[tuple[str, File]]:
    """Inherited lines are blank, so that the others keep their numbers."""
    for path, edit in edits.items():
        if edit.after is None or (edit.before and edit.before.data == edit.after.data):
            continue
        inherited = edit.inherited
        own = ("\n" if bare(line) in inherited else line for line in lines_of(edit.after))
        yield path, edit.after if edit.after.text is None else edit.after.holding(own)


def _restored(edit: Edit, filtered: File) -> File:
    """Takes back what a filter did to inherited lines alone."""
    lines, inherited = lines_of(edit.after), edit.inherited
    written = {number for number, line in enumerate(lines) if bare(line) not in inherited}
    every = list(threeway.hunks(lines, lines_of(filtered)))
    own = [
        hunk
        for hunk in every
        if written.intersection(range(hunk.start, hunk.end) or (hunk.start - 1, hunk.start))
    ]
    return filtered if own == every else filtered.holding(threeway.patched(lines, own))


def _is_in_a_known_name(leak: Leak, base: Tree, report: Report) -> bool:
    if leak.line or leak.member:
        return False
    parts = leak.file.split("/")
    known = max(
        depth
        for depth in range(len(parts) + 1)
        if not depth or any(path.split("/")[:depth] == parts[:depth] for path in base)
    )
    return known > 0 and all(
        hit.entity != leak.entity for hit in report.matcher.find("/".join(parts[known:]))
    )
