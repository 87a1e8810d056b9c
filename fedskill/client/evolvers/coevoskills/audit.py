"""The static audit: signs that a skill holds one task's answer. It reads no test and no solution."""

import io
import re
import tokenize
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from types import CodeType

from fedskill.client.evolvers.coevoskills.generator import Brief
from fedskill.client.evolvers.literals import SHORTEST, Flag, Literals, is_script
from fedskill.protocol.skills import MANIFEST
from privacy import Document

CLUSTER = 3
COPIED_CHARACTERS = 40
_PATTERNS = {
    "a fixed spreadsheet range": r"\b\$?[A-Z]{1,3}\$?\d+:\$?[A-Z]{1,3}\$?\d+\b",
    "a hard-coded path to an artifact": r"(?<![\w.$}])/(?:root|app|home|workspace|data|output)/[\w./-]*\.\w+",
    "a pinned version": r"\b[A-Za-z][\w.-]*(?:==|@)\d+(?:\.\d+)+",
    "use of the repository's history": r"\bgit +(?:log|show|reflog|blame|stash|cat-file)\b",
}
_ORDINARY = ("255", "256", "365", "366", "512", "1024", "4096", "86400")


class Audit:
    def __init__(self, brief: Brief, other: Sequence[Document] = ()) -> None:
        """`other` holds a twin's inputs."""
        self._literals = Literals.of(brief.inputs, brief.task.instruction, other)
        spans = re.findall(r"`([^`\n]+)`", brief.task.instruction)
        self._named = {span for span in spans if len(span) >= SHORTEST and not span.isalpha()}
        sources = (document.text for document in brief.inputs if is_script(document.name))
        lines = {line.strip() for text in sources for line in text.splitlines()}
        self._source = {line for line in lines if len(line) >= COPIED_CHARACTERS and "import " not in line}

    def flags(self, files: Mapping[str, str]) -> list[Flag]:
        """`files` are a valid skill's, so its scripts parse."""
        manifest = next((text for path, text in files.items() if path.endswith(f"/{MANIFEST}")), "")
        found = [*self._literals.flags(files), *_undocumented(files, manifest)]
        for path, text in files.items():
            found += [
                Flag(path, why, hit) for why, rule in _PATTERNS.items() for hit in re.findall(rule, text)
            ]
            if len(named := sorted(span for span in self._named if span in text)) >= CLUSTER:
                found += [
                    Flag(path, "one of a cluster of this instruction's literals", span) for span in named
                ]
            copied = self._source.intersection(map(str.strip, text.splitlines()))
            found += [Flag(path, "a line copied from the task's source", line) for line in sorted(copied)]
            if path.endswith(".py"):
                found += _unexplained(path, text, manifest)
        return list(dict.fromkeys(found))


def _unexplained(path: str, text: str, manifest: str) -> Iterator[Flag]:
    """A number is explained by a constant's name, a comment on its line, or the instructions."""
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.NUMBER and (number := token.string) not in _ORDINARY:
            exact = len(re.sub(r"\D", "", number.partition("e")[0]).strip("0")) >= 3
            explained = (
                "#" in token.line or re.match(r"[A-Z][A-Z\d_]*\b[^=]*=", token.line) or number in manifest
            )
            if exact and not explained:
                yield Flag(path, "an unexplained number", number)


def _undocumented(files: Mapping[str, str], manifest: str) -> Iterator[Flag]:
    scripts = {path: text for path, text in files.items() if is_script(path)}
    examples = "\n".join(re.findall(r"```.*?```|`[^`\n]+`", manifest, re.DOTALL))
    for name in re.findall(r"\bscripts/[\w-]+\.\w+", manifest):
        if not any(path.endswith(f"/{name}") for path in files):
            yield Flag(MANIFEST, "it names a script that is missing", name)
    for path, text in scripts.items():
        stem = PurePosixPath(path).stem
        if stem not in examples and not any(stem in other for other in scripts.values() if other != text):
            yield Flag(path, f"{MANIFEST} has no runnable example of it")
        if path.endswith(".py"):
            imports = re.findall(rf"from (?:scripts\.)?{re.escape(stem)} import ([\w, ]+)", examples)
            wanted = {part.split()[0] for names in imports for part in names.split(",") if part.strip()}
            for name in sorted(wanted.difference(compiled(text).co_names)):
                yield Flag(path, f"it lacks a function that {MANIFEST} documents", name)


def compiled(source: str) -> CodeType:
    """Unlike `ast.parse`, this is safe in threads."""
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return compile(source, "script.py", "exec", dont_inherit=True)
