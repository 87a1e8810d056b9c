"""What a reader takes out of a file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time

from privacy.readers import limits
from privacy.values import Document, Unreadable

Table = list[list[str]]


@dataclass(frozen=True)
class Member:
    """A file inside another. `fault` says why it could not be taken out, and `kind` is its declared type."""

    name: str
    data: bytes = b""
    fault: str = ""
    kind: str = ""


Block = str | Table | Document | Member | Unreadable
"""A passage, a table, a text with its own fields, an attachment, or why a part was not read."""


def cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        # Excel shows 15 digits; the rest is binary noise. A card number has 16.
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e19 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def table(rows: Iterable[Iterable[object]], budget: limits.Budget) -> Table:
    kept = []
    for row in rows:
        cells = list(map(cell, row))
        budget.extract(sum(map(len, cells)), len(cells) + 1)
        kept.append(cells)
    return kept


def mostly_picture(share: float, text: str) -> bool:
    """Whether pictures that cover `share` of a page outweigh its text, as a scan does its stamp.

    A page of prose has about 3,000 characters. Under a quarter of that, text is a caption or a stamp.
    """
    characters = len("".join(text.split()))
    return share > 0 and (not characters or (share > 0.4 and characters < 750 * min(share, 1)))


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turns a library's failure into a cause. Its own message is dropped, since it may quote the file."""
    try:
        yield
    except (Unreadable, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except MemoryError:
        raise limits.PastLimit("too large for the memory at hand") from None
    except RecursionError:
        raise Unreadable(f"nested deeper than {limits.NESTING} levels") from None
    except BaseException as error:  # noqa: BLE001  A panic in a library written in Rust is no Exception.
        raise Unreadable(f"damaged, or not {what} ({type(error).__name__})") from None
