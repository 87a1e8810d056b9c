"""An audit of files and folders: what would leak, where, and where it came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from privacy import collecting, incidents, inventory
from privacy.detection.detector import Detector
from privacy.detection.locating import line_finder
from privacy.matching.matcher import SEPARATOR, Matcher, batched
from privacy.passages import finding
from privacy.readers import decoding, formats
from privacy.report import Leak as Leak
from privacy.report import Outgoing as Outgoing
from privacy.report import Report as Report
from privacy.report import Source as Source
from privacy.values import AuditError, Entity, Hit, Passage, Unreadable
from privacy.walking import File, Walker

if TYPE_CHECKING:
    from privacy.passages.semantic import SemanticReader


class _Reader:
    """Reads the files that are only to be searched."""

    def __init__(self, exclude: Iterable[str], encoding: str | None) -> None:
        self._exclude = tuple(exclude)
        self._encoding = encoding
        self.unreadable: list[tuple[str, str]] = []

    def documents(self, files: Iterable[File]) -> Iterator[Outgoing]:
        for file in files:
            try:
                parts = formats.parts(
                    file.name,
                    file.contents(),
                    structured=False,
                    encoding=self._encoding,
                    exclude=self._exclude,
                )
            except Unreadable as error:
                self.unreadable.append((str(file.path), str(error)))
                continue
            document = formats.whole(file.name, parts)
            if faults := [inventory.placed(fault, part) for part in parts for fault in part.faults]:
                self.unreadable.append((str(file.path), formats.summary(faults)))
            if document.text.strip() or not faults:
                yield Outgoing(file.path, document, tuple(parts))


def _leaks(
    matcher: Matcher,
    file: Outgoing,
    part: formats.Part,
    sources: Mapping[Entity, Source],
    keys: list[Entity],
    passages: list[tuple[Passage, Source]],
) -> list[Leak]:
    """`keys` are the credentials that were seen in the part and that no private file has."""
    path, text, line_of = str(file.path), part.document.text, line_finder(part.document.text)

    def placed(hit: Hit, line: int) -> incidents.Placed:
        return (
            hit.start,
            hit.end,
            Leak(hit.entity, hit.kind, path, line, part.member, sources.get(hit.entity)),
        )

    named, hits = matcher.find(part.member or file.document.name), matcher.find(text)
    # The matcher wants a token's boundaries, which a credential's rule may not.
    for key in sorted(set(keys).difference(hit.entity for hit in (*named, *hits))):
        hits.append(Hit(key, "exact", key.offset or 0, (key.offset or 0) + len(key.value)))
    found = [placed(hit, line_of(hit.start)) for hit in hits]
    found += [
        (
            one.start,
            one.end,
            Leak(one.entity, one.match, path, line_of(one.start), part.member, source, (one.text,)),
        )
        for one, source in passages
    ]
    return [*incidents.nested([placed(hit, 0) for hit in named]), *incidents.nested(found)]


def _sources(stocks: Mapping[File, inventory.Stock], wanted: set[Entity]) -> dict[Entity, Source]:
    sources: dict[Entity, Source] = {}
    values = {entity.value for entity in wanted}
    for file, stock in stocks.items():
        for entity, line in zip(stock.entities, stock.lines, strict=True):
            if entity.value in values and entity in wanted and entity.source and entity not in sources:
                sources[entity] = Source(str(file.path), line, entity.source[len(file.name) + 1 :])
    return sources


def _stocks(
    files: list[File], ready: Iterable[tuple[File, inventory.Stock]], progress: Callable[[str], None]
) -> dict[File, inventory.Stock]:
    stocks: dict[File, inventory.Stock] = {}
    size, total = 0, sum(file.size for file in files)
    progress(f"0 of {len(files)} private files")
    for file, stock in ready:
        stocks[file], size = stock, size + file.size
        progress(f"{len(stocks)} of {len(files)} private files, {size / 1e6:.1f} of {total / 1e6:.1f} MB")
    return {file: stocks[file] for file in files}


@collecting.seldom()
def audit(
    private: Iterable[Path],
    outgoing: Iterable[Path],
    public: Iterable[Path] = (),
    detector: Detector | None = None,
    *,
    encoding: str | None = None,
    credentials: bool = True,
    passages: bool = False,
    semantic: "SemanticReader | None" = None,
    jobs: int = 1,
    cache: Path | None = None,
    skip: Iterable[Path] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """Find the private files' values in the outgoing files. Each path is a file or a folder.

    With `credentials`, one that only an outgoing file has is a leak too. With `passages` so is copied text,
    and with `semantic` both copied and reworded text. `jobs` is the most processes to use, `cache` a folder
    for the private files' inventories, and `skip` holds paths that are not to be read.
    """
    detector = detector or Detector()
    private, outgoing, public = list(private), list(outgoing), list(public)
    if not private or not outgoing:
        raise AuditError("give both --private and --outgoing, each with at least one file or folder")
    if encoding:
        decoding.check(encoding)
    walker = Walker(detector.config.exclude, [*skip, *([cache] if cache else [])])
    reader = _Reader(detector.config.exclude, encoding)
    progress("reading the outgoing files")
    known = tuple(file.document.text for file in reader.documents(walker.files(public)))
    files = tuple(reader.documents(walker.files(outgoing)))
    inputs = walker.files(private)
    stocks = _stocks(inputs, inventory.take(inputs, detector, encoding, jobs, cache), progress)
    unreadable = [*walker.unlisted, *reader.unreadable]
    unreadable += [
        (str(file.path), formats.summary(one.faults)) for file, one in stocks.items() if one.faults
    ]
    notes = [(str(file.path), formats.summary(one.notes)) for file, one in stocks.items() if one.notes]
    # A value keeps what the first file that holds it says of it, unless the user's own rule found it.
    first = {entity.value: entity for stock in reversed(stocks.values()) for entity in stock.entities}
    if detector.config.recognisers:
        first |= {e.value: e for stock in stocks.values() for e in stock.entities if e.rule == "config"}
    found = [first[value] for value in sorted(first)] or detector.inventory(())

    progress(f"searching {len(files)} outgoing files for {len(found):,} values")
    sent = SEPARATOR.join(text for file in files for text in (file.document.name, file.document.text))
    # All that a report may print is searched too, so that it can be masked.
    printed = {str(file.path) for file in files} | {str(file.path) for file in inputs}
    printed.update(entity.source for entity in found)
    printed.update(text for pair in (*unreadable, *notes) for text in pair)
    # One pass of the whole inventory leaves the few entities that occur anywhere else, to be judged file by
    # file.
    shared, exact = set(), set()
    searched = SEPARATOR.join([sent, *known, *sorted(printed)])
    for batch in batched(found, searched):
        shared |= {hit.entity for hit in batch.occurrences(searched)}
        exact |= batch.exact(sent)
    kept = detector.without_public(sorted(shared), known)
    excused = shared.difference(kept)
    keys = [
        [detector.credentials(part.document.text) if credentials else [] for part in file.parts]
        for file in files
    ]
    inventoried = {entity.value for entity in shared}
    every = dict.fromkeys(key for file in keys for part in file for key in part)
    own = dict.fromkeys(
        detector.without_public([key for key in every if key.value not in inventoried], known)
    )
    matcher, sources = Matcher([*kept, *own], known), _sources(stocks, shared)
    texts = finding.find(files, stocks, known, excused, semantic, progress) if passages or semantic else {}
    leaks = []
    for file, seen in zip(files, keys, strict=True):
        for number, part in enumerate(file.parts):
            alone = [key for key in seen[number] if key in own]
            wording = [one for one in texts.get((file.path, number), ()) if not detector.allows(one[0].text)]
            leaks += _leaks(matcher, file, part, sources, alone, wording)
    return Report(
        detector=detector.name + "+semantic" * bool(semantic),
        entities=tuple(entity for entity in found if not excused or entity not in excused),
        leaks=tuple(dict.fromkeys(leaks)),
        leaked_exactly=len(exact - excused),
        unreadable=tuple(unreadable),
        outgoing=files,
        public=known,
        matcher=matcher,
        credentials=tuple(own),
        notes=tuple(notes),
    )
