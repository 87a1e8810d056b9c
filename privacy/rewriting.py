"""Placeholders that leave a file working: code still compiles, and a skill's front matter still parses."""

import json
import re
import tomllib
import warnings
from bisect import bisect_right
from collections.abc import Callable
from pathlib import PurePosixPath

import yaml

from privacy.matching.decoding import SPLICE, Piece, View
from privacy.values import Entity, Hit

_CODE = (".py", ".json", ".jsonl", ".toml", ".js", ".mjs", ".ts", ".r", ".rb")
_UNQUOTED = (".sh", ".bash", ".yaml", ".yml")
_LITERAL = re.compile(r'''(?s)""".*?"""|\'\'\'.*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*''')
_SIGN = re.compile(r"[=:,(\[{]\s*-\Z")
_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": lambda text: compile(text, "", "exec", dont_inherit=True),
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": lambda text: list(yaml.compose_all(text)),
    ".yml": lambda text: list(yaml.compose_all(text)),
}


def parses(path: str, text: str) -> bool:
    """False if the text is not valid in the language that its extension names."""
    parse = _PARSERS.get(PurePosixPath(path).suffix.lower(), str)
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, yaml.YAMLError, RecursionError, OverflowError, MemoryError):
        return False
    return True


def _in_word(text: str, hit: Hit) -> bool:
    """Whether the hit is a name in code or a path, or a part of one."""
    spelled = text[hit.start : hit.end]
    around = text[max(0, hit.start - 1) : hit.start] + text[hit.end : hit.end + 1]
    if not re.fullmatch(r"[\w.-]+", spelled) or (re.fullmatch(r"[\d._-]+", spelled) and "_" not in around):
        return False
    joined = hit.kind == "identifier" or (
        hit.kind == "partial" and spelled.isidentifier() and spelled.isascii() and not spelled.istitle()
    )
    return joined or bool(re.search(r"[A-Za-z_/]", around)) or hit.entity.type == "file_name"


def _cased(word: str, like: str) -> str:
    return word.upper() if like.isupper() else word.title() if like[:1].isupper() else word


def rewritten(path: str, text: str, hits: list[Hit], alias: Callable[[Entity], str], words_only: bool) -> str:
    """The disjoint hits replaced by `[PERSON]`, or by `person3` where only a word will do."""
    suffix = PurePosixPath(path).suffix.lower()
    literals = [match.span() for match in _LITERAL.finditer(text)] if suffix in _CODE + _UNQUOTED else None

    def placeholder(hit: Hit) -> str:
        spelled = text[hit.start : hit.end]
        before = bisect_right(literals or [], (hit.start, 0)) - 1
        in_code = literals is not None and (before < 0 or literals[before][1] <= hit.start)
        in_word = _in_word(text, hit)
        if in_code and suffix in _CODE and not in_word and re.fullmatch(r"[-\d._]+", spelled):
            return f'"{hit.entity.placeholder}"'
        # The seams of a split string stay, or its quotes and brackets would no longer pair up.
        seams = (
            ""
            if re.search("[\"'`]", hit.entity.value) and hit.kind == "exact"
            else "".join(re.findall(SPLICE, spelled))
        )
        if words_only or in_code or in_word:
            extension = (
                PurePosixPath(spelled).suffix
                if hit.entity.type == "file_name" and hit.kind != "partial"
                else ""
            )
            return _cased(alias(hit.entity), spelled) + extension + seams
        return hit.entity.placeholder + seams

    def piece(hit: Hit) -> Piece:
        new = placeholder(hit)
        # A number that becomes a string loses its sign too.
        signed = new.startswith('"') and _SIGN.search(text, max(0, hit.start - 40), hit.start)
        return hit.start - bool(signed), hit.end, new

    return View(text, map(piece, hits)).text
