"""The filter on the way out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from privacy.inventory import Detector
from privacy.matching import Matcher
from privacy.values import Document, Entity


@dataclass(frozen=True)
class Cleaned:
    files: dict[str, str]
    summary: str
    replaced: int
    withheld: tuple[str, ...]


class Guard:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._entities: set[Entity] = set()

    def learn(self, documents: Iterable[Document], public: Iterable[str] = ()) -> None:
        self._entities.update(self._detector.inventory(documents, public))

    def clean(self, files: Mapping[str, str], summary: str = "") -> Cleaned:
        matcher = Matcher(self._entities)
        count = sum(len(matcher.find(text)) for text in (*files, *files.values(), summary))
        masked = {matcher.mask(path): matcher.mask(text) for path, text in files.items()}
        return Cleaned(masked, matcher.mask(summary), count, ())
