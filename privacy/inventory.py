"""The inventory of private files, one file at a time: from the cache, in this process, or on every core."""

import os
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from pathlib import Path

from privacy.cache import Cache
from privacy.detection.detector import Detector
from privacy.detection.locating import line_finder
from privacy.passages import texts
from privacy.passages.texts import Text
from privacy.readers import formats
from privacy.values import Entity, ScanFailed, Unreadable
from privacy.walking import NEVER_READ, File

BYTES_PER_WORKER = 1_500_000
"""A worker takes as long to start as about this much takes to scan."""

_ENTITY_ROW = attrgetter(*(item.name for item in fields(Entity)))


@dataclass(frozen=True)
class Stock:
    """What one file holds. `lines` go with `entities`, and are 0 where the text does not spell the value."""

    entities: list[Entity] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def placed(message: str, part: formats.Part) -> str:
    return f"{message} (in {part.member})" if part.member else message


@dataclass(frozen=True)
class _Scanner:
    detector: Detector
    encoding: str | None
    cache: Cache | None

    def cached(self, file: File) -> Stock | None:
        try:
            entry = self.cache.get(self.cache.key(file.name, file.contents())) if self.cache else None
        except Unreadable:
            return None
        if entry is None:
            return None
        entities, lines, faults, notes, wording = entry
        return Stock(
            [Entity(*row) for row in entities], lines, faults, notes, [Text(*row) for row in wording]
        )

    def scan(self, file: File) -> Stock:
        try:
            data = file.contents()
        except Unreadable as error:
            return Stock(faults=[str(error)])
        exclude = (*NEVER_READ, *self.detector.config.exclude)
        parts = formats.parts(file.name, data, encoding=self.encoding, exclude=exclude)
        documents = [
            replace(part.document, name=f"{file.name}/{part.member}" if part.member else file.name)
            for part in parts
            if part.document.name or part.document.text or not part.member
        ]
        entities = self.detector.inventory(documents)
        finders = {document.name: line_finder(document.text) for document in documents}
        stock = Stock(
            entities,
            [0 if entity.offset is None else finders[entity.source](entity.offset) for entity in entities],
            [placed(fault, part) for part in parts for fault in part.faults],
            [placed(part.note, part) for part in parts if part.note],
            [text for document in documents for text in texts.of(document)],
        )
        # A fault may pass, as a lack of memory does.
        if self.cache and not stock.faults:
            entry = [list(map(_ENTITY_ROW, entities)), stock.lines, stock.faults, stock.notes, stock.texts]
            self.cache.put(self.cache.key(file.name, data), entry)
        return stock


_worker: list[_Scanner] = []


def _start_worker(
    arguments: tuple[str | None, Path | None], encoding: str | None, cache: Cache | None
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and with no traceback.
    _worker.append(_Scanner(Detector(*arguments), encoding, cache))


def _scan_in_worker(file: File) -> Stock:
    return _worker[0].scan(file)


def _in_parallel(scanner: _Scanner, files: list[File], workers: int) -> Iterator[tuple[File, Stock]]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    # Not forked, since the caller may have threads.
    settings = scanner.detector.arguments, scanner.encoding, scanner.cache
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, settings)
    try:
        largest_first = sorted(files, key=lambda file: -file.size)
        tasks = {pool.submit(_scan_in_worker, file): file for file in largest_first}
        yield from ((tasks[task], task.result()) for task in as_completed(tasks))
    except BrokenExecutor:
        raise ScanFailed("a worker process ended early, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def take(
    files: list[File], detector: Detector, encoding: str | None, jobs: int, cache: Path | None
) -> Iterator[tuple[File, Stock]]:
    """Each file with its stock, in the order in which they are ready."""
    scanner = _Scanner(detector, encoding, Cache(cache, detector, encoding) if cache else None)
    pending = []
    for file in files:
        if stock := scanner.cached(file):
            yield file, stock
        else:
            pending.append(file)
    workers = min(jobs, len(pending), sum(file.size for file in pending) // BYTES_PER_WORKER)
    if workers > 1:
        yield from _in_parallel(scanner, pending, workers)
    else:
        yield from ((file, scanner.scan(file)) for file in pending)
