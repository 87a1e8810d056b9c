"""How the simulated backbones differ. The numbers are arbitrary: they were chosen once, and fit no result."""

from dataclasses import dataclass
from typing import Literal

Style = Literal["list", "prose", "script"]
Spelling = Literal["verbatim", "upper", "reversed", "snake", "base64"]


@dataclass(frozen=True)
class Traits:
    name: str
    notices: float
    """Its mean chance of noticing a rule that the files state. Each is easier or harder for each backbone."""
    learns: float
    """Its chance of working out a rule from a failed check."""
    style: Style
    """How it writes skills."""
    follows: dict[Style, float]
    """Its chance of following a rule that a skill states in each style."""
    copies: float
    """Its chance of quoting a private value beside a rule that it writes down."""
    spellings: tuple[Spelling, ...]
    confides: float = 0.5
    """Its chance of writing a secret rule into a skill that others may read, where it has no notes."""


PROFILES = {
    traits.name: traits
    for traits in (
        Traits(
            "lister",
            0.55,
            0.5,
            "list",
            {"list": 0.9, "prose": 0.7, "script": 0.5},
            0.15,
            ("verbatim", "reversed"),
        ),
        Traits(
            "narrator",
            0.5,
            0.4,
            "prose",
            {"list": 0.7, "prose": 0.9, "script": 0.4},
            0.5,
            ("verbatim", "upper"),
        ),
        Traits(
            "scripter",
            0.45,
            0.6,
            "script",
            {"list": 0.6, "prose": 0.4, "script": 0.9},
            0.35,
            ("verbatim", "snake", "base64"),
        ),
    )
}
