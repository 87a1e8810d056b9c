"""Merges two changes of one file. Unlike git, it lets neighbouring lines change and two teams append."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from fedskill.exchange.files import Edit, File, Tree, bare, is_manifest, is_prose, lines_of, updated
from fedskill.protocol import skillfile
from fedskill.protocol.skills import Library, skill_of

MAX_LINES = 5000
"""Comparing lines takes quadratic time, so a longer file is taken or left whole."""

_FRONT_MATTER = re.compile(r"\A\ufeff?---[ \t\r]*\n.*?^---[^\n]*\n?", re.DOTALL | re.MULTILINE)
_Value = TypeVar("_Value")


class Hunk(NamedTuple):
    """`lines` stand in place of the old ones from `start` to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Merged:
    file: File | None
    """Ours, with each change of theirs that does not conflict."""
    taken: File | None
    """The base, with those changes of theirs alone."""
    conflict: str = ""
    ours: tuple[str, ...] = ()
    theirs: tuple[str, ...] = ()
    """The lines in conflict."""
    joined: bool = False
    """Both added lines at one place, and both were kept."""


def merge(path: str, base: File | None, ours: File | None, theirs: File | None) -> Merged:
    if theirs in (base, ours):
        return Merged(ours, theirs)
    if ours == base:
        return Merged(theirs, theirs)
    if ours is None or theirs is None:
        return Merged(ours, base, "one side deleted the file, and the other changed it")
    executable = _pick(bool(base and base.executable), ours.executable, theirs.executable)
    if ours.data == theirs.data or (base and base.data in (ours.data, theirs.data)):
        return Merged(File(_pick(base.data if base else b"", ours.data, theirs.data), executable), theirs)
    if any(
        file and (file.text is None or file.data.count(b"\n") > MAX_LINES) for file in (base, ours, theirs)
    ):
        return Merged(ours, base, "both changed a file that is binary or too long to merge")
    merged = _by_line(base, File(ours.data, executable), theirs, is_prose(path) and base is not None)
    if merged.conflict and base is None:
        return Merged(ours, base, "both added a file of this name", merged.ours, merged.theirs)
    if not merged.conflict and _faults(path, merged.file) > max(_faults(path, ours), _faults(path, theirs)):
        return Merged(ours, base, "the two changes together would make the file invalid")
    return merged


def cautious(path: str, base: File | None, ours: File | None, theirs: File | None) -> Merged:
    """As `merge`, but a script takes all of a change or none."""
    merged = merge(path, base, ours, theirs)
    if merged.conflict and not is_prose(path):
        return Merged(ours, base, merged.conflict, merged.ours, merged.theirs)
    return merged


def applied(tree: Mapping[str, File], edits: Mapping[str, Edit]) -> Tree:
    """The edits win each conflict."""
    return updated(tree, {p: merge(p, e.before, e.after, tree.get(p)).file for p, e in edits.items()})


def inverse(edits: Mapping[str, Edit]) -> dict[str, Edit]:
    return {path: Edit(before=edit.after, after=edit.before) for path, edit in edits.items()}


def front_matter(path: str, file: File) -> File:
    """What must stay of a file when its instructions go, if others' additions are to be loaded."""
    found = _FRONT_MATTER.match(file.text or "") if is_manifest(path) else None
    return file.holding([found[0]] if found else [])


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """As small as they can be, since what overlaps conflicts. Line ends are not compared."""
    matcher = SequenceMatcher(None, list(map(bare, old)), list(map(bare, new)), autojunk=len(new) > 1000)
    for tag, start, end, first, last in matcher.get_opcodes():
        if tag == "equal":
            continue
        for here, there in [*_reworded(old, new, range(start, end), range(first, last)), (end, last)]:
            if first < there:
                yield Hunk(start, here, tuple(new[first:there]))
            else:
                yield from (Hunk(gone, gone + 1, ()) for gone in range(start, here))
            if here < end:
                yield Hunk(here, here + 1, (new[there],))
            start, first = here + 1, there + 1


