"""The filter on the way out: it replaces private values, scans again, and withholds what it cannot clean."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from privacy import cautions
from privacy.cautions import Caution
from privacy.detection.detector import Detector
from privacy.matching.decoding import View
from privacy.matching.matcher import Matcher, merged
from privacy.rewriting import parses, rewritten
from privacy.values import Document, Entity, Hit, ScanFailed

_PASSES = 3
_FRONT_MATTER = re.compile(r"(\ufeff?---[ \t]*\r?\n)(.*?\n)(---.*)", re.DOTALL)


@dataclass(frozen=True)
class Cleaned:
    """What may leave. `withheld` holds the other files' paths as they were given, so it may not leave."""

    files: dict[str, str]
    summary: str
    replaced: int
    withheld: tuple[str, ...]
    cautions: tuple[Caution, ...] = ()
    """Where a file that may leave no longer does what it did. Their paths may not leave either."""


class Guard:
    """One client's guard. It knows only what its detector finds in the text that it is shown."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._public: dict[str, None] = {}
        self._entities: list[Entity] = []
        self._aliases: dict[Entity, str] = {}
        self._counts: Counter[str] = Counter()
        self._unfinished = 0

    def learn(self, documents: Iterable[Document], public: Iterable[str] = ()) -> None:
        """Add the documents' private values to those already known. After a failure, `clean` fails too."""
        self._unfinished += 1
        fresh = [text for text in public if text not in self._public]
        self._public.update(dict.fromkeys(fresh))
        self._entities = self._detector.without_public(self._entities, fresh)
        self.protect(self._detector.inventory(documents, self._public))
        self._unfinished -= 1

    def protect(self, entities: Iterable[Entity]) -> None:
        """Add values that are already known to be private."""
        for entity in entities:
            if entity not in self._aliases:
                # Numbered as they are learnt, so that a renamed skill keeps its folder from round to round.
                self._counts[entity.type] += 1
                self._aliases[entity] = f"{entity.type.replace('_', '')}{self._counts[entity.type]}"
                self._entities.append(entity)

    def clean(self, files: Mapping[str, str], summary: str = "") -> Cleaned:
        """Raises `ScanFailed` rather than pass anything unscanned. An uncleanable summary is emptied."""
        if self._unfinished:
            raise ScanFailed("some private text could not be scanned, so nothing may leave")
        cleaner = _Cleaner(Matcher(self._entities, self._public), self._aliases)
        paths = {path: cleaner.path(path) for path in files}
        cleaner.renamed = {
            old: new
            for path, cleaned in paths.items()
            for old, new in zip(path.split("/"), (cleaned or path).split("/"), strict=False)
            if old != new and not old.isalpha()
        }
        kept: dict[str, str] = {}
        withheld = []
        doubts = []
        for path, text in files.items():
            new = paths[path]
            collides = new in kept or (new != path and new in files)
            if new is None or collides or (cleaned := cleaner.file(path, new, text)) is None:
                withheld.append(path)
            else:
                kept[new] = cleaned
                doubts += cautions.changes(path, cleaner.followed(text)[0], cleaned)
                if new != path and not cautions.is_prose(path):
                    doubts.append(Caution(path, 0, cautions.RENAMED))
        for path in (path for path in files if path not in withheld):
            doubts += cautions.needs(path, files[path], withheld)
        summary = cleaner.text("", summary) or ""
        return Cleaned(kept, summary, cleaner.replaced, tuple(withheld), tuple(doubts))


