"""Where a replacement changes what a script computes, or which file it opens."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

_PROSE = (".md", ".markdown", ".mdx", ".rst")
_LINE_COMMENTS = {
    **dict.fromkeys(
        (".py", ".sh", ".bash", ".zsh", ".r", ".rb", ".pl", ".ps1", ".yaml", ".yml", ".toml"), "#"
    ),
    **dict.fromkeys(
        (".js", ".mjs", ".cjs", ".ts", ".java", ".go", ".rs", ".c", ".cpp", ".cs", ".jsonc"), "//"
    ),
    **dict.fromkeys((".sql", ".lua"), "--"),
}
_DATA = (
    ".json",
    ".jsonl",
    ".jsonc",
    ".yaml",
    ".yml",
    ".toml",
    ".csv",
    ".tsv",
    ".txt",
    ".xml",
    ".ini",
    ".html",
)
_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,})([^`]*)$")
_INLINE = re.compile(r"`[^`]+`|\]\([^()]+\)")
_NAMES = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}

COMPUTES = "a value in code was replaced, so it may compute something else"
OPENS = "a path or a value beside one was replaced, so it may open another file"
READS = "a value in data was replaced, so a script that reads it may compute something else"
RENAMED = "the file was renamed, so a script that builds its name or looks for it by a pattern will miss it"
NEEDS = "it names a file that was withheld"


@dataclass(frozen=True)
class Caution:
    """Something that may no longer work. `path` and `line` are the original's; line 0 is the whole file."""

    path: str
    line: int
    reason: str


def is_prose(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PROSE


def lines_of(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def _in_prose(text: str) -> Iterator[tuple[int, str]]:
    """An agent runs or copies what a skill has in code blocks, in code spans and in links."""
    fence, indented, above = "", False, ""
    for number, line in enumerate(lines_of(text), 1):
        mark = _FENCE.match(line)
        indented = line.startswith(("    ", "\t")) and (indented or not above.strip())
        if mark and (not fence or (mark[1].startswith(fence) and not mark[2].strip())):
            fence = "" if fence else mark[1]
        elif fence or indented:
            yield from [(number, line)] * (not line.lstrip().startswith(("# ", "// ")))
        else:
            yield from ((number, code) for code in _INLINE.findall(line))
        above = line


def _in_effect(path: str, text: str) -> Iterator[tuple[int, str]]:
    """The pieces of a file that a program acts on, each with its line."""
    if is_prose(path):
        yield from _in_prose(text)
        return
    mark = _LINE_COMMENTS.get(PurePosixPath(path).suffix.lower(), "#" if text.startswith("#!") else "")
    for number, line in enumerate(lines_of(text), 1):
        code, found, _ = f" {line}".partition(f" {mark} ") if mark else ("", "", "")
        yield number, code if found and code.count('"') % 2 == code.count("'") % 2 == 0 else line


class _Comparison:
    """Two Python programs do the same if they differ only in docstrings and in their own variables' names."""

    def __init__(self, before: ast.AST) -> None:
        nodes = list(ast.walk(before))
        used = (node for node in nodes if not isinstance(getattr(node, "ctx", None), ast.Load))
        self._own = {getattr(node, _NAMES[type(node)]) for node in used if type(node) in _NAMES}
        self._old_names: dict[str, str] = {}
        self._new_names: dict[str, str] = {}

    def _renamed(self, old: str, new: str) -> bool:
        one_to_one = (
            self._old_names.setdefault(new, old) == old and self._new_names.setdefault(old, new) == new
        )
        return one_to_one and (old == new or old in self._own)

    def changes(self, old: object, new: object, line: int = 1) -> Iterator[int]:
        line = getattr(old, "lineno", line)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for pair in zip(old, new, strict=True):
                yield from self.changes(*pair, line)
        elif not isinstance(old, ast.AST) or type(old) is not type(new):
            yield from [line] * (old != new)
        elif not (isinstance(old, ast.Expr) and isinstance(old.value, ast.Constant)):
            for name, value in ast.iter_fields(old):
                if name != _NAMES.get(type(old)):
                    yield from self.changes(value, getattr(new, name), line)
                elif not self._renamed(value, getattr(new, name)):
                    yield line


def _changed_lines(path: str, before: str, after: str) -> list[int]:
    if path.lower().endswith(".py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                old, new = (ast.parse(text.removeprefix("\ufeff")) for text in (before, after))
            return list(_Comparison(old).changes(old, new))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # It is compared line by line, as any other language is.
    kept = {code for _, code in _in_effect(path, after)}
    return [number for number, code in _in_effect(path, before) if code not in kept]


def changes(path: str, before: str, after: str) -> list[Caution]:
    if before == after:
        return []
    lines, is_data = lines_of(before), PurePosixPath(path).suffix.lower() in _DATA
    return [
        Caution(path, number, READS if is_data else OPENS if _names_a_file(lines[number - 1]) else COMPUTES)
        for number in sorted(set(_changed_lines(path, before, after)))
    ]


def _names_a_file(line: str) -> bool:
    return bool(re.search(r"""[\w.~]/[\w.]|\w\.[a-z]\w{1,6}["'`]|\]\(""", line))


def needs(path: str, text: str, withheld: list[str]) -> list[Caution]:
    """The lines that name a withheld file, or import it."""
    files = [PurePosixPath(name) for name in withheld if PurePosixPath(name).name.lower() != "skill.md"]
    names = [re.escape(file.name) for file in files]
    names += [
        rf"(?:import|from) [\w., ]{{0,200}}?\b{re.escape(file.stem)}"
        for file in files
        if file.suffix == ".py"
    ]
    if not names:
        return []
    mention = re.compile(rf"(?<![\w-])(?:{'|'.join(names)})(?![\w-])")
    return [Caution(path, n, NEEDS) for n, line in enumerate(lines_of(text), 1) if mention.search(line)]
