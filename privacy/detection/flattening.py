"""Takes off what a tool wraps around a table, so that each row is one plain line."""

import html
import re
from collections.abc import Callable

from privacy.detection.cells import uncoloured

_NUMBERED = re.compile(r" *(\d{1,7})[\t→]")
_ESCAPE = re.compile(r"\b[A-Z]:\\[^\s\"]*|(?:\\u[0-9a-fA-F]{4})+|\\[nrt\"\\]")
_QUOTED = re.compile(r"""(?<![^\s:=(\[,])(["'])((?:(?!\1)[^\\\n]|\\.)*+)\1?""")
_HTML_TABLE = re.compile(r"(?is)(?:<tr\b(?:(?!</?tr\b).)*+</tr>\s*(?:</?t(?:head|body)>\s*)*)+")
_HTML_CELL = re.compile(r"(?is)<t[dh]\b[^<>]*>((?:(?!</?t[dh]\b).)*+)")
_INSERT = re.compile(r"(?i)insert into [^\s(]+ ?\(([^()]{1,2000})\)\s*values\s*")
_SQL_ROW = re.compile(r"\(((?:'[^']*+'|[^()'])*+)\)[\s,]*")
_SQL_CELL = re.compile(r"'((?:[^']|'')*+)'|([^,\s]+)")
_CARD_LINE = re.compile(r"(?m)^(?:item\d+\.)?(N|ADR|TEL|ORG)(?:;[^:\n]*)?:([^\r\n]*)")
_CARD_LABELS = {"N": "person", "ADR": "address"}
_WRAPPED = re.compile(
    r"(?:Decimal|Timestamp|np\.(?:float64|int64|str_))\(('[^'\n]{1,200}'|-?[\d.]+)\)"
    r"|datetime\.date(?:time)?\((\d{4}), (\d\d?), (\d\d?)(?:, 0, 0)?\)"
)
_WRAPPERS = ("Decimal(", "Timestamp(", "np.", "datetime.date")
_BOX = str.maketrans("│┃║", "|||")


def _unescape(match: re.Match[str]) -> str:
    """JSON's escapes are undone, but `C:\\new` is a path."""
    found = match[0]
    if found[1] == "u":
        return bytes.fromhex(found.replace("\\u", "")).decode("utf-16-be", "replace")
    return {"n": "\n", "r": "", "t": "\t", '"': '"', "\\": "\\"}.get(found[1], found)


def _unquoted(text: str, is_header: Callable[[str], object]) -> str:
    """A table inside a string literal is given lines of its own."""

    def freed(literal: re.Match[str]) -> str:
        first, newline, _ = literal[2].partition("\\n")
        return f"\n{literal[2]}\n" if newline and is_header(_ESCAPE.sub(_unescape, first)) else literal[0]

    return uncoloured(_ESCAPE.sub(_unescape, _QUOTED.sub(freed, text) if "\\n" in text else text))


def _as_lines(rows: list[list[str]]) -> str:
    return "".join("\n" + "\t".join(" ".join(cell.split()) for cell in row) for row in rows) + "\n\n\n"


def _html_table(table: re.Match[str]) -> str:
    rows = map(_HTML_CELL.findall, re.split(r"(?i)</tr>", table[0])[:-1])
    return _as_lines([[html.unescape(re.sub(r"<[^<>]*>", " ", cell)) for cell in row] for row in rows])


def _without_inserts(text: str) -> str:
    parts, position = [], 0
    while insert := _INSERT.search(text, position):
        parts.append(text[position : insert.start()])
        rows, position = [[name.strip(' \n`"[]') for name in insert[1].split(",")]], insert.end()
        while row := _SQL_ROW.match(text, position):
            rows.append([quoted.replace("''", "'") or bare for quoted, bare in _SQL_CELL.findall(row[1])])
            position = row.end()
        parts.append(_as_lines(rows))
    return "".join(parts) + text[position:]


def _card_line(line: re.Match[str]) -> str:
    return f"{_CARD_LABELS.get(line[1], line[1])}: {', '.join(filter(None, line[2].split(';')))}"


def _unwrapped(found: re.Match[str]) -> str:
    """A cell as Python prints it, such as `np.int64(7)`, as a plain literal."""
    return found[1] or f"'{found[2]}-{found[3]:0>2}-{found[4]:0>2}'"


def _unnumbered(lines: list[str]) -> list[str]:
    """Without a file viewer's line numbers. A column that counts the rows has a header above it."""
    numbering = False
    plain = []
    for above, line in zip(["", *lines], lines, strict=False):
        if not (number := _NUMBERED.match(line)):
            numbering = False
        elif not numbering and not _NUMBERED.match(above):
            numbering = "\t" not in above or line[0] == " "
        plain.append(line[number.end() :] if number and numbering else line)
    return plain


def lines_of(text: str, is_header: Callable[[str], object]) -> list[str]:
    text = _unquoted(text, is_header) if "\\" in text else text
    text = _HTML_TABLE.sub(_html_table, text) if "</t" in text or "</T" in text else text
    text = _without_inserts(text) if "INSERT" in text or "insert into" in text else text
    text = _CARD_LINE.sub(_card_line, text) if "BEGIN:VCARD" in text else text
    text = _WRAPPED.sub(_unwrapped, text) if "(" in text and any(w in text for w in _WRAPPERS) else text
    text = text if text.isascii() else text.translate(_BOX)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return _unnumbered(lines) if "\t" in text or "→" in text else lines
