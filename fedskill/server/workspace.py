"""What one merge may read, and how a plan changes its library. It is all in memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from pydantic import BaseModel

from fedskill.protocol import skillfile
from fedskill.protocol.merging import Action, Decision
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import MANIFEST, Change, Library, Patch, safe_path, skill_of
from fedskill.server.passages import Passage, missing, passages

OWN = "library"
TRANSCRIPT = "trajectory.md"


class Edit(BaseModel):
    source: str = ""
    action: Action
    reason: str
    path: str = ""
    content: str = ""
    remove: list[str] = []


@dataclass(frozen=True)
class Source:
    """Files that a plan can adopt by reference, as `NAME:skill` or `NAME:skill/file`."""

    name: str
    client: str
    library: Library
    upload: Upload | None = None
    """For a proposal, whose `library` is then the skills that it touches, as patched."""
    base: Library = field(default_factory=Library)
    """Its author's library before the patch."""

    @property
    def added(self) -> list[Passage]:
        old = {passage.key for passage in passages(self.base.files)}
        return [passage for passage in passages(self.library.files) if passage.key not in old]

    @property
    def removed(self) -> set[str]:
        """The keys of the passages that its author took out."""
        patched = self.base.apply(self.upload.patch) if self.upload else self.base
        return {p.key for p in passages(self.base.files)} - {p.key for p in passages(patched.files)}

    @property
    def files(self) -> dict[str, str]:
        transcript = self.upload and self.upload.transcript
        return self.library.files | ({TRANSCRIPT: transcript} if transcript else {})

    @property
    def problems(self) -> list[str]:
        return [problem for name in self.library.skills for problem in skillfile.problems(self.library, name)]


@dataclass(frozen=True)
class Workspace:
    library: Library
    sources: dict[str, Source] = field(default_factory=dict)
    target: str | None = None
    """`None` for a library that all clients share."""

    @classmethod
    def of(
        cls,
        library: Library,
        uploads: Sequence[Upload],
        libraries: Mapping[str, Library],
        peers: Sequence[str],
        target: str | None = None,
    ) -> "Workspace":
        sources = [Source(OWN, "", library)]
        for number, upload in zip(count(1), uploads):
            base = libraries[upload.client.id]
            patched = base.apply(upload.patch)
            touched = {skill_of(change.path) for change in upload.patch.changes}
            skills = Library.of(
                {path: text for path, text in patched.files.items() if skill_of(path) in touched}
            )
            sources.append(Source(f"P{number}", upload.client.id, skills, upload, base))
        sources += [Source(f"L{number}", peer, libraries[peer]) for number, peer in enumerate(peers, 1)]
        return cls(library, {source.name: source for source in sources}, target)

    @property
    def proposals(self) -> list[Source]:
        return [source for source in self.sources.values() if source.upload]

    @property
    def own(self) -> list[Source]:
        """The target's own proposals."""
        return [source for source in self.proposals if source.client == self.target]

    def references(self) -> list[str]:
        return [
            f"{source.name}:{path}".rstrip(":")
            for source in self.sources.values()
            for path in [*([""] if source.upload else []), *source.library.skills, *source.files]
        ]

    def read(self, reference: str) -> dict[str, str]:
        """The files behind a reference, by path. A proposal's bare name means all its skills."""
        name, _, wanted = reference.strip().partition(":")
        if source := self.sources.get(name):
            if not wanted:
                return source.library.files
            if wanted in source.files:
                return {wanted: source.files[wanted]}
            if skill := source.library.skill(wanted.rstrip("/")):
                return skill
        raise ValueError(f"there is nothing at {reference!r}")

    def carry_out(self, edits: Sequence[Edit]) -> tuple[Library, tuple[Decision, ...]]:
        """Raises ValueError for an edit that cannot be made."""
        library, decisions = self.library, []
        decided = {_name(edit) for edit in edits}
        kept = [
            Edit(source=source.name, action="absorb", reason="the target's own, and the plan did not drop it")
            for source in self.own
            if source.name not in decided
            and source.upload
            and source.upload.patch.changes
            and not source.problems
        ]
        decided |= {edit.source for edit in kept}
        for edit in [*kept, *edits]:
            found = self.read(edit.source) if edit.source else {}
            source = self.sources[_name(edit) or OWN]
            # Beside an edit that writes the joined text, a repair with none only credits its source.
            is_credit = edit.action != "absorb" and not edit.content and any(one.content for one in edits)
            written = {} if edit.action == "drop" or is_credit else _written(edit, found)
            removed = [*edit.remove, *_deleted(edit, source)]
            if edit.action != "drop" and not (written or removed or source.client):
                raise ValueError(f"to {edit.action}, give a `source`, `content` or `remove`")
            library = library.apply(_patch(library, removed, written))
            where = (
                edit.path
                or edit.source.partition(":")[2]
                or ", ".join(source.library.skills if found else removed)
            )
            decisions.append(_decision(edit.action, where, source, edit.reason))
        decisions += [
            _decision("drop", ", ".join(source.library.skills), source, "the plan did not take it up")
            for source in self.proposals
            if source.name not in decided and source.upload and source.upload.patch.changes
        ]
        return library, tuple(decisions)

    def lost(self, library: Library, edits: Sequence[Edit]) -> list[Passage]:
        """What the target knew or has just learnt, and `library` no longer says.

        It leaves out what a user of the library took out itself, and own proposals dropped by name.
        """
        dropped = [edit.source.strip() for edit in edits if edit.action == "drop"]
        taken = [edit.source.strip() for edit in edits if edit.action != "drop"]

        def is_dropped(source: Source, passage: Passage) -> bool:
            names = {source.name, f"{source.name}:{skill_of(passage.path)}", f"{source.name}:{passage.path}"}
            return not names.isdisjoint(dropped) and names.isdisjoint(taken)

        gone = {key for source in (self.own if self.target else self.proposals) for key in source.removed}
        known = [passage for passage in passages(self.library.files) if passage.key not in gone]
        learnt = [p for source in self.own for p in source.added if not is_dropped(source, p)]
        return missing([*known, *learnt], passages(library.files))


