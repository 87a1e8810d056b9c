"""Words changes for the person who must agree to them. No text of another team's may steer the terminal."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import unified_diff

from fedskill.exchange import store
from fedskill.exchange.files import Edit, File, bare, is_manifest, is_prose, lines_of
from fedskill.exchange.records import Conflict, Share
from fedskill.exchange.threeway import front_matter

Credit = Callable[[str, str], str]
"""Who wrote a line of a file."""

_LINK = re.compile(
    r"\b[a-z][a-z0-9+.-]{1,20}://[^\s<>\"'`)\]]+"
    r"|\bwww\.[^\s<>\"'`)\]]+|\bgit@[\w.-]+:\S+|\bmailto:\S+|(?<=\]\()//[^\s)]+",
    re.I,
)
_SCRIPT = re.compile(
    r"/scripts/|/(Makefile|Dockerfile)$"
    r"|\.(py|sh|bash|zsh|fish|ps1|bat|cmd|[cm]?js|ts|rb|pl|php|r|lua|sql|exe|jar|ipynb)$",
    re.I,
)
_FENCE = re.compile(r"\s*(```|~~~)")
_INLINE = re.compile(r"!`[^`]+`|`(?:\./[^`]+|[\w./~$-]+ [^`]+)`")
_PROGRAM = re.compile(
    r"^(?: {4}|\t)(?![\s*+-]|\d+[.)])|^\s*\$ |\|\s*(?:ba|z)?sh\b|"
    r"\b(?:sudo|curl|wget|chmod|ssh|scp|npx|uvx|eval|rm -\w+|"
    r"(?:pip3?|npm|apt(?:-get)?|brew) install|python3?|bash) \S"
)
_INERT_KEYS = re.compile(r"(?:name|description|license|compatibility|metadata):|\s|---|#|$")


def printable(line: str) -> str:
    """Also shows the characters that a model reads and a person does not see."""
    return "".join(char if char.isprintable() or char == "\t" else ascii(char)[1:-1] for char in line)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def diff(edits: Mapping[str, Edit], credit: Credit | None = None) -> Iterator[str]:
    for path, edit in edits.items():
        yield f"=== {path}: {_described(edit)}"
        old, new = lines_of(edit.before), lines_of(edit.after)
        if _ends(old) != _ends(new):
            old, new = list(map(bare, old)), list(map(bare, new))
        author = ""
        for line in list(unified_diff(old, new))[2:]:
            if (
                credit
                and line[0] == "+"
                and line[1:].strip()
                and author != (author := credit(path, bare(line[1:])))
            ):
                yield f"# from {author}:"
            yield line.removesuffix("\n").removesuffix("\r")


def authors(shares: Mapping[str, Share]) -> Credit:
    """The latest share that wrote the line in that file, or else the first that wrote it anywhere."""
    found: dict[tuple[str, str], str] = {}
    for share in shares.values():
        for path, edit in share.edits.items():
            for line in edit.written:
                found[path, line] = share.label
                found.setdefault(("", line), share.label)
    return lambda path, line: found.get((path, line)) or found.get(("", line)) or "the merge"


def cautions(edits: Mapping[str, Edit]) -> Iterator[str]:
    """What is new that an agent may run or open."""
    for path, edit in edits.items():
        if not (file := edit.after):
            continue
        if file.executable or file.data.startswith(b"#!") or _SCRIPT.search(path):
            yield f"script   {path}: {_described(edit)}"
        elif file.text is None:
            yield f"binary   {path}: {_described(edit)}"
        links = set(_LINK.findall("".join(lines_of(edit.before))))
        head, written, is_fenced = len(lines_of(front_matter(path, file))), edit.written, False
        for number, line in enumerate(map(bare, lines_of(file)), 1):
            is_fenced ^= (is_fence := bool(_FENCE.match(line)))
            if line not in written or not line.strip():
                continue
            yield from (
                f"link     {path}:{number}: {link}" for link in _LINK.findall(line) if link not in links
            )
            if is_manifest(path) and number <= head and not _INERT_KEYS.match(line.lstrip("\ufeff")):
                yield f"setting  {path}:{number}: {line}"
            elif (
                is_prose(path)
                and not is_fence
                and (is_fenced or _INLINE.search(line) or _PROGRAM.search(line))
            ):
                yield f"command  {path}:{number}: {line.strip()}"


def conflict(one: Conflict) -> Iterator[str]:
    yield f"Conflict in {one.path}, {store.label(one.share)}: {one.reason}."
    yield from sides("the library has", one.kept, "the share has", one.offered)


def sides(first: str, ours: Sequence[str], second: str, theirs: Sequence[str]) -> Iterator[str]:
    for name, lines in ((first, ours), (second, theirs)):
        yield from (f"    {name}: {line}" for line in lines[:20])
        if lines[20:]:
            yield f"    and {len(lines) - 20} more lines"


def _described(edit: Edit) -> str:
    before, after = edit.before, edit.after
    if after is None:
        return "deleted"
    facts = {
        "changed" if before else "new": True,
        f"binary, {len(after.data):,} bytes": after.text is None,
        "executable": after.executable,
        "no longer executable": before and before.executable and not after.executable,
        "other line ends": before
        and _has_lines(before, after)
        and _ends(lines_of(before)) != _ends(lines_of(after)),
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)


def _has_lines(*files: File) -> bool:
    return all(file.text for file in files)


def _ends(lines: Sequence[str]) -> bool:
    return any(line.endswith("\r\n") for line in lines)
