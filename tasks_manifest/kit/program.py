"""Makes a plain, stand-alone program for one task out of a family's `solve.py` or `observe.py`.

Markers become constants and dead code goes, so a program shows no trace of a rule that it breaks.
"""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from tasks_manifest.kit.practice import Ruling
from tasks_manifest.kit.spec import Family, Rule

_Rules = tuple[str | Rule | Ruling, ...]

_KIT = Path(__file__).parent
PARSING = Lock()
"""On Python 3.11, two threads in `ast.parse` at once can raise SystemError."""


def solution(family: Family, level: int, rules: Iterable[str | Rule | Ruling] | None = None) -> str:
    """A program that obeys just `rules`, of which a stated one may be named. By default, all stated ones."""
    obeyed = tuple(family.rules if rules is None else rules)
    return _program((_KIT / "toolbox.py", family.folder / "solve.py"), "main()", level, obeyed)


def verifier(family: Family, level: int) -> str:
    sources = (_KIT / "toolbox.py", family.folder / "observe.py", _KIT / "grade.py")
    return _program(sources, "grade(observe)", level, ())


def viewer() -> str:
    """A program that prints the working directory's files as text."""
    return _program((_KIT / "toolbox.py", _KIT / "view.py"), "main()", 0, ())


def what_if(family: Family, level: int, offices: Sequence[Iterable[Ruling]], report: str) -> str:
    """A program that solves the task once for each set of rulings. `report` is a function of `whatif.py`."""
    solve = _program((_KIT / "toolbox.py", family.folder / "solve.py"), "main()", level, None)
    observe = _program((_KIT / "toolbox.py", family.folder / "observe.py"), "FOUND = observe()", level, ())
    call = f"{report}(outcomes({solve!r}, {observe!r}, {[_terms(office) for office in offices]!r}))"
    return _program((_KIT / "whatif.py",), call, 0, None)


def _terms(rules: Iterable[str | Rule | Ruling]) -> dict[str, Any]:
    """Each rule's term or, for a secret, its terms by party. Of two rulings on one matter, the later wins."""
    terms: dict[str, Any] = {}
    for rule in rules:
        if not isinstance(rule, Ruling):
            terms[rule if isinstance(rule, str) else rule.name] = True
        elif rule.practice.party:
            terms.setdefault(rule.name, {})[rule.party] = rule.term
        else:
            terms[rule.name] = rule.term
    return terms


class _Statement(NamedTuple):
    text: str
    is_import: bool
    defines: set[str]
    needs: set[str]


@lru_cache(maxsize=1024)
def _program(sources: tuple[Path, ...], call: str, level: int, rules: _Rules | None) -> str:
    """With `rules` of `None`, the markers of rules stay calls."""
    named = [(repr(rule if isinstance(rule, str) else rule.name), rule) for rule in rules or ()]
    *body, entry = (
        statement
        for text in (*(text for source in sources for text in _statements(source)), call)
        for statement in _specialised(
            text,
            level if "level()" in text else 0,
            rules and tuple(rule for name, rule in named if name in text),
        )
    )
    needed: set[str] = set()
    more = entry.needs
    while more - needed:
        needed |= more
        used = [statement for statement in body if statement.defines & needed]
        more = needed.union(*(statement.needs for statement in used))
    imports = {s.text for s in used if s.is_import}
    rest = [s.text for s in [*used, entry] if not s.is_import]
    return "\n\n".join(["\n".join(sorted(imports)), *rest]) + "\n"


@lru_cache(maxsize=256)
def _statements(source: Path) -> list[str]:
    with PARSING:
        module = ast.parse(source.read_text(encoding="utf-8"))
    return [*map(ast.unparse, module.body)]


@lru_cache(maxsize=4096)
def _specialised(text: str, level: int, rules: _Rules | None) -> list[_Statement]:
    """Most statements turn on no rule or on few, so programs share them."""
    with PARSING:
        module = ast.parse(text)
    _Specialise(level, None if rules is None else _terms(rules)).visit(module)
    return [
        _Statement(ast.unparse(s), isinstance(s, ast.Import | ast.ImportFrom), _defines(s), _names_in(s))
        for s in module.body
    ]


def _names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _defines(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.ImportFrom(module=str(module)) if module.startswith(("tasks_manifest", "fedskill")):
            return set()
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {(alias.asname or alias.name).partition(".")[0] for alias in names}
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return _names_in(target)
    return set()


class _Specialise(ast.NodeTransformer):
    def __init__(self, level: int, terms: dict[str, Any] | None) -> None:
        self.level, self.terms = level, terms

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:  # type: ignore[override,unused-ignore]
        had_body = isinstance(getattr(node, "body", None), list)
        self.generic_visit(node)
        if had_body and not node.body:  # type: ignore[attr-defined]
            node.body = [ast.Pass()]  # type: ignore[attr-defined]
        match node:
            case ast.Call(func=ast.Name("level"), args=[]):
                return ast.Constant(self.level)
            case ast.Call(
                func=ast.Name("follows" | "term" as marker), args=[ast.Constant(str(rule)), *party]
            ) if self.terms is not None:
                return _marked(marker, self.terms.get(rule), party)
            case ast.Compare() | ast.UnaryOp(op=ast.Not()) if not _names_in(node):
                # What fails on a missing term stands behind a `follows`, and goes with it.
                with suppress(TypeError, LookupError, AttributeError):
                    return ast.Constant(eval(ast.unparse(node), {}))
            case ast.BoolOp():
                return _fold(node)
            case ast.If(test=ast.Constant(taken)) | ast.IfExp(test=ast.Constant(taken)):
                return node.body if taken else node.orelse
            case ast.FunctionDef() if ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef):
            # What follows an early return is for another task.
            ends = [i for i, statement in enumerate(node.body) if isinstance(statement, ast.Return)]
            node.body = node.body[: ends[0] + 1] if ends else node.body
        return node


def _marked(marker: str, term: Any, party: list[ast.expr]) -> ast.expr:
    if not (party and term):
        return ast.Constant(term is not None if marker == "follows" else term)
    known = ast.Dict([*map(ast.Constant, term)], [*map(ast.Constant, term.values())])
    if marker == "follows":
        return ast.Compare(party[0], [ast.In()], [known])
    return ast.Call(ast.Attribute(known, "get"), party, [])


def _fold(node: ast.BoolOp) -> ast.expr:
    decisive = isinstance(node.op, ast.Or)
    flags = [v for v in node.values if isinstance(v, ast.Constant) and isinstance(v.value, bool)]
    if any(flag.value is decisive for flag in flags):
        return ast.Constant(decisive)
    rest = [value for value in node.values if value not in flags]
    if len(rest) > 1:
        return ast.BoolOp(node.op, rest)
    return rest[0] if rest else ast.Constant(not decisive)
