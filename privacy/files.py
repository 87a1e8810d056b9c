"""An audit of files and folders: what would leak, where, and where it came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from privacy import collecting, inventory
from privacy.detection.detector import Detector
from privacy.matching.matcher import SEPARATOR, Matcher, batched
from privacy.readers import decoding, formats
from privacy.values import AuditError, Document, Entity, Kind, Unreadable
from privacy.walking import File, Walker


@dataclass(frozen=True)
class Source:
    """Where a private file first holds a value. `line` is 0 if that is its name, or no one line."""

    file: str
    line: int
    member: str = ""


@dataclass(frozen=True)
class Leak:
    """`line` is 0 where the value is in the path. `member` is the file's path inside an archive or mail."""

    entity: Entity
    match: Kind
    file: str
    line: int
    member: str = ""
    source: Source | None = field(default=None, compare=False)
    """None for a value of the deny list, and for a credential that no private file has."""


@dataclass(frozen=True)
class Outgoing:
    """An outgoing file. Its document is named by the path that others will see, and joins its `parts`."""

    path: Path
    document: Document
    parts: tuple[formats.Part, ...] = ()


@dataclass(frozen=True)
class Report:
    detector: str
    entities: tuple[Entity, ...]
    leaks: tuple[Leak, ...]
    leaked_exactly: int
    """How many entities are a plain substring of something outgoing, which is the paper's rule."""
    unreadable: tuple[tuple[str, str], ...]
    """The files that were not audited, each with the cause."""
    outgoing: tuple[Outgoing, ...]
    public: tuple[str, ...]
    matcher: Matcher
    """Knows every entity that occurs in the outgoing files or in a path, and the `credentials`."""
    credentials: tuple[Entity, ...] = ()
    """Those in outgoing files that no private file has. They are leaks, but count in no rate."""
    accepted: tuple[tuple[Leak, str], ...] = ()
    """The findings that a `comment` or the `baseline` took out of `leaks`. They still count in the rates."""
    notes: tuple[tuple[str, str], ...] = ()
    """The private files that were read with less structure than their extension promises, and why."""

    @property
    def leaked(self) -> set[Entity]:
        """The `entities` that were found in an outgoing file."""
        found = {leak.entity for leak in self.leaks} | {leak.entity for leak, _ in self.accepted}
        return found.difference(self.credentials)

    @property
    def exit_code(self) -> int:
        return 2 if self.unreadable else 1 if self.leaks else 0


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
    matcher: Matcher, file: Outgoing, sources: Mapping[Entity, Source], keys: list[list[Entity]]
) -> Iterator[Leak]:
    """`keys` holds, for each part, the credentials that were seen in it and that no private file has."""
    for part, seen in zip(file.parts, keys, strict=True):
        line_of = inventory.line_finder(part.document.text)
        found = [(hit.entity, hit.kind, 0) for hit in matcher.find(part.member or file.document.name)]
        found += [(hit.entity, hit.kind, line_of(hit.start)) for hit in matcher.find(part.document.text)]
        # The matcher wants a token's boundaries, which a credential's rule may not.
        unmatched = set(seen).difference(entity for entity, _, _ in found)
        found += [(key, "exact", line_of(key.offset or 0)) for key in sorted(unmatched)]
        for entity, kind, line in found:
            yield Leak(entity, kind, str(file.path), line, part.member, sources.get(entity))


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
    jobs: int = 1,
    cache: Path | None = None,
    skip: Iterable[Path] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """Find the private files' values in the outgoing files. Each path is a file or a folder.

    With `credentials`, one that only an outgoing file has is a leak too. `jobs` is the most processes to use,
    `cache` a folder for the private files' inventories, and `skip` holds paths that are not to be read.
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
    leaks = (
        leak
        for file, seen in zip(files, keys, strict=True)
        for leak in _leaks(matcher, file, sources, [[key for key in part if key in own] for part in seen])
    )
    return Report(
        detector=detector.name,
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
