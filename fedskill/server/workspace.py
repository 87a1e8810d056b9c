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

    @classmethod
    def of(
        cls,
        library: Library,
        uploads: Sequence[Upload],
        libraries: Mapping[str, Library],
        peers: Sequence[str],
    ) -> "Workspace":
        sources = [Source(OWN, "", library)]
        for number, upload in zip(count(1), uploads):
            patched = libraries[upload.client.id].apply(upload.patch)
            touched = {skill_of(change.path) for change in upload.patch.changes}
            skills = Library.of(
                {path: text for path, text in patched.files.items() if skill_of(path) in touched}
            )
            sources.append(Source(f"P{number}", upload.client.id, skills, upload))
        sources += [Source(f"L{number}", peer, libraries[peer]) for number, peer in enumerate(peers, 1)]
        return cls(library, {source.name: source for source in sources})

    @property
    def proposals(self) -> list[Source]:
        return [source for source in self.sources.values() if source.upload]

    @property
    def shown(self) -> list[str]:
        """The texts that a merge is given without asking."""
        return [text for source in (self.sources[OWN], *self.proposals) for text in source.files.values()]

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
        for edit in edits:
            found = self.read(edit.source) if edit.source else {}
            source = self.sources[edit.source.strip().partition(":")[0] or OWN]
            written = {} if edit.action == "drop" else _written(edit, found)
            removed = [*edit.remove, *_superseded(edit, source, written)]
            if edit.action != "drop" and not (written or removed or source.upload):
                raise ValueError(f"to {edit.action}, give a `source`, `content` or `remove`")
            library = library.apply(_patch(library, removed, written))
            where = (
                edit.path
                or edit.source.partition(":")[2]
                or ", ".join(source.library.skills if found else removed)
            )
            decisions.append(_decision(edit.action, where, source, edit.reason))
        decided = {edit.source.strip().partition(":")[0] for edit in edits}
        decisions += [
            _decision("drop", ", ".join(source.library.skills), source, "the plan did not take it up")
            for source in self.proposals
            if source.name not in decided and source.upload and source.upload.patch.changes
        ]
        return library, tuple(decisions)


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


def _superseded(edit: Edit, source: Source, written: dict[str, str]) -> list[str]:
    """A skill that is absorbed whole replaces its namesake, and a proposal brings its deletions."""
    wanted = edit.source.partition(":")[2]
    if edit.action != "absorb" or not edit.source or wanted in source.files:
        return []
    deleted = source.upload.patch.deleted if source.upload and not wanted else []
    return [*deleted, *sorted({skill_of(path) for path in written})]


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
