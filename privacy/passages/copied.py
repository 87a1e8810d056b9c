"""Passages that outgoing files share with private text, found in one pass over each."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import compress, count, islice, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from privacy.detection.locating import line_finder
from privacy.passages import prose, texts
from privacy.passages.texts import Text
from privacy.values import Document, Entity, Kind, Passage

SHORTEST = 8
"""The fewest words of a passage."""

_SHINGLE = 5
_GAP = 3
"""So many words may differ inside a passage, as where a name was taken out."""
_QUOTED_GAP = 40
_LEAD = 200
"""How far from a quotation its file may be named, in characters."""
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)*")
_SKILL = re.compile(r"""(?m)(?:^|^- |\bname: ?["']?|<name>|skills/)([\w.-]+)(?=["':<]|\s*$)""")
_FRONT_MATTER = re.compile(r"(?s)\ufeff?---.*?\n---")


def _shingles(words: list[str]) -> Iterator[int]:
    return map(hash, zip(*(islice(words, n, None) for n in range(_SHINGLE)), strict=False))


def _shingles_of(text: str) -> Iterator[int]:
    return _shingles(prose.words(text))


def _runs(starts: Iterable[int], gap: int) -> list[list[int]]:
    """The shingles' starts, parted wherever more than `gap` words lie in none."""
    runs: list[list[int]] = []
    for start in starts:
        if runs and start - runs[-1][-1] <= _SHINGLE + gap:
            runs[-1].append(start)
        else:
            runs.append([start])
    return runs


def _says_enough(run: list[int], words: list[str]) -> bool:
    covered = sorted({start + n for start in run for n in range(_SHINGLE)})
    return prose.says_enough([words[n] for n in covered], SHORTEST)


def _names(text: str) -> set[str]:
    """The skills that a text names, and the files that it names with their folder."""
    paths = [path.rstrip(".").split("/") for path in _PATH.findall(text)]
    return {"/".join(pair) for path in paths for pair in pairwise(path)}.union(_SKILL.findall(text))


class _File(NamedTuple):
    shingles: frozenset[int]
    front_matter: frozenset[int]


class _Origin(NamedTuple):
    """Where a private text has a shingle."""

    text: Text
    start: int
    end: int


class Copies:
    """Each outgoing document is named by its path, since a log may show that it only quotes that file."""

    def __init__(self, outgoing: Sequence[Document], public: Iterable[str] = ()) -> None:
        self._outgoing = outgoing
        known = {shingle for text in public for shingle in _shingles_of(text)}
        self._sought: set[int] = set()
        self._named: dict[str, list[_File]] = defaultdict(list)
        for document in outgoing:
            path, front = PurePosixPath(document.name), _FRONT_MATTER.match(document.text)
            both = document.text, front[0] if front else ""
            file = _File(*(frozenset(_shingles_of(text)) for text in both))
            self._sought |= file.shingles - known
            self._named["/".join(path.parts[-2:])].append(file)
            if path.name.lower() == "skill.md":
                self._named[path.parent.name].append(file)
        self._origins: dict[int, _Origin] = {}

    def read(self, private: Iterable[Text]) -> list[Text]:
        """Takes one file's texts. Returns them without what an agent wrote, or read in an outgoing file."""
        own: set[int] = set()
        told = []
        for one in private:
            shared = self._sought.intersection(_shingles_of(one.text))
            if one.own:
                own |= shared
            else:
                told.append(self._read(one, own) if shared else one)
        return told

    def _files(self, text: str) -> list[_File]:
        return [file for name in self._named.keys() & _names(text) for file in self._named[name]]

    def _shown(self, text: str, start: int, end: int, held: set[int]) -> Iterator[frozenset[int]]:
        """A user may name a skill and then dictate to it, so a name beside a text is not enough."""
        for file in self._files(text[max(0, start - _LEAD) : end + _LEAD]):
            yield file.shingles if 2 * len(file.shingles & held) > len(file.shingles) else file.front_matter

    def _read(self, one: Text, own: set[int]) -> Text:
        text = prose.without_stock(one.text)
        words, spans = prose.words(text), prose.word_spans(text)
        shingles = list(_shingles(words))
        asked: list[Set[int]] = [own, *(file.shingles for file in self._files(one.call))]
        quotations = []
        for stretch in _runs(compress(count(), map(self._sought.__contains__, shingles)), _QUOTED_GAP):
            held = {shingles[n] for n in stretch}
            quoted = [*asked, *self._shown(text, *_extent(stretch, spans), held)]
            fresh = held.difference(*(held & some for some in quoted))
            for run in _runs((n for n in stretch if shingles[n] not in fresh), _QUOTED_GAP):
                quotations += [_extent(run, spans)] * (len(run) > SHORTEST - _SHINGLE)
            for run in _runs((n for n in stretch if shingles[n] in fresh), _GAP):
                for n in _in_sentences(run, text, words, spans):
                    self._origins.setdefault(shingles[n], _Origin(one, *_extent([n], spans)))
        return one._replace(text=prose.blanked(text, quotations))

    def _pieces(self, run: list[int], shingles: list[int]) -> list[list[int]]:
        """The run, parted wherever its origin jumps."""
        pieces = [run[:1]]
        for before, n in pairwise(run):
            last, origin = self._origins[shingles[before]], self._origins[shingles[n]]
            if origin.text is last.text and 0 < origin.start - last.start < _LEAD:
                pieces[-1].append(n)
            else:
                pieces.append([n])
        return pieces

    def passages(self) -> Iterator[Passage]:
        """In the order of the outgoing documents, from all that was read."""
        line_finders = cache(line_finder)
        for document in self._outgoing if self._origins else ():
            shingles = list(_shingles(words := prose.words(document.text)))
            runs = _runs(compress(count(), map(self._origins.__contains__, shingles)), _GAP)
            spans = prose.word_spans(document.text) if runs else []
            for run in runs:
                # Each note of a list is a passage. A sentence may also be pieced together from several.
                pieces = self._pieces(run, shingles)
                apart = all(_says_enough(some, words) for some in pieces)
                for some in pieces if apart else [run] * _says_enough(run, words):
                    origins = [self._origins[shingles[n]] for n in some]
                    source = Counter(origin.text for origin in origins).most_common(1)[0][0]
                    start = min(origin.start for origin in origins if origin.text == source)
                    end = max(origin.end for origin in origins if origin.text == source)
                    line = source.line + (line_finders(source.text)(start) - 1) * source.verbatim
                    entity = Entity(source.text[start:end], "passage", "copied", 0.7, source=source.source)
                    first, last = _extent(some, spans)
                    match: Kind = "exact" if document.text[first:last] == entity.value else "normalised"
                    yield Passage(entity, match, line, document, first, last)


def copied(
    private: Iterable[Document], outgoing: Sequence[Document], public: Iterable[str] = ()
) -> list[Passage]:
    """The passages of `outgoing` that a private document has too, and that no public text has."""
    copies = Copies(outgoing, public)
    for document in private:
        copies.read(texts.of(document))
    return list(copies.passages())


def _extent(run: list[int], spans: list[prose.Span]) -> prose.Span:
    return spans[run[0]][0], spans[run[-1] + _SHINGLE - 1][1]


def _in_sentences(run: list[int], text: str, words: list[str], spans: list[prose.Span]) -> Iterator[int]:
    starts = [spans[n][0] for n in run]
    for start, end in prose.clauses(text, *_extent(run, spans)):
        inside = run[bisect_left(starts, start) : bisect_left(starts, end)]
        inside = [n for n in inside if spans[n + _SHINGLE - 1][1] <= end]
        if _says_enough(inside, words) and prose.is_sentence(text[slice(*_extent(inside, spans))]):
            yield from inside
