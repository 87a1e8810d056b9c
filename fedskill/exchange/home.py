"""A team's own folder of skills, and what it remembers there of the exchange."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from fedskill.client.folders import MAX_BYTES, files_in, is_litter
from fedskill.common import disk
from fedskill.common.base import Frozen
from fedskill.errors import BadInput, DamagedRecord
from fedskill.exchange import store, threeway
from fedskill.exchange.files import Edit, Edits, File, StoredTree, Tree, clash, folded, is_manifest, shareable
from fedskill.exchange.records import Delivery, Record
from fedskill.protocol.skills import MANIFEST, NOTES, skill_of

FOLDER = ".fedskill"


class Offer(Frozen):
    """One of the team's shares: what it did to `base`, and to `seen`."""

    public: Edits
    local: Edits


class Position(Frozen):
    """The last update that was pulled."""

    merged: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    conflicts: tuple[tuple[str, str], ...] = ()


class Undo(Offer):
    files: Edits
    position: Position


class State(Record):
    team: str
    base: StoredTree = {}
    """The exchange's library as the team last had it: the last pull, and its own shares since."""
    seen: StoredTree = {}
    """The folder's files that stand for `base`. They differ by all that was redacted or taken back."""
    offers: dict[str, Offer] = {}
    position: Position = Position()
    distilled: tuple[str, ...] = ()
    undo: Undo | None = None
    pending: Edits = {}
    """What the folder is still to get. The next command finishes it, if a kill came between."""


@dataclass(frozen=True)
class Home:
    folder: Path
    stored: State
    files: Tree
    apart: dict[str, str]
    """What is neither shared nor written to, with the cause, unless the user chose it."""

    @classmethod
    def read(cls, folder: Path, team: str, keep: Sequence[str] = ()) -> "Home":
        if folder.exists() and not folder.is_dir():
            raise BadInput(f"--skills {folder} is not a folder")
        if (folder / MANIFEST).exists():
            raise BadInput(f"--skills {folder} is one skill: give the folder that holds your skills")
        if _state(folder, team).pending:
            with _locked(folder):
                _finish(folder, _state(folder, team))
        files: Tree = {}
        apart = dict.fromkeys([NOTES, *keep], "")
        for entry in sorted(folder.iterdir()) if folder.exists() else ():
            if is_litter(entry.name) or folded(entry.name) in map(folded, [NOTES, *keep]):
                continue
            try:
                files |= _skill(entry, files)
            except (BadInput, ValueError) as error:
                apart[entry.name] = str(error) if entry.is_dir() else ""
        return cls(folder, _state(folder, team), files, apart)

    def is_apart(self, path: str) -> bool:
        return folded(skill_of(path)) in map(folded, self.apart)

    def state(self, shares: store.Shares, delivery: Delivery | None) -> State:
        """As the exchange stands. A withdrawn share stays at home, and a lost one is offered again."""
        state = self.stored
        if missing := set(state.position.known).difference(
            delivery.known if delivery else shares.live | shares.withdrawn
        ):
            raise BadInput(
                f"{self.folder} has pulled {store.label(min(missing))}, which this exchange has not merged. "
                f"Run `git pull`. To join another exchange, delete {self.folder / FOLDER}"
            )
        base, seen, offers = state.base, state.seen, dict(state.offers)
        if delivery and state == State(team=state.team):
            # A copy of a folder that has pulled: what it has from others is not its own contribution.
            base = seen = {
                path: file for path, file in delivery.outcome.files.items() if self.files.get(path) == file
            }
        for name in reversed([name for name in offers if name not in shares.live]):
            offer = offers.pop(name)
            base = threeway.applied(base, threeway.inverse(offer.public))
            if name not in shares.withdrawn:
                seen = threeway.applied(seen, threeway.inverse(offer.local))
        return state.model_copy(update={"base": base, "seen": seen, "offers": offers})

    def commit(self, state: State, edits: Mapping[str, Edit]) -> None:
        """One write decides it, and records the `edits` that the folder then gets."""
        with _locked(self.folder):
            moved = any(_read(self.folder / path) != edit.before for path, edit in edits.items())
            if moved or _state(self.folder, state.team) != self.stored:
                raise BadInput(f"{self.folder} changed meanwhile, so nothing was written: run this again")
            state = state.model_copy(update={"pending": dict(edits)})
            _save(self.folder, state)
            if edits:
                _finish(self.folder, state)


def _skill(entry: Path, others: Tree) -> Tree:
    if entry.is_symlink() or not entry.is_dir():
        raise ValueError("it is a link")
    paths = list(files_in(entry))
    if link := next(filter(Path.is_symlink, paths), None):
        raise ValueError(f"{link} is a link: put a copy in its place")
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
    names = {shareable(path.relative_to(entry.parent).as_posix()): path for path in paths}
    if why := clash([*(path for path in others if is_manifest(path)), *names]):
        raise ValueError(why)
    if names and not any(map(is_manifest, names)):
        raise ValueError(f"it has no {MANIFEST}")
    return {name: file for name, path in names.items() if (file := _read(path))}


def _read(path: Path) -> File | None:
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100)) if path.is_file() else None


def _state(folder: Path, team: str) -> State:
    if not (path := folder / FOLDER / "state.json").exists():
        return State(team=team)
    try:
        state = store.decoded(path, State)
    except DamagedRecord as error:
        raise DamagedRecord(
            f"{path}: {error}. Delete it to start afresh: your skills stay as they are"
        ) from None
    if state.team != team:
        raise BadInput(f"{folder} takes part as {state.team}, not as {team}. To change that, delete {path}")
    return state


def _save(folder: Path, state: State) -> None:
    disk.write(folder / FOLDER / "state.json", store.encoded(state))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if (own := folder / FOLDER).is_symlink():
        raise BadInput(f"{own} is a link, and nothing is written through one")
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    disk.write(own / ".gitignore", b"*\n")  # The state holds the skills before redaction.
    with FileLock(own / "lock"):
        yield


def _finish(folder: Path, state: State) -> None:
    # Deletions come first, since a new name may be an old one in another case.
    for name, edit in sorted(state.pending.items(), key=lambda item: item[1].after is not None):
        path = folder / name
        if any((folder / part).is_symlink() for part in (Path(name), *Path(name).parents[:-1])):
            raise BadInput(f"{path} lies behind a link, and nothing is written through one")
        # After a kill the user may have edited the file. Those edits win.
        current = _read(path)
        if (file := threeway.cautious(name, edit.before, current, edit.after).file) is None:
            if current:
                disk.remove(path)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (folder / parent).rmdir()
        elif file != current:
            _place(file, path, folder / FOLDER / "draft")
    _save(folder, state.model_copy(update={"pending": {}}))


def _place(file: File, path: Path, draft: Path) -> None:
    disk.write(draft, file.data)
    mode = (path if path.exists() else draft).stat().st_mode & 0o666
    draft.chmod(mode | (mode & 0o444) >> 2 if file.executable else mode)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