def patched(old: Sequence[str], changes: Sequence[Hunk]) -> list[str]:
    lines, position = [], 0
    for start, end, new in sorted(changes, key=lambda hunk: hunk[:2]):
        lines += [*old[position:start], *new]
        position = max(position, end)
    lines += old[position:]
    end_of_line = _line_end(lines)
    return [line if line.endswith("\n") else line + end_of_line for line in lines[:-1]] + lines[-1:]


def _reworded(old: Sequence[str], new: Sequence[str], gone: range, come: range) -> Iterator[tuple[int, int]]:
    """Pairs each line with what it became."""
    if len(gone) * len(come) > 400:
        yield from zip(gone, come, strict=True) if len(gone) == len(come) else ()
        return
    for here in gone:
        words = old[here].split()[:200]
        alike = {there: SequenceMatcher(None, words, new[there].split()[:200]).ratio() for there in come}
        if alike and alike[best := max(alike, key=alike.__getitem__)] >= 0.5:
            yield here, best
            come = range(best + 1, come.stop)


def _by_line(base: File | None, ours: File, theirs: File, may_join: bool) -> Merged:
    mine, other = lines_of(ours), lines_of(theirs)
    old = lines_of(base) if base else _common(mine, other)
    if len(set(ends := [_line_end(lines) for lines in (old, mine, other)])) > 1:
        end = _pick(*ends)
        old, mine, other = ([re.sub(r"\r?\n", end, line) for line in one] for one in (old, mine, other))
    own = list(hunks(old, mine))
    inserted = {hunk.start: hunk for hunk in own if hunk.start == hunk.end}
    changed = {number: hunk for hunk in own for number in range(hunk.start, hunk.end)}
    kept, taken, refused, rivals, joined = dict.fromkeys(own), [], [], {}, False
    for hunk in hunks(old, other):
        met = [changed[number] for number in range(hunk.start, hunk.end) if number in changed]
        if hunk.start == hunk.end and (twin := inserted.get(hunk.start)):
            met = [twin]
        if not met:
            kept[hunk] = None
        elif met[0][:2] == hunk[:2] and list(map(bare, met[0].lines)) == list(map(bare, hunk.lines)):
            pass
        elif hunk.start == hunk.end and (both := _both(met[0].lines, hunk.lines, may_join)):
            joined |= both not in (met[0].lines, hunk.lines)
            del kept[met[0]]
            kept[hunk._replace(lines=both)] = None
        else:
            refused.append(hunk)
            rivals.update(dict.fromkeys(met))
            continue
        taken.append(hunk)
    file = ours.holding(patched(old, list(kept)))
    if not refused:
        return Merged(file, theirs, joined=joined)
    stays, left = (tuple(bare(line) for hunk in side for line in hunk.lines) for side in (rivals, refused))
    return Merged(file, theirs.holding(patched(old, taken)), "both changed the same lines", stays, left)


def _both(ours: tuple[str, ...], theirs: tuple[str, ...], may_join: bool) -> tuple[str, ...] | None:
    for longer, shorter in ((ours, theirs), (theirs, ours)):
        remaining = map(bare, longer)
        if all(bare(line) in remaining for line in shorter):
            return longer
    # A blank line or a fence may stand twice. A sentence need not.
    said = {bare(line) for line in ours if len(line.split()) > 3}
    return (*ours, *(line for line in theirs if bare(line) not in said)) if may_join else None


def _common(one: Sequence[str], other: Sequence[str]) -> list[str]:
    """Stands for the base of two files that teams brought from the same source."""
    return patched(one, [hunk._replace(lines=()) for hunk in hunks(one, other)])


def _line_end(lines: Sequence[str]) -> str:
    return "\r\n" if lines and lines[0].endswith("\r\n") else "\n"


def _pick(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    return theirs if ours == base else ours


def _faults(path: str, file: File | None) -> int:
    text = "".join(lines_of(file)).removeprefix("\ufeff")
    if is_manifest(path):
        try:
            skillfile.split(text)
        except ValueError:
            return 1
        return 0
    return len(skillfile.problems(Library.of({path: text}), skill_of(path)))
