"""CSV, JSON, JSON Lines and YAML, and the agent logs written in them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import yaml

from privacy.detection import fullnames, labels, tables
from privacy.lexicon import vocabulary
from privacy.readers import limits
from privacy.values import Field, Unreadable

_LOG_RECORDS = vocabulary("""
    system user assistant tool meta result stream_event session_meta response_item event_msg turn_context
    thread.started turn.started item.started item.completed turn.completed usage.record
""")
LOG_BOOKKEEPING = vocabulary("""
    id uuid parentUuid leafUuid sessionId session_id thread_id turn_id trajectory_id requestId request_id
    promptId prompt_id call_id tool_call_id tool_use_id parent_tool_use_id source_call_id
    sourceToolAssistantUUID model model_name version cli_version schema_version timestamp signature
    encrypted_content usage modelUsage metrics final_metrics total_cost_usd rate_limits tools
    toolCallId stepUuid turnId tool_definitions base_instructions slash_commands agent name role
""")
_LOG_PAYLOADS = vocabulary("arguments input args toolUseResult response")
_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|//(.*)|/\*((?s:.*?))\*/""")
_TEMPLATE_TAG = re.compile(r"\{\{[^{}]{0,2000}\}\}|\{%[^{}]{0,2000}%\}|<%[^<>]{0,2000}%>")
_TEMPLATE_LINE = re.compile(rf"(?m)^(?:[ \t]*+(?:{_TEMPLATE_TAG.pattern}|\{{#.*#\}}))++[ \t]*+\r?$")


class Malformed(Exception):
    """The syntax is faulty. `fields` is what could be made of the file; with None it is plain text."""

    def __init__(self, note: str, fields: tuple[Field, ...] | None = None) -> None:
        super().__init__(note + ", so it was read " + ("as plain text" if fields is None else "line by line"))
        self.fields = fields


def _delimiter(text: str) -> str:
    """The delimiter that gives the most rows of one width."""
    if declared := re.match(r"sep=(.)\r?\n", text):
        return declared[1]

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(",;\t|", key=evenness)


def table(text: str) -> Iterable[Field]:
    csv.field_size_limit(limits.FILE_BYTES)
    delimiter = _delimiter(text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return list(tables.fields(_closed(rows, delimiter)))
    except csv.Error as error:
        lines = (line.replace('"', "") if line.count('"') % 2 else line for line in text.splitlines())
        apart = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines)
        raise Malformed(str(error), tuple(tables.fields(apart))) from None


def _closed(rows: Any, delimiter: str) -> Iterator[list[str]]:
    """A stray quote makes one cell of all the rows after it, which would then lose their header."""
    line, width = 0, 0
    for row in rows:
        for cell in row if rows.line_num > line + 1 and width > 1 else ():
            swallowed = cell.splitlines()[1:]
            if (
                len(row) != width
                and swallowed
                and all(part.count(delimiter) >= width - 1 for part in swallowed if part)
            ):
                raise csv.Error(f"the quote opened at line {line + 1} is not closed")
        line, width = rows.line_num, max(width, len(row))
        yield row


class _Pairs(list[tuple[Any, Any]]):
    """An object as written, since a dict would drop all but the last value of a repeated key."""


_HEADER_KEYS = vocabulary("columns headers header fields")
_ROW_KEYS = vocabulary("data rows values records")


def _with_header(node: _Pairs) -> _Pairs:
    """A table that is kept as `columns` beside `rows` gets its header back as its first row."""
    header = next((value for key, value in node if str(key) in _HEADER_KEYS), None)
    if type(header) is not list or not all(isinstance(cell, str) for cell in header):
        return node
    return _Pairs(
        (key, [header, *rows] if str(key) in _ROW_KEYS and type(rows) is list and _is_table(rows) else rows)
        for key, rows in node
    )


def _is_table(rows: list[Any]) -> bool:
    return all(type(row) is list and not any(isinstance(cell, list) for cell in row) for row in rows)


class _Walk:
    """Gathers the scalars of nested records under their keys."""

    def __init__(self) -> None:
        self._columns: dict[str, dict[str, None]] = {}
        self._tables: list[Field] = []

    def add(self, node: Any, label: str = "", depth: int = 0, log: bool = False) -> None:
        if isinstance(node, str):
            if (inner := _embedded(node)) is not None:
                self.add(inner, label, depth + 1)
            elif node := node.strip():
                self._columns.setdefault(label, {})[node] = None
        elif depth > limits.NESTING:
            raise Unreadable(f"nested deeper than {limits.NESTING} levels")
        elif isinstance(node, _Pairs):
            keys = [str(key) for key, _ in node]
            node = node if _HEADER_KEYS.isdisjoint(keys) else _with_header(node)
            parts = fullnames.parts_in(keys)
            halves = [(part, value) for part, (_, value) in zip(parts, node, strict=True) if part]
            for name in fullnames.joined(half for half in halves if isinstance(half[1], str)):
                self.add(name, "person", depth + 1)
            for part, (key, value) in zip(parts, node, strict=True):
                if part and isinstance(value, str):
                    self.add(value, "note", depth + 1)
                elif not log:
                    # Records are often keyed by a name or an identifier.
                    self.add(key, "", depth + 1)
                    self.add(value, labels.qualified(label[-30:], str(key)), depth + 1)
                elif key not in LOG_BOOKKEEPING:
                    self.add(value, "", depth + 1, log=key not in _LOG_PAYLOADS)
        elif isinstance(node, list):
            if node[1:] and _is_table(node):
                self._tables += tables.fields(
                    [cell if isinstance(cell, str) else "" for cell in row] for row in node
                )
            else:
                for item in node:
                    self.add(item, label, depth + 1, log)

    def fields(self) -> Iterable[Field]:
        return [*(Field(label, tuple(values)) for label, values in self._columns.items()), *self._tables]


