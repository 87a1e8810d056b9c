"""The values that the rest of the package passes around, and its errors."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["exact", "normalised", "partial", "identifier", "encoded"]
KINDS: tuple[Kind, ...] = ("exact", "normalised", "partial", "identifier", "encoded")
"""The kinds of match, best first."""
Match = Kind | Literal["reworded"]


@dataclass(frozen=True, order=True, slots=True)
class Entity:
    """A private value as its source spells it, and a lower-case word for what it is.

    The other fields say how it was found, and take no part in equality, hashing or order.
    """

    value: str
    type: str
    rule: str = field(default="", compare=False, repr=False)
    confidence: float = field(default=1.0, compare=False, repr=False)
    """From 0 to 1. It ranks the rules, and is not a measured probability."""
    offset: int | None = field(default=None, compare=False, repr=False)
    """Where it stands in its document's text. None if the text spells it otherwise."""
    source: str = field(default="", compare=False, repr=False)
    """The name of that document."""

    def __hash__(self) -> int:
        return hash(self.value)

    @property
    def placeholder(self) -> str:
        return f"[{self.type.upper()}]"


@dataclass(frozen=True, slots=True)
class Field:
    """The values that stand under one column header or key."""

    label: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Document:
    """A text to inventory or to search.

    `fields` is the structure that a reader found. With None, the inventory looks for structure in the text.
    """

    name: str
    text: str
    fields: tuple[Field, ...] | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """One occurrence of an entity, at `text[start:end]`."""

    entity: Entity
    kind: Kind
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """Private text that `document.text[start:end]` copies or rewords.

    `entity` has the private wording, and its `source` names the private document, which has it at `line`.
    """

    entity: Entity
    match: Match
    line: int
    document: Document = field(repr=False)
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


class AuditError(Exception):
    """The audit could not be done as asked. The message names the cause and holds no private value."""


class Unreadable(AuditError):
    """A file could not be read in full. `part` is what could, such as a mail without its attached picture."""

    def __init__(self, cause: str, part: Document | None = None) -> None:
        super().__init__(cause)
        self.part = part


class ScanFailed(AuditError):
    """A scan did not finish, so its text must not be taken for clean."""
