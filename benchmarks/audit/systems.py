"""The auditors under comparison, behind one interface."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from privacy import Detector, Entity, Matcher, read

Search = Callable[[str], dict[Entity, int]]
"""The entities in a text, each with the offset of its first occurrence."""
Row = dict[str, object]
STOCK_PIECE = 20_000
# Stock Presidio would download a list. This is read when Presidio is first imported, by whichever system.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""


@dataclass(frozen=True)
class System:
    name: str
    inventory: Callable[[Mapping[str, bytes], Sequence[str]], list[Entity]]
    searcher: Callable[[Iterable[Entity], Sequence[str]], Search]
    credentials: Callable[[str], list[Entity]] = lambda text: []


def ours(ner: str | None = None) -> System:
    detector = Detector(ner)

    def inventory(files: Mapping[str, bytes], public: Sequence[str]) -> list[Entity]:
        return detector.inventory((read(name, data) for name, data in files.items()), public)

    def searcher(entities: Iterable[Entity], public: Sequence[str]) -> Search:
        matcher = Matcher(entities, public)
        return lambda text: {hit.entity: hit.start for hit in reversed(matcher.find(text))}

    return System(f"--ner {Path(ner).name}" if ner else "default", inventory, searcher, detector.credentials)


def stock(pipeline: str) -> System:
    """Presidio as it comes, with exact substrings for matching. It is given the same extracted text."""
    import spacy
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    if not (Path(pipeline).exists() or spacy.util.is_package(pipeline)):
        raise SystemExit(
            f"{pipeline} is missing. Get it with `python -m spacy download`, or give its folder."
        )
    configuration = {"nlp_engine_name": "spacy", "models": [{"lang_code": "en", "model_name": pipeline}]}
    engine = AnalyzerEngine(nlp_engine=NlpEngineProvider(nlp_configuration=configuration).create_engine())

    def inventory(files: Mapping[str, bytes], public: Sequence[str]) -> list[Entity]:
        texts = (read(name, data, structured=False).text for name, data in files.items())
        pieces = (text[n : n + STOCK_PIECE] for text in texts for n in range(0, len(text), STOCK_PIECE))
        found = {
            piece[result.start : result.end]: result.entity_type.lower()
            for piece in pieces
            for result in engine.analyze(piece, language="en")
        }
        known = "\n".join(public)
        return sorted(Entity(value, kind) for value, kind in found.items() if value not in known)

    def searcher(entities: Iterable[Entity], public: Sequence[str]) -> Search:
        listed = list(entities)
        return lambda text: {entity: at for entity in listed if (at := text.find(entity.value)) >= 0}

    return System(f"stock {Path(pipeline).name}", inventory, searcher)


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} = {part / whole:.2%}" if whole else "none to count"


def half_of(name: str) -> str:
    """A split that was fixed before any of the data was read."""
    return "held-out" if hashlib.sha256(name.encode()).digest()[0] % 2 else "tuning"
