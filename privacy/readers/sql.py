"""The rows of an SQL dump under their column names, as PostgreSQL, MySQL, SQLite and SQL Server write it."""

import re
from collections.abc import Iterator

from privacy.lexicon import vocabulary
from privacy.readers.blocks import Block, Table

_NAME = r'(?:"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,200}\]|[\w$]{1,200})'
_TABLE = rf"(?:{_NAME}\.){{0,3}}(?P<table>{_NAME})\s*+"
_COLUMNS = rf"(?:\((?P<columns>(?:\s*+{_NAME}\s*+,?){{1,2000}}+)\)\s*+)?"
_START = re.compile(r"(?i)\b(?:create|insert|replace|copy)\s")
_CREATE = re.compile(rf"(?i)create\s++(?:\w+\s++){{0,2}}table\s++(?:if not exists\s++)?{_TABLE}(?=\()")
_INSERT = re.compile(
    rf"(?i)(?:insert|replace)\s++(?:(?:ignore|or|replace|into)\s++)*{_TABLE}{_COLUMNS}values?\s*+"
)
_COPY = re.compile(rf"(?i)copy\s++{_TABLE}{_COLUMNS}from\s++stdin\s*+;[ \t]*+\n")
_COPY_END = re.compile(r"(?m)^\\\.$|\Z")
_BETWEEN = re.compile(r"\s*+,?\s*+(?=\()")
_TOKENS = (
    r"""[eE]'(?:[^'\\]|\\.|'')*+'|[nN]?%s|"(?:[^"\\]|\\.|"")*+"|--[^\n]*+|/\*.*?(?:\*/|\Z)"""
    r"""|[(),;]|[^\s(),;'"]++|\S"""
)
_STANDARD = re.compile(_TOKENS % r"'(?:[^']|'')*+'", re.DOTALL)
_MYSQL = re.compile(_TOKENS % r"'(?:[^'\\]|\\.|'')*+'", re.DOTALL)
_MYSQL_MARK = re.compile(r"(?i)(?:into|table) `|/\*!\d|\w\\'\w")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": " ", "b": " ", "f": " ", "v": " ", "Z": " "}
_CONSTRAINTS = vocabulary("constraint primary foreign unique check exclude fulltext spatial")


def _bare(name: str) -> str:
    return name.strip('"`[]')


def _unescaped(text: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)


class _Dump:
    def __init__(self, text: str) -> None:
        self._text = text
        # Only MySQL takes a backslash in a string for an escape.
        self._tokens = _MYSQL if _MYSQL_MARK.search(text) else _STANDARD
        self._declared: dict[str, list[str]] = {}
        self.tables: dict[tuple[str, ...], Table] = {}
        self.aside: list[str] = []
        """What stands among the rows and is no cell: comments, and expressions of several strings."""
        self.position = 0

    def _group(self) -> list[list[str]]:
        """The tokens of each item between the brackets that open here, as far as they go."""
        items: list[list[str]] = [[]]
        depth = 0
        for match in self._tokens.finditer(self._text, self.position):
            token, self.position = match[0], match.end()
            depth += (token == "(") - (token == ")")
            if not depth or token == ";":
                break
            if token == "," and depth == 1:
                items.append([])
            elif token.startswith(("--", "/*")):
                self.aside.append(token)
            elif token != "(" or depth > 1:
                items[-1].append(token)
        return items

    def _value(self, tokens: list[str]) -> str:
        """A literal, without the cast or the function around it."""
        if tokens[1:] and sum(token.endswith(("'", '"')) for token in tokens) > 1:
            self.aside.append(" ".join(tokens))
        for token in tokens:
            if len(body := token.lstrip("eEnN")) > 1 and (quote := body[0]) in "'\"":
                value = body[1:-1].replace(quote * 2, quote)
                return _unescaped(value) if self._tokens is _MYSQL or token[0] in "eE" else value
        value = tokens[2] if tokens[2:] and tokens[0].upper() == "CAST" else " ".join(tokens)
        return "" if value.upper() == "NULL" else value

    def _rows(self, statement: re.Match[str]) -> Table:
        name = _bare(statement["table"]).lower()
        listed = re.findall(_NAME, statement["columns"] or "")
        header = list(map(_bare, listed)) or self._declared.get(name, [])
        return self.tables.setdefault((name, *header), [header])

    def take(self, start: int) -> bool:
        """Read the statement at `start`. True if it held rows, which then are no longer part of the text."""
        if statement := _CREATE.match(self._text, start):
            self.position = statement.end()
            self._declared[_bare(statement["table"]).lower()] = [
                _bare(name[0])
                for item in self._group()
                if item and item[0].lower() not in _CONSTRAINTS and not _is_index(item)
                if (name := re.match(_NAME, " ".join(item)))
            ]
        elif statement := _INSERT.match(self._text, start):
            rows, self.position = self._rows(statement), statement.end()
            while between := _BETWEEN.match(self._text, self.position):
                self.position = between.end()
                rows.append(list(map(self._value, self._group())))
            return True
        elif (statement := _COPY.match(self._text, start)) and (
            end := _COPY_END.search(self._text, statement.end())
        ):
            lines = re.findall(r"[^\n]+", self._text[statement.end() : end.start()])
            self._rows(statement).extend(
                ["" if cell == r"\N" else _unescaped(cell) for cell in line.split("\t")] for line in lines
            )
            self.position = end.end()
            return True
        else:
            self.position = start + 1
        return False


def _is_index(item: list[str]) -> bool:
    """MySQL's `KEY by_name (name)`, as against a column that is called `key`."""
    return item[0].lower() in ("key", "index") and "(" in item and not item[item.index("(") + 1 :][:1] < ["A"]


def dump(text: str) -> Iterator[Block]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    reader, rest, kept = _Dump(text), [], 0
    while start := _START.search(text, reader.position):
        if reader.take(start.start()):
            rest.append(text[kept : start.start()])
            kept = reader.position
    yield "\n".join(part for part in (*rest, text[kept:], *reader.aside) if part.strip("; \n"))
    yield from reader.tables.values()
