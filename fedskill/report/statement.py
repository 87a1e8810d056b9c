"""One thing that a report says in words."""

from typing import NamedTuple


class Statement(NamedTuple):
    topic: str
    text: str
    commands: tuple[str, ...] = ()
    figure: str = ""
    """The one number of an answer, where it has one."""
    finding: str = ""
    """The answer in a sentence, which `text` then supports."""
    key: str = ""
    """What an answer is about, such as `cost`."""
    attained: float | None = None
    """A gain's share of its ceiling."""

    @property
    def heading(self) -> str:
        return self.topic if self.topic.endswith("?") else f"{self.topic}:"

    @property
    def whole(self) -> str:
        return " ".join(filter(None, (self.heading, self.finding, self.text)))
