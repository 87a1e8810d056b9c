"""Works out what an update does to a team's folder, and how to take that back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from fedskill.errors import BadInput
from fedskill.exchange import threeway
from fedskill.exchange.files import Edit, File, Tree, by_skill, changes, clash, folded, is_manifest, updated
from fedskill.exchange.home import Home, Position, State, Undo
from fedskill.exchange.records import Delivery
from fedskill.exchange.threeway import Merged
from fedskill.protocol.skills import skill_of

Side = Literal["ours", "theirs"]


@dataclass
class Pull:
    """`base` moves on only where the folder does.

    So each pull meets a conflict again until it is settled, and no share undoes another team's lines unseen.
    """

    home: Home
    start: State
    delivery: Delivery
    side: Side | None = None
    conflicts: dict[str, Merged] = field(default_factory=dict, init=False)
    skipped: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        held = tuple((one.share, one.path) for one in self.delivery.outcome.conflicts)
        self.position = Position(merged=self.delivery.merged, known=self.delivery.known, conflicts=held)
        self.files, self.base, self.seen = self.home.files, self.start.base, self.start.seen
        self._wanted = self.delivery.outcome.files
        for name, offer in self.start.offers.items():
            if name not in self.delivery.merged:
                self._wanted = threeway.applied(self._wanted, offer.public)
        # What the merge did not take of the team's own shares is a local edit again.
        for name, path in reversed(held):
            own = self.start.offers.get(name)
            if own and path in own.public and (name, path) not in self.start.position.conflicts:
                self.base = threeway.applied(self.base, threeway.inverse({path: own.public[path]}))
        self._contested = {path for name, path in held if name in self.start.offers}
        here, bases, wanted = by_skill(self.files), by_skill(self.base), by_skill(self._wanted)
        for skill in sorted({*bases, *wanted}, key=lambda skill: (skill in wanted, skill)):
            self._take(skill, bases.get(skill, {}), here.get(skill, {}), wanted.get(skill, {}))

    @property
    def edits(self) -> dict[str, Edit]:
        return changes(self.home.files, self.files)

    @property
    def state(self) -> State:
        undo = Undo(
            files=self.edits,
            public=changes(self.start.base, self.base),
            local=changes(self.start.seen, self.seen),
            position=self.start.position,
        )
        moved = {"base": self.base, "seen": self.seen, "position": self.position}
        return self.start.model_copy(update=moved | ({"undo": undo} if undo.files else {}))

    def _take(self, skill: str, base: Tree, here: Tree, wanted: Tree) -> None:
        edits = changes(base, wanted)
        if self.home.is_apart(skill):
            if edits:
                self.skipped[skill] = self.home.apart.get(skill) or "you keep that name to yourself"
            return
        if base and wanted and not here:
            if self.side == "theirs":
                self.files, self.seen = updated(self.files, wanted), updated(self.seen, wanted)
            else:
                self.skipped[skill] = "you deleted it, and `pull --theirs` brings it back"
            self.base = updated(self.base, {path: edit.after for path, edit in edits.items()})
            return
        starts = {path: self._start(path, edit) for path, edit in edits.items()}
        merges = {path: self._merged(path, starts[path], edit.after) for path, edit in edits.items()}
        conflicts = {path: merged for path, merged in merges.items() if merged.conflict}
        files = updated(self.files, {path: merged.file for path, merged in merges.items()})
        if why := self._obstacle(skill, files):
            self.conflicts[skill] = Merged(None, None, why)
            return
        self.conflicts |= conflicts
        if conflicts and any(is_manifest(p) and not (starts[p] and edits[p].after) for p in edits):
            return  # Another skill of the same name, or one that is going: a part of it would be of no use.
        self.files = files
        self.base = updated(self.base, {path: merged.taken for path, merged in merges.items()})
        seen = {path: self._seen(path, starts[path], merged.taken) for path, merged in merges.items()}
        self.seen = updated(self.seen, seen)

    def _seen(self, path: str, base: File | None, taken: File | None) -> File | None:
        """Merged in the same order as the folder's file, or a line that is held back would look moved."""
        merged = threeway.merge(path, base, self.seen.get(path), taken)
        return (threeway.merge(path, base, taken, self.seen.get(path)) if merged.conflict else merged).file

    def _start(self, path: str, edit: Edit) -> File | None:
        """Where the team withdrew a file that others added to, their lines join the team's own copy."""
        own = self.seen.get(path)
        if edit.before is None and own and edit.after and path not in self._contested:
            shell = threeway.front_matter(path, own)
            return shell if shell.data and shell == threeway.front_matter(path, edit.after) else None
        return edit.before

    def _merged(self, path: str, base: File | None, theirs: File | None) -> Merged:
        ours = self.files.get(path)
        merged = threeway.cautious(path, base, ours, theirs)
        if not (merged.conflict and self.side):
            return merged
        sides = (ours, theirs) if self.side == "ours" else (theirs, ours)
        return Merged(threeway.merge(path, base, *sides).file, theirs)

    def _obstacle(self, skill: str, files: Mapping[str, File]) -> str | None:
        namesakes = [path for path in files if folded(skill_of(path)) == folded(skill)]
        for path in namesakes:
            if (self.home.folder / path).is_dir() and not any(
                old.startswith(f"{path}/") for old in self.files
            ):
                return f"a folder stands at {path}"
        return clash(namesakes)


def undone(home: Home) -> tuple[State, dict[str, Edit]] | None:
    """The state and the edits that take the last pull back. What was edited since then stays."""
    if not (undo := (state := home.stored).undo):
        return None
    files = {}
    for path, edit in undo.files.items():
        merged = threeway.merge(path, edit.after, home.files.get(path), edit.before)
        if merged.conflict or home.is_apart(path):
            raise BadInput(
                f"{path} was changed after the pull, and undoing it would lose that. Nothing was undone"
            )
        files[path] = merged.file
    back = {
        "base": threeway.applied(state.base, threeway.inverse(undo.public)),
        "seen": threeway.applied(state.seen, threeway.inverse(undo.local)),
        "position": undo.position,
        "undo": None,
    }
    return state.model_copy(update=back), changes(home.files, updated(home.files, files))