def is_log(record: Any) -> bool:
    """Whether this is ATIF or a line of an agent CLI's log, whose own ids are nobody's secret."""
    if not isinstance(record, _Pairs | dict):
        return False
    keys = record if isinstance(record, dict) else {key: one for key, one in record if isinstance(key, str)}
    if {"agent", "steps"} <= keys.keys():
        return True
    kind = str(keys.get("type") or keys.get("role"))
    marks = {
        "message",
        "content",
        "payload",
        "item",
        "tool_calls",
        "session_id",
        "sessionId",
        "thread_id",
        "usage",
        "event",
    }
    return (kind in _LOG_RECORDS or kind.startswith("context.")) and not marks.isdisjoint(keys)


def _parse(text: str) -> Any:
    # Numbers stay as the source spells them.
    return json.loads(text, object_pairs_hook=_Pairs, parse_float=str, parse_int=str, strict=False)


def _embedded(text: str) -> Any:
    """The record in a string, as a tool's arguments and results often are. None if it is only text."""
    if text.startswith(('{"', '[{"', "{\n", "[\n")):
        with suppress(json.JSONDecodeError):
            return _parse(text)
    return None


def json_lines(text: str) -> Iterable[Field]:
    """Lines that are not JSON, such as a CLI's warnings or a last line cut short, are read as text."""
    walk, loose = _Walk(), []
    # A session file holds many more kinds of record than those that mark it as one.
    log = looks_like_log(text)
    for line in text.split("\n"):
        try:
            record = _parse(line)
        except json.JSONDecodeError:
            loose.append(line)
        else:
            walk.add(record, log=log or is_log(record))
    walk.add("\n".join(loose))
    return walk.fields()


def _spelled(number: str, base: int = 10) -> str:
    return number


def _relaxed(text: str) -> Any:
    """JSON with comments, trailing commas or bare keys. Raises `ValueError`."""
    import json5

    if len(text) > limits.RELAXED_JSON:
        raise ValueError
    root = json5.loads(text, object_pairs_hook=_Pairs, parse_float=str, parse_int=_spelled, strict=False)
    return _Pairs([("", root), ("", "\n".join(filter(None, map("".join, _COMMENT.findall(text)))))])


def json_document(text: str) -> Iterable[Field]:
    try:
        root = _parse(text) if text.strip() else None
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not text.startswith(("//", "/*"), error.pos):
            return json_lines(text)
        try:
            root = _relaxed(text)
        except (ValueError, RecursionError):
            raise Malformed(f"not valid JSON at line {error.lineno}") from None
    walk = _Walk()
    logged = type(root) is list and any(map(is_log, root[:3]))
    walk.add(root, log=logged or is_log(root))
    return walk.fields()


def looks_like_log(text: str) -> bool:
    """The CLIs' logs are JSON Lines in files named .txt."""
    for line in text[:1_000_000].split("\n")[:20]:
        with suppress(json.JSONDecodeError):
            if line.startswith("{") and is_log(_parse(line)):
                return True
    return False


def _plain(node: yaml.Node, seen: set[int]) -> Any:
    """Each aliased collection is visited once, so a small file cannot expand without bound."""
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if id(node) in seen:
        return None
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        return _Pairs((_plain(key, seen), _plain(value, seen)) for key, value in node.value)
    return [_plain(item, seen) for item in node.value]


def _composed(text: str) -> list[Any]:
    return [_plain(root, set()) for root in yaml.compose_all(text, Loader=yaml.BaseLoader)]


def yaml_documents(text: str) -> Iterable[Field]:
    """The tags of a Helm or Jinja template are taken out, and read as text with the comments."""
    aside = re.findall(r"(?:^|\s)#(.*)", text)
    try:
        roots = _composed(text)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        try:
            roots = _composed(_TEMPLATE_TAG.sub("", _TEMPLATE_LINE.sub("", text)))
        except (yaml.YAMLError, ValueError, OverflowError):
            mark = getattr(error, "problem_mark", None)
            raise Malformed("not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
        # With its line, since a tag may hold a default for the key before it.
        aside += [
            line for line in text.splitlines() if re.search("[\"']", line) and _TEMPLATE_TAG.search(line)
        ]
    walk = _Walk()
    for root in (*roots, "\n".join(aside)):
        walk.add(root)
    return walk.fields()
