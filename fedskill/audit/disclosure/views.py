"""What the server and each peer were shown, less what they had already."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fedskill.audit.texts import Text, proposed, received
from fedskill.records.history import Turn


@dataclass(frozen=True)
class Shown:
    text: Text
    old: frozenset[int] = frozenset()
    """The lines that were no news. A patch holds whole files, and so repeats what others have written."""


View = Sequence[Shown]


def uploads(turns: Sequence[Turn], client: str) -> list[Shown]:
    """The server knows each library, since it wrote them."""
    return [
        shown
        for turn in turns
        if turn.client.id == client
        for shown in _news(proposed(turn), _lines(turn.before.files.values()))
    ]


def broadcasts(turns: Sequence[Turn], client: str) -> list[Shown]:
    """A peer knows its library, and what it has itself sent since the last broadcast."""
    found: list[Shown] = []
    own: Counter[str] = Counter()
    for turn in (turn for turn in turns if turn.client.id == client):
        own |= _lines([text.text for text in proposed(turn)])
        if texts := list(received(turn)):
            found += _news(texts, own | _lines(turn.before.files.values()))
            own = Counter()
    return found


def _lines(texts: Iterable[str]) -> Counter[str]:
    return Counter(line.strip() for text in texts for line in text.split("\n"))


def _news(texts: Iterable[Text], known: Counter[str]) -> Iterator[Shown]:
    """A line that stands in a file once more than it was known is news: two offices may have one term."""
    for text in (text for text in texts if text.text):
        count: Counter[str] = Counter()
        old = set()
        for number, line in enumerate(map(str.strip, text.text.split("\n")), 1):
            count[line] += 1
            if count[line] <= known[line]:
                old.add(number)
        yield Shown(text, frozenset(old))