def _name(edit: Edit) -> str:
    return edit.source.strip().partition(":")[0]


def _written(edit: Edit, found: dict[str, str]) -> dict[str, str]:
    """An absorbed file is copied and never retyped, whatever `content` says."""
    path = edit.path.removeprefix(f"{OWN}:").strip("/")
    if edit.content and (edit.action != "absorb" or not found):
        return {safe_path(path if "/" in path else f"{path}/{MANIFEST}"): edit.content}
    if not path:
        return found
    if "/" in path and list(found) == [edit.source.partition(":")[2]]:
        moved = {safe_path(path): next(iter(found.values()))}
    elif len({skill_of(old) for old in found}) > 1:
        raise ValueError(f"{edit.source} holds several skills: name one, or leave `path` empty")
    else:
        moved = {safe_path(f"{skill_of(path)}/{old.partition('/')[2]}"): text for old, text in found.items()}
    return {new: _renamed(text, new) for new, text in moved.items()}


def _renamed(text: str, path: str) -> str:
    with suppress(ValueError):  # Validation reports a broken SKILL.md.
        fields, body = skillfile.split(text)
        if path == f"{skill_of(path)}/{MANIFEST}" and fields.get("name") != skill_of(path):
            return skillfile.join(fields | {"name": skill_of(path)}, body)
    return text


def _deleted(edit: Edit, source: Source) -> list[str]:
    """A proposal that is absorbed whole brings its deletions."""
    is_whole = edit.action == "absorb" and not edit.source.partition(":")[2]
    return source.upload.patch.deleted if is_whole and source.upload else []


def _patch(library: Library, removed: Sequence[str], written: dict[str, str]) -> Patch:
    names = {name.removeprefix(f"{OWN}:").strip("/") for name in removed}
    gone = [Change(op="DELETE", path=path) for path in library.files if names & {path, skill_of(path)}]
    return Patch(
        changes=(*gone, *(Change(op="ADD", path=safe_path(p), content=text) for p, text in written.items()))
    )


def _decision(action: Action, path: str, source: Source, reason: str) -> Decision:
    upload = source.upload
    return Decision(
        action=action,
        path=path,
        source=source.client,
        source_round=upload.round if upload else None,
        reward=upload.reward if upload else None,
        reason=reason,
    )
