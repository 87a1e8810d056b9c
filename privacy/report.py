"""What an audit of files finds."""

from dataclasses import dataclass, field
from pathlib import Path

from privacy.matching.matcher import Matcher
from privacy.readers import formats
from privacy.values import Document, Entity, Match


@dataclass(frozen=True)
class Source:
    """Where a private file first holds a value. `line` is 0 if that is its name, or no one line."""

    file: str
    line: int
    member: str = ""


@dataclass(frozen=True)
class Leak:
    """`line` is 0 where the value is in the path. `member` is the file's path inside an archive or mail."""

    entity: Entity
    match: Match
    file: str
    line: int
    member: str = ""
    source: Source | None = field(default=None, compare=False)
    """None for a value of the deny list, and for a credential that no private file has."""
    wording: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """How the outgoing file puts a passage or a statement. Empty for a value."""
    within: "Leak | None" = field(default=None, compare=False, repr=False)
    """The wider finding that holds every occurrence on this line, as an e-mail address holds a name."""


@dataclass(frozen=True)
class Outgoing:
    """An outgoing file. Its document is named by the path that others will see, and joins its `parts`."""

    path: Path
    document: Document
    parts: tuple[formats.Part, ...] = ()


@dataclass(frozen=True)
class Report:
    detector: str
    entities: tuple[Entity, ...]
    leaks: tuple[Leak, ...]
    leaked_exactly: int
    """How many entities are a plain substring of something outgoing, which is the paper's rule."""
    unreadable: tuple[tuple[str, str], ...]
    """The files that were not audited, each with the cause."""
    outgoing: tuple[Outgoing, ...]
    public: tuple[str, ...]
    matcher: Matcher
    """Knows every entity that occurs in the outgoing files or in a path, and the `credentials`."""
    credentials: tuple[Entity, ...] = ()
    """Those in outgoing files that no private file has. They are leaks, but count in no rate."""
    accepted: tuple[tuple[Leak, str], ...] = ()
    """The findings that a `comment` or the `baseline` took out of `leaks`. They still count in the rates."""
    notes: tuple[tuple[str, str], ...] = ()
    """The private files that were read with less structure than their extension promises, and why."""

    @property
    def leaked(self) -> set[Entity]:
        """The `entities` that were found in an outgoing file."""
        every = (*self.leaks, *(leak for leak, _ in self.accepted))
        return {leak.entity for leak in every if not leak.wording}.difference(self.credentials)

    @property
    def leading(self) -> dict[Leak, list[Leak]]:
        """The leaks that are part of no other, each with those that it includes."""
        present = set(self.leaks)
        groups: dict[Leak, list[Leak]] = {leak: [] for leak in self.leaks if leak.within not in present}
        for leak in self.leaks:
            if leak.within in groups:
                groups[leak.within].append(leak)
        return groups

    @property
    def incidents(self) -> list[Entity]:
        """What leaks in its own right, once each: an e-mail address, but not the name and firm inside it."""
        return list(dict.fromkeys(leak.entity for leak in self.leading))

    @property
    def exit_code(self) -> int:
        return 2 if self.unreadable else 1 if self.leaks else 0