class _Cleaner:
    """Each method gives None for what it cannot clean."""

    def __init__(self, matcher: Matcher, aliases: Mapping[Entity, str]) -> None:
        self._matcher = matcher
        self._aliases = aliases
        self.renamed: dict[str, str] = {}
        self.replaced = 0

    def _hits(self, text: str) -> list[Hit]:
        return merged(self._matcher.find(text))

    def text(self, path: str, text: str, words_only: bool = False) -> str | None:
        for _ in range(_PASSES):
            if not (hits := self._hits(text)):
                return text
            self.replaced += len(hits)
            text = rewritten(path, text, hits, self._aliases.__getitem__, words_only)
        return None if self._hits(text) else text

    def path(self, path: str) -> str | None:
        parts = []
        for part in path.split("/"):
            hits = self._hits(part)
            self.replaced += len(hits)
            suffix = PurePosixPath(part).suffix
            new = View(part, ((hit.start, hit.end, self._aliases[hit.entity]) for hit in hits)).text
            whole = hits and hits[-1].end == len(part) and hits[-1].entity.type == "file_name"
            parts.append(new + suffix if whole else new)
        return self.text("", "/".join(parts), words_only=True)

    def followed(self, text: str) -> tuple[str, int]:
        """References to a renamed file must still lead to it. Also gives their number."""
        total = 0
        for old in sorted(self.renamed, key=len, reverse=True):
            text, count = re.subn(
                rf"(?<![\w-]){re.escape(old)}(?![\w-])", self.renamed[old].replace("\\", r"\\"), text
            )
            total += count
        return text, total

    def file(self, path: str, new_path: str, text: str) -> str | None:
        before, original = self.replaced, text
        text, count = self.followed(text)
        self.replaced += count
        if PurePosixPath(path).name.lower() == "skill.md":
            text = self._front_matter(
                text, PurePosixPath(path).parent.name, PurePosixPath(new_path).parent.name
            )
        counted = self.replaced
        for words_only in (False, True):
            self.replaced = counted
            cleaned = self.text(path, text, words_only)
            if cleaned == original or (
                cleaned is not None and (parses(path, cleaned) or not parses(path, original))
            ):
                return cleaned
        self.replaced = before
        return None

    def _front_matter(self, text: str, old_folder: str, folder: str) -> str:
        """Cleaned as data and written again, since `description: [PERSON] ...` would be a broken list.

        No value is converted, as YAML's versions differ on what `no` and `010` are.
        """
        match = _FRONT_MATTER.fullmatch(text)
        if not match or (old_folder == folder and not self._hits(match[2])):
            return text
        try:
            root = None if "&" in match[2] and "*" in match[2] else yaml.compose(match[2], yaml.BaseLoader)
            front = self._fields(root, folder) if isinstance(root, yaml.MappingNode) else None
        except (yaml.YAMLError, ValueError, RecursionError, OverflowError):
            front = None
        if front is None:
            front = self.text("", match[2], words_only=True) or ""
            front = re.sub(r"(?m)^name:.*", lambda line: f"name: {folder}" if folder else line[0], front)
        return match[1] + front + match[3]

    def _fields(self, root: yaml.MappingNode, folder: str) -> str:
        given = [str(value.value) for key, value in root.value if key.value == "name"]
        name = self.path(given[-1] if given else folder)
        pairs = {"name": (_text("name"), _text(folder or name or ""))}
        for key, value in (map(self._cleaned, pair) for pair in root.value if pair[0].value != "name"):
            if key.value == "description" and isinstance(value, yaml.ScalarNode):
                value.value = value.value[:1024]
            pairs[str(key.value)] = key, value
        whole = yaml.MappingNode(root.tag, list(pairs.values()), flow_style=False)
        front: str = yaml.serialize(whole, Dumper=yaml.BaseDumper, allow_unicode=True, width=10_000)
        return front

    def _cleaned(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            node.value = [tuple(map(self._cleaned, pair)) for pair in node.value]
        elif isinstance(node, yaml.SequenceNode):
            node.value = [self._cleaned(item) for item in node.value]
        elif (cleaned := self.text("", node.value)) != node.value:
            return _text(cleaned or "")
        return node


def _text(text: str) -> yaml.ScalarNode:
    """Quoted, if some version of YAML might take it for anything but text."""
    is_plain = text[:1].isalpha() and text.lower() not in ("true", "false", "null", "yes", "no", "on", "off")
    return yaml.ScalarNode("tag:yaml.org,2002:str", text, style=None if is_plain else "'")
