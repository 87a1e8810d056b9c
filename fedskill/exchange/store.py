"""The exchange: a folder in which each file has one writer.

team-NAME/0001-DIGEST.json    a share, or what is left of a withdrawn one
merged/team-NAME.json         that team's update
merged/everyone.json          the update of a team that has shared nothing
merged/ledger.json
"""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from fedskill.common import disk
from fedskill.errors import BadInput, DamagedRecord
from fedskill.exchange.records import FORMAT, Delivery, Ledger, Record, Share

MAX_SHARE_BYTES = 20_000_000
MAX_MERGED_BYTES = 500_000_000
EVERYONE, LEDGER = "merged/everyone.json", "merged/ledger.json"
_FOR_GIT = {
    # The nearest file wins, so a rule of the repository's neither drops a record nor rewrites it.
    ".gitignore": b"!*\n.*.[0-9]*\n",
    ".gitattributes": b"* -text -filter -ident -working-tree-encoding\n",
}
_Kind = TypeVar("_Kind", bound=Record)


class TooNew(DamagedRecord):
    """A later release wrote it."""


def encoded(record: Record) -> bytes:
    return (json.dumps(record.model_dump(), indent=1, ensure_ascii=False) + "\n").encode()


def decoded(path: Path, kind: type[_Kind], limit: int = MAX_MERGED_BYTES) -> _Kind:
    """The message of a `DamagedRecord` is the cause alone."""
    if path.is_symlink() or path.parent.is_symlink() or not path.is_file():
        raise DamagedRecord("it is a link, or no regular file")
    if path.stat().st_size > limit:
        raise DamagedRecord(f"it is larger than {limit:,} bytes")
    try:
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or not isinstance(version := fields.get("format"), int):
            raise DamagedRecord("it names no format")
        if version != FORMAT:
            raise TooNew(f"it has format {version}, and this release reads {FORMAT}: upgrade fedskill")
        encoded(record := kind.model_validate(fields))  # JSON can spell half a character.
    except ValidationError as error:
        first = error.errors()[0]
        why = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
        raise DamagedRecord(f"it is ill-formed: {why.removeprefix(': ')[:600]}") from None
    except (ValueError, RecursionError):
        raise DamagedRecord("it is damaged: it is not whole JSON") from None
    return record


@dataclass
class Shares:
    """By name, in the order of the merge."""

    live: dict[str, Share] = field(default_factory=dict)
    withdrawn: dict[str, Share] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def teams(self) -> list[str]:
        return sorted({share.team for share in (self.live | self.withdrawn).values()})

    @property
    def next_number(self) -> int:
        return 1 + max((share.number for share in (self.live | self.withdrawn).values()), default=0)


@dataclass
class Exchange:
    folder: Path

    def require(self) -> "Exchange":
        if not self.folder.is_dir():
            raise BadInput(f"{self.folder} is not a folder: clone the exchange, or make an empty one")
        return self

    @cached_property
    def shares(self) -> Shares:
        found, shares = {}, Shares()
        for team in sorted(self.folder.glob("team-*")):
            for path in [team] if team.is_symlink() else sorted(team.glob("[!.]*.json")):
                name = path.relative_to(self.folder).as_posix().encode(errors="replace").decode()
                try:
                    found[name] = _checked(name, decoded(path, Share, MAX_SHARE_BYTES))
                except DamagedRecord as error:
                    shares.refused[name] = str(error).encode(errors="replace").decode()
        for name, share in sorted(found.items(), key=lambda item: (item[1].number, item[0])):
            (shares.withdrawn if share.withdrawn else shares.live)[name] = share
        return shares

    def delivery(self, team: str) -> Delivery | None:
        return self._read(update_of(team), Delivery) or self._read(EVERYONE, Delivery)

    def ledger(self) -> Ledger:
        return self._read(LEDGER, Ledger) or Ledger()

    def write(self, name: str, record: Record) -> bool:
        """Whether the file changed."""
        path = self.folder / name
        if path.parent.is_symlink():
            raise BadInput(f"{path.parent} is a link, and nothing is written through one")
        for draft in path.parent.glob(".*.[0-9]*"):  # Left by a kill.
            draft.unlink()
        for other, data in _FOR_GIT.items():
            _put(path.with_name(other), data)
        return _put(path, encoded(record))

    def withdraw(self, team: str, number: int) -> list[str]:
        """The text leaves the share's file at once. Returns the files, which two clones can make several."""
        own = [
            name
            for name in (*self.shares.live, *self.shares.withdrawn, *self.shares.refused)
            if _is_of(team, name)
        ]
        if not (names := [name for name in own if name.startswith(f"team-{team}/{number:04d}-")]):
            numbers = ", ".join(
                str(share.number) for share in self.shares.live.values() if share.team == team
            )
            raise BadInput(f"{team} has no share {number}. Its shares are: {numbers or 'none'}")
        for name in names:
            self.write(name, Share(team=team, number=number, withdrawn=True))
        return names

    def _read(self, name: str, kind: type[_Kind]) -> _Kind | None:
        path = self.folder / name
        try:
            return decoded(path, kind) if path.is_symlink() or path.exists() else None
        except TooNew as error:
            raise TooNew(f"{path}: {error}") from None
        except DamagedRecord as error:
            raise DamagedRecord(f"{path}: {error}. `fedskill merge` writes it again") from None


def update_of(team: str) -> str:
    return f"merged/team-{team}.json"


def label(name: str) -> str:
    found = re.match(r"team-([^/]+)/0*(\d+)-", name)
    return f"share {found[2]} of {found[1]}" if found else name


def _is_of(team: str, name: str) -> bool:
    return name.startswith(f"team-{team}/")


def _checked(name: str, share: Share) -> Share:
    if not _is_of(share.team, name):
        raise DamagedRecord(f"it claims to come from {share.team}, and lies in another team's folder")
    if not name.startswith(f"team-{share.team}/{share.number:04d}-" if share.withdrawn else share.name):
        raise DamagedRecord("it is damaged or was edited: its content does not match the digest in its name")
    return share


def _put(path: Path, data: bytes) -> bool:
    if not path.is_symlink() and path.is_file() and path.read_bytes() == data:
        return False
    disk.write(path, data)
    return True
