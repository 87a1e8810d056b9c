"""Reads any library as passages, each of which says about one thing, and compares them by their words."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

_FRONT_MATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n.*?^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_MARKER = r"(?:[-*+]|\d+[.)])[ \t]+"
_FENCED = r"(?P<{0}>```+|~~~+)[^\n`]*\n(?:.*\n)*?[ \t]*(?P={0})[ \t]*\r?$"
_BLOCK = re.compile(
    rf"^(?P<heading>#{{1,6}}[ \t].*)"
    rf"|^(?P<code>[ \t]*{_FENCED.format('alone')})"
    rf"|^(?P<row>[ \t]*\|.*)"
    rf"|^(?P<item> ?{_MARKER}.*(?:(?:\n[ \t\r]*$)*\n(?! ?{_MARKER})[ \t]+\S.*)*)"
    rf"|^(?P<paragraph>[ \t]*\S.*(?:\n(?! ?{_MARKER}|#{{1,6}}[ \t]|[ \t]*(?:\||```|~~~))[ \t]*\S.*)*)",
    re.MULTILINE,
)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|without|cannot)\b|n['’]t\b")
_FILLER = re.compile(r"\b(?:an?|the|is|are|be|it|its|of|that|which|we|you|do|does|always|please)\b")


@dataclass(frozen=True)
class Wording:
    """What a text says, as far as its words show. Only negations and fillers are known in English alone."""

    words: frozenset[str]
    figures: tuple[str, ...]
    negated: bool

    @classmethod
    def of(cls, text: str) -> "Wording":
        text = text.casefold()
        rest = _FILLER.sub(" ", _NEGATION.sub(" ", text))
        return cls(
            frozenset(word.removesuffix("s") for word in re.findall(r"[^\W\d_]+|[<>=]+", rest)),
            tuple(re.sub(r",(?=\d{3}\b)", "", figure) for figure in _FIGURE.findall(text)),
            len(_NEGATION.findall(text)) % 2 == 1,
        )

    def overlap(self, other: "Wording") -> float:
        return len(self.words & other.words) / max(len(self.words | other.words), 1)

    def holds(self, other: "Wording") -> bool:
        """Whether it has all of the other's words and figures, in the same sense."""
        return (
            other.words <= self.words
            and {*other.figures} <= {*self.figures}
            and self.negated == other.negated
        )

    def opposes(self, other: "Wording") -> bool:
        """Whether the two are one sentence with another figure, another word or a negation."""
        return self.overlap(other) >= 0.6 and not self.holds(other) and not other.holds(self)


@dataclass(frozen=True)
class Passage:
    path: str
    start: int
    text: str
    kind: Literal["item", "paragraph", "row", "code", "constant", "file"]
    heading: str = ""
    lead: str = ""
    """The words that introduce its list or its code, or the head of its table."""

    @cached_property
    def bare(self) -> str:
        """Without a list's marker or a fence."""
        if self.kind == "code":
            return "\n".join(self.text.splitlines()[1:-1])
        return re.sub(rf"\A ?{_MARKER}", "", self.text) if self.kind == "item" else self.text

    @cached_property
    def key(self) -> str:
        """The same wherever in a library it stands, and however it is wrapped."""
        return " ".join(self.bare.split())

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.bare)

    @property
    def alone(self) -> str:
        """As one block of Markdown that can be read away from its neighbours."""
        match self.kind:
            case "row":
                heads, cells = (
                    re.split(r"(?<!\\)\|", row.strip().strip("|")) for row in (self.lead, self.text)
                )
                return "- " + "; ".join(
                    f"{h.strip()}: {c.strip()}" for h, c in zip(heads, cells, strict=False)
                )
            case "constant":
                return f"```python\n{self.text}\n```"
            case "code" if self.lead:
                return "\n  ".join([f"- {self.lead}", *self.text.splitlines()])
            case "item":
                return f"- {self.lead} {self.bare}" if self.lead else f"- {self.bare}"
            case "paragraph":
                # With its colon, it would introduce whatever came to stand after it.
                return re.sub(r":(\**)$", r".\1", self.text.strip())
        return self.text


def passages(files: Mapping[str, str]) -> list[Passage]:
    return [passage for path, text in files.items() for passage in _split(path, text) if passage.key]


def missing(wanted: Iterable[Passage], present: Iterable[Passage]) -> list[Passage]:
    """Those of `wanted` that no passage of `present` says, word for word or at greater length."""
    held = {passage.key: passage for passage in present}
    return [
        passage
        for passage in wanted
        if passage.key not in held and not any(_says(other, passage) for other in held.values())
    ]


def without(files: Mapping[str, str], unwanted: Iterable[Passage]) -> dict[str, str]:
    left = dict(files)
    for passage in sorted(set(unwanted), key=lambda passage: -passage.start):
        text = left.pop(passage.path)
        if passage.kind != "file":
            before, after = text[: passage.start], text[passage.start + len(passage.text) :]
            left[passage.path] = before + re.sub(
                r"\A(\r?\n)+" if before.endswith("\n\n") else r"\A\r?\n", "", after
            )
    return left


def _says(longer: Passage, passage: Passage) -> bool:
    if "file" in (longer.kind, passage.kind):
        # A script has so many words that it would seem to say anything.
        lines = {line.strip() for line in longer.text.splitlines()}
        return all(line.strip() in lines for line in passage.text.splitlines() if line.strip())
    return longer.wording.holds(passage.wording) or (passage.key.endswith(".") and passage.key in longer.key)


def _split(path: str, text: str) -> Iterable[Passage]:
    if path.endswith((".md", ".txt")):
        return _prose(path, text)
    return (path.endswith(".py") and _constants(path, text)) or [Passage(path, 0, text, "file")]


def _prose(path: str, text: str) -> Iterator[Passage]:
    front = _FRONT_MATTER.match(text)
    blocks = list(_BLOCK.finditer(text, front.end() if front else 0))
    heading = lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        said, next_kind = block[0].rstrip(), following and following.lastgroup
        if block["heading"]:
            heading, lead = "" if said.startswith("# ") else said.strip("# \t"), ""
        elif block["row"]:
            if following and _is_rule(following[0]) and next_kind == "row":
                lead = said
            elif not _is_rule(said):
                yield Passage(path, block.start(), said, "row" if "|" in lead else "paragraph", heading, lead)
        elif block["paragraph"]:
            lead = (
                " ".join(said.split())
                if said.rstrip("*").endswith(":") and next_kind in ("item", "code")
                else ""
            )
            if not lead and not _is_rule(said):
                yield Passage(path, block.start(), said, "paragraph", heading)
        else:
            lead = "" if lead.startswith("|") else lead
            yield Passage(path, block.start(), said, "item" if block["item"] else "code", heading, lead)
            lead = lead if block["item"] and next_kind == "item" else ""


def _is_rule(line: str) -> bool:
    return not line.strip("|-:*_= \t\r")


def _constants(path: str, text: str) -> list[Passage]:
    """A script that only sets constants, each with its comments. Any other works only as a whole."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
        for node in body:
            if not isinstance(node, ast.Assign):
                return []
            ast.literal_eval(node.value)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return []
    blocks = re.finditer(r"^(?:#.*\n)*[^\W\d].*(?:\n[ \t)\]}].*)*", text, re.MULTILINE)
    found = [Passage(path, block.start(), block[0].rstrip(), "constant") for block in blocks]
    return found if len(found) == len(body) and '"""' not in text and "'''" not in text else []
