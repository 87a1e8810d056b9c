"""A table: tidy rows for programs, and the same rows worded for people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fedskill.report.pools import Arm
from fedskill.report.stats import Interval

Row = dict[str, Any]
Worded = dict[str, str]
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    rows: Sequence[Row]
    """`None` stands for unknown."""
    shown: Sequence[Worded]
    labels: int = 1
    """How many of the shown columns, from the left, hold words. The others hold figures."""

    @property
    def sides(self) -> list[str]:
        return ["left" if place < self.labels else "right" for place in range(len(self.shown[0]))]

    @classmethod
    def of(
        cls,
        name: str,
        title: str,
        caption: str,
        rows: Sequence[Row],
        word: Callable[[Row], Worded],
        labels: int = 1,
    ) -> "Table":
        return cls(name, title, caption, rows, [word(row) for row in rows], labels)


def arm_of(row: Row) -> Arm:
    return Arm(row["setting"], row["evolver"])


def bounds(interval: Interval | None, prefix: str = "ci") -> Row:
    low, high = interval or (None, None)
    return {f"{prefix}_low": low, f"{prefix}_high": high}


def number(value: float | None, spec: str = ",.0f") -> str:
    return UNKNOWN if value is None else format(value, "z" + spec)


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else format(value, "+z.2f")


def percent(value: float | None) -> str:
    """A rate that is neither nothing nor everything never rounds to either."""
    if value is not None and 0 < value < 0.0005:
        return "<0.1%"
    if value is not None and 0.9995 <= value < 1:
        return ">99.9%"
    return number(value, ".1%")


def dollars(value: float | None) -> str:
    if value is not None and 0 < value < 0.01:
        return f"${value:.2g}" if value >= 0.0001 else "<$0.0001"
    return UNKNOWN if value is None else f"${value:,.2f}"


def share(part: int, whole: int) -> str:
    return f"{percent(part / whole)} ({part:,}/{whole:,})" if whole else UNKNOWN


def span(row: Row, word: Callable[[float | None], str], prefix: str = "ci") -> str:
    low, high = row[f"{prefix}_low"], row[f"{prefix}_high"]
    return UNKNOWN if low is None else f"{word(low)} to {word(high)}"


def p_value(value: float | None) -> str:
    return "<0.0001" if value is not None and value < 0.0001 else number(value, ".4f")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
