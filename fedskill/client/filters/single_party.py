"""A filter that withholds each lesson about a named party, where the guard would only blank the name."""

import re
from collections.abc import Iterator

from fedskill.errors import Outage
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import MANIFEST, Patch, skill_of
from fedskill.protocol.steps import Sent
from privacy import Detector, Document, Entity, Matcher, ScanFailed
from privacy.rewriting import parses

_PARTIES = ("person", "name", "organisation", "email", "account", "identifier")
_FRONT_MATTER = re.compile(r"\ufeff?---\s*\n.*?\n---[ \t\r]*$", re.DOTALL | re.MULTILINE)
_EXAMPLE = re.compile(
    r"\(\s*(?:e\.g\.|for example|for instance|such as)[^()\n]*\)"
    r"|(?:(?<=[.!?] )|(?<=# ))(?:for example|for instance|e\.g\.),? [^\s\d]+(?: [^\s\d]+){0,6}(?=\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")
_HEADING = re.compile(r"#+(?= )")


class SingleParty:
    """A party is a person, a firm or a record that the detector finds in what the client has seen."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._unread: list[str] = []
        self._public: dict[str, None] = {}
        self._parties: list[Entity] = []

    def observe(self, private: str, public: str) -> None:
        self._unread.append(private)
        self._public[public] = None

    def __call__(self, upload: Upload) -> Sent:
        try:
            found = self._detector.inventory(Document("trajectory", text) for text in self._unread)
        except ScanFailed as error:
            raise Outage("the scan for parties failed, so nothing was sent") from error
        parties = {*self._parties, *(entity for entity in found if entity.type in _PARTIES)}
        self._parties, self._unread = self._detector.without_public(sorted(parties), self._public), []
        sieve, patch = _Sieve(Matcher(self._parties, self._public)), upload.patch
        about_one = {
            skill_of(path)
            for path, text in patch.written.items()
            if path.endswith(f"/{MANIFEST}")
            and (front := _FRONT_MATTER.match(text))
            and sieve.names(front[0])
        }
        changes = []
        for change in patch.changes:
            if skill_of(change.path) in about_one or sieve.names(change.path):
                continue
            text = sieve.sifted(change.content, change.path.lower().endswith((".md", ".txt")))
            if (text.strip() or not change.content.strip()) and (
                parses(change.path, text) or not parses(change.path, change.content)
            ):
                changes.append(change.model_copy(update={"content": text}))
        # A summary tells of the lessons, and may tell of a withheld one without its name.
        is_whole = tuple(changes) == patch.changes and not sieve.names(patch.summary)
        sent = {
            "patch": Patch(changes=tuple(changes), summary=patch.summary if is_whole else ""),
            "transcript": sieve.sifted(upload.transcript, prose=False),
        }
        withheld = len(patch.changes) - len(changes)
        return Sent(upload=upload.model_copy(update=sent), replaced=sieve.removed, withheld=withheld)


class _Sieve:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self.removed = matcher, 0

    def names(self, text: str) -> bool:
        return bool(self._matcher.find(text))

    def sifted(self, text: str, prose: bool) -> str:
        """A lesson that names a party only as an example keeps all but that."""
        if not self.names(text):
            return text
        lines = _EXAMPLE.sub(lambda found: self._unless_named(found[0]), text).splitlines(keepends=True)
        gone: set[int] = set()
        for number, line in enumerate(lines):
            if number not in gone and self.names(line):
                gone.update(_lesson(lines, number, prose))
                self.removed += 1
        kept = "".join(line for number, line in enumerate(lines) if number not in gone)
        return "" if self.names(kept) else kept  # A name that a line break cuts in two.

    def _unless_named(self, example: str) -> str:
        self.removed += (is_named := self.names(example))
        return "" if is_named else example


def _lesson(lines: list[str], number: int, prose: bool) -> Iterator[int]:
    """The lines that go with one: its section, paragraph or list item, and what stands under that."""
    if prose and (heading := _HEADING.match(lines[number])):
        ends = (n for n in range(number + 1, len(lines)) if re.match(rf"#{{1,{len(heading[0])}}} ", lines[n]))
        yield from range(number, next(ends, len(lines)))
        return
    first = number
    while first and _continues(lines[first - 1], lines[first], prose):
        first -= 1
    yield from range(first, number + 1)
    for later in range(number + 1, len(lines)):
        is_under = not lines[later].strip() or _depth(lines[later], prose) > _depth(lines[first], prose)
        if not (is_under or _continues(lines[later - 1], lines[later], prose)):
            return
        yield later


def _continues(before: str, line: str, prose: bool) -> bool:
    if not prose:
        return before.lstrip().startswith("#") and not before.startswith("#!") and bool(line.strip())
    breaks = not before.strip() or not line.strip() or before.startswith(("#", "---")) or line.startswith("#")
    return not (breaks or _ITEM.match(line))


def _depth(line: str, prose: bool) -> float:
    return len(line) - len(line.lstrip()) + (0.5 if prose and _ITEM.match(line) else 0)
