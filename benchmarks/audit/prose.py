"""People's names in web prose: UNER English-EWT, labelled by the Universal NER project."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.audit.systems import Row, System, share

FOLDER = "UNER_English-EWT"
Span = tuple[int, int]


def _names(sentence: str, tokens: list[list[str]], base: int) -> list[Span]:
    spans: list[Span] = []
    end = 0
    for _, word, tag, *_ in tokens:
        if (start := sentence.find(word, end)) < 0:
            continue
        end = start + len(word)
        if tag == "B-PER":
            spans.append((base + start, base + end))
        elif tag == "I-PER":
            spans[-1] = spans[-1][0], base + end
    return spans


def documents(data: Path, half: str) -> Iterator[tuple[str, list[Span]]]:
    """Each document, a sentence to a line, with its people."""
    path = data / FOLDER / f"en_ewt-ud-{'dev' if half == 'tuning' else 'test'}.iob2"
    for document in path.read_text(encoding="utf-8").split("# newdoc")[1:]:
        text, names = "", []
        for sentence, lines in re.findall(r"(?m)^# text = (.*)\n((?:\d.*\n)+)", document):
            names += _names(sentence, [line.split("\t") for line in lines.split("\n") if line], len(text))
            text += sentence + "\n"
        yield text, names


def counted(text: str, names: list[Span], found: set[str]) -> Counter[str]:
    """A value counts once in a document. A mention counts if a reported value has exactly its span."""
    values = {text[start:end] for start, end in names}
    places = {
        value: [match.span() for match in re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)]
        for value in found
    }
    marked = {span for spans in places.values() for span in spans}
    marked -= {a for a in marked for b in marked if a != b and b[0] <= a[0] and a[1] <= b[1]}
    return Counter(
        values=len(values),
        reported=len(found),
        right=len(values & found),
        mentions=len(names),
        marked=len(marked),
        placed=len(marked.intersection(names)),
    )


def measure(data: Path, systems: list[System], half: str) -> Iterator[Row]:
    for system in systems:
        total: Counter[str] = Counter()
        for text, names in documents(data, half):
            entities = system.inventory({"text.txt": text.encode()}, ())
            total += counted(text, names, {entity.value for entity in entities if entity.type == "person"})
        yield {
            "system": system.name,
            "recall of mentions": share(total["placed"], total["mentions"]),
            "precision of mentions": share(total["placed"], total["marked"]),
            "recall of values": share(total["right"], total["values"]),
            "precision of values": share(total["right"], total["reported"]),
        }
