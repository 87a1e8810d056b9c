"""The copied and reworded text of an audit of files, each piece with the private file that it came from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from privacy.detection import shapes
from privacy.detection.locating import line_finder
from privacy.inventory import Stock
from privacy.passages import prose, statements
from privacy.passages.copied import Copies
from privacy.passages.texts import Text
from privacy.report import Outgoing, Source
from privacy.values import Document, Entity, Passage
from privacy.walking import File

if TYPE_CHECKING:
    from privacy.passages.semantic import SemanticReader

Found = dict[tuple[Path, int], list[tuple[Passage, Source]]]
"""By the outgoing file and the number of its part."""


def _uncopied(
    documents: Iterable[Document], copies: list[Passage]
) -> Iterator[tuple[Document, statements.Statement]]:
    spans = defaultdict(list)
    for one in copies:
        spans[id(one.document)].append((one.start, one.end))
    for document in documents:
        yield from (
            (document, said) for said in statements.of(prose.blanked(document.text, spans[id(document)]))
        )


def find(
    files: Iterable[Outgoing],
    stocks: Mapping[File, Stock],
    public: Sequence[str],
    excused: set[Entity],
    semantic: "SemanticReader | None",
    progress: Callable[[str], None],
) -> Found:
    """`excused` are the private values that public text has."""
    documents = {
        (file.path, number): Document(part.member or file.path.absolute().as_posix(), part.document.text)
        for file in files
        for number, part in enumerate(file.parts)
    }
    origins: dict[str, tuple[str, str]] = {}

    def origin(file: File, name: str) -> str:
        """Two private files may have one name, but not one path."""
        member = name[len(file.name) + 1 :]
        origins[key := f"{file.path}!{member}"] = str(file.path), member
        return key

    copies = Copies(list(documents.values()), public)
    told = [
        text
        for file, stock in stocks.items()
        for text in copies.read(one._replace(source=origin(file, one.source)) for one in stock.texts)
    ]
    passages = list(copies.passages())
    if semantic:
        conditions = [
            Text(entity.value, origin(file, entity.source), line)
            for file, stock in stocks.items()
            for entity, line in zip(stock.entities, stock.lines, strict=True)
            if entity.type == "health" and entity not in excused and not shapes.is_code(entity.value)
        ]
        sent = list(_uncopied(documents.values(), passages))
        distinct = list(dict.fromkeys(one.said for _, one in sent))
        hits, line_finders = (
            semantic.reworded(distinct, told, conditions, public, progress),
            cache(line_finder),
        )
        for document, one in sent:
            if one.said in hits:
                source, private, confidence = hits[one.said]
                entity = Entity(
                    private.said, "statement", "reworded", round(confidence, 2), source=source.source
                )
                line = source.line + (line_finders(source.text)(private.start) - 1) * source.verbatim
                passages.append(Passage(entity, "reworded", line, document, one.start, one.end))
    places = {id(document): place for place, document in documents.items()}
    found: Found = defaultdict(list)
    for passage in passages:
        path, member = origins[passage.entity.source]
        found[places[id(passage.document)]].append((passage, Source(path, passage.line, member)))
    return found
