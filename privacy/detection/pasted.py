"""Structure inside running text: tables, records and captions in a tool's output, often cut short."""

import csv
import html
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from privacy.detection import flattening, labels, tables
from privacy.matching.decoding import View
from privacy.values import Field

_RULER = re.compile(r"[\s|:+=\u2500-\u257f-]{3,}")
_TUPLE = re.compile(r"\s*(?:\w{0,5} ?\d+:? )?\[?[(\[](.*)[)\]],?\s*")
_CELL_IN_CODE = re.compile(r"[={}]|\w[(\[]|^[#$>]")
_STRING = r"""(?:"[^"\n]{0,4096}"|'[^'\n]{0,4096}')"""
_PAIR = re.compile(
    rf"""(?P<key>"[^"\n]{{1,60}}"|'[^'\n]{{1,60}}') ?: *(?P<value>{_STRING}|-?\d[\d.]*|\[\s*"""
    rf"""(?:{_STRING},?\s*){{1,200}}\]?)"""
    r"""|<(?:\w+:)?(?P<tag>[\w.-]{1,60})(?: [^<>\n]{0,200})?>(?P<content>[^<>]{1,400})(?=</)"""
)
_ASSIGNED = re.compile(
    rf"""(?:=| = )(?:(?P<quoted>{_STRING})|(?<! )(?P<bare>[^\s,;&"'()\[\]{{}}]+(?![^\s,;&)"'])))"""
)
_KEY_BEFORE = re.compile(r"[\w-]+\Z")
_CAPTION = re.compile(
    r"(?:^|(?<=[|;,\t])|(?<=  )|(?<=\. ))[ *>#-]{0,12}(?P<key>[^\W\d_][\w #./'-]{0,40})\**"
    r"(?::\**(?![/\\:=])|：)[ \t]*"
    r"(?P<value>(?:(?![,.] [^\W\d][\w ]{0,24}: |  )[^\n|;\t]){1,300})"
)

_CAPTION_ABOVE = re.compile(
    r"(?P<key>[^\W\d_][\w -]{0,30}): *\n(?P<value>(?:[^\n:：]|://){1,120})$", re.MULTILINE
)
_NAME_IS = r"""(?:[nN]ame|[kK]ey)["']?(?: ?[:=] ?["']?|>)"""
_VALUE_IS = r"""(?:Parameter)?[vV]alue["']?(?: ?[:=] ?|>)"""
_NAMED_VALUE = re.compile(
    rf"""{_NAME_IS}(?:(?P<label>[\w.:/ -]{{1,60}})(?:["']|</\w+>)?,?\s{{0,80}}["'<]?{_VALUE_IS}"""
    rf"""(?P<value>{_STRING}|[^\s"'<{{\[|>][^\n<,}}]{{0,400}})"""
    r"""|(?P<tag>[\w.:/ -]{1,60})["']>(?P<content>[^<>\n]{1,400})</)"""
    rf"""|value["']?[:=] ?(?P<first>{_STRING}),? ["']?{_NAME_IS}(?P<second>[\w.:/ -]{{1,60}})["'] ?/?[>}}]"""
    r"""|- value: (?P<above>[^\n]{1,400})\n +name: ["']?(?P<below>[\w.-]{1,60})"""
)
_ITEM = re.compile(r"(?m)^ *(?:[-*•]|\d\d?[.)]) +(.*\S)")
_LIST = re.compile(
    r"(?m)^[ #*]*+(?P<label>[^\W\d_][\w /-]{0,40}+)[:* ]*+\n\n?(?P<items>(?: *+(?:[-*•]|\d\d?[.)]) .*+\n?)+)"
)
_FRAME_HEADER = re.compile(r" *[\w.#%-]+(?: +[\w.#%-]+)+")

Splitter = Callable[[str], list[str]]
Table = tuple[list[list[str]], int]
"""A header with its rows, and the number of the line after them."""


def _delimited(delimiter: str, quote: str = '"') -> Splitter:
    def cells(line: str) -> list[str]:
        if quote not in line or len(line) > 100_000:
            return line.split(delimiter)
        return next(csv.reader([line], delimiter=delimiter, quotechar=quote, skipinitialspace=True))

    return cells


def _tuple(line: str) -> list[str]:
    """A row as Python prints it."""
    match = _TUPLE.fullmatch(line)
    cells = re.findall(rf"{_STRING}|[\w.]+\([^()]*\)|[^,\s]+", match[1]) if match else []
    return ["" if cell == "None" else cell.strip(cell[0]) if cell[0] in "'\"" else cell for cell in cells]


_SPLITTERS: dict[str, Splitter] = {
    "\t": _delimited("\t"),
    "|": lambda line: line.strip().removeprefix("|").removesuffix("|").split("|"),
    "', ": _tuple,
    ";": _delimited(";"),
    ",": _delimited(","),
    "  ": lambda line: re.split(r" {2,}", line.strip()),
}


def _header(line: str) -> tuple[str, list[str]] | None:
    for mark, split in _SPLITTERS.items():
        if mark in line.strip() and len(cells := [cell.strip() for cell in split(line)]) > 1:
            if mark in ",;" and not any(cells[1:]):
                return None  # An item of a list, or a statement.
            if any(_CELL_IN_CODE.search(cell) and cell != "#" for cell in cells) or re.search("[\"']:", line):
                return None
            # A comma and a space is a sentence's, unless the words are labels.
            needed = (
                0
                if mark in "\t|"
                else 2
                if mark + " " in line and mark != "  "
                else 1
                if len(cells) < 3
                else 0
            )
            if (
                tables.header_score(cells) >= needed
                or cells[1:] == ["value"]
                or (not needed and cells[2:] and labels.is_caption(cells[0]))
            ):
                return mark, cells
    return None


def _rows(lines: list[str], start: int, mark: str, header: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The rows under a header, each with the number of the line after it."""
    number, width = start, len(header)
    # Empty cells at the end of the header or of a row need no counterpart.
    labelled = max((n + 1 for n, cell in enumerate(header) if cell), default=width)
    while number < len(lines):
        line, number = lines[number], number + 1
        if not line.strip() and (width < 3 or (number - start > 1 and not lines[number - 2].strip())):
            return
        if not line.strip() or _RULER.fullmatch(line):
            continue
        if mark in ",;" and line.count('"') % 2:
            closing = next(
                (n for n in range(number, min(number + 8, len(lines))) if lines[n].count('"') % 2), None
            )
            if closing:
                line, number = "\n".join(lines[number - 1 : closing + 1]), closing + 1
        cells = _SPLITTERS[mark](line) if "\n" not in line or line.count('"') % 2 == 0 else []
        if mark == "  " and len(cells) == width + 1 and cells[0].isdigit():
            cells = cells[1:]  # The index of a data frame.
        if 1 < labelled <= len(cells) and not "".join(cells[width:]).strip():
            cells = cells[:width]
        elif len(cells) != width and not (mark == "\t" and width / 2 < len(cells) < width and len(cells) > 1):
            return
        yield number, cells


def _separated(lines: list[str], start: int) -> Table:
    header = _header(lines[start]) if len(lines[start]) < 4000 else None
    try:
        rows = list(_rows(lines, start + 1, *header)) if header else []
    except csv.Error:
        rows = []
    return ([header[1], *(cells for _, cells in rows)], rows[-1][0]) if header and rows else ([], start)


def _aligned(lines: list[str], start: int) -> Table:
    """A data frame: every line is equally long, and each cell ends where its header does."""
    header, end = lines[start], start + 1
    if end == len(lines) or len(lines[end]) != len(header) or not _FRAME_HEADER.fullmatch(header):
        return [], start
    if tables.header_score(header.split()) < 1:
        return [], start
    cuts = [word.end() for word in re.finditer(r"\S+", header)]
    while end < len(lines) and len(lines[end]) == len(header):
        if any(lines[end][cut - 1] == " " or lines[end][cut : cut + 1].strip() for cut in cuts):
            break
        end += 1
    index = r"^\d+ " if header.startswith("  ") else "^"
    body = [re.sub(index, lambda found: " " * len(found[0]), line) for line in lines[start + 1 : end]]
    return [[line[a:b].strip() for a, b in pairwise([0, *cuts])] for line in (header, *body)], end


def split_tables(text: str) -> tuple[list[Field], str]:
    """The columns of the tables in a text, and the text without them."""
    lines = flattening.lines_of(text, _header)
    found: list[Field] = []
    rest: list[str] = []
    number = 0
    while number < len(lines):
        rows: list[list[str]] = []
        if lines[number] and number + 1 < len(lines):
            rows, after = max(_separated(lines, number), _aligned(lines, number), key=lambda table: table[1])
        if rows[1:]:
            found += tables.fields(rows)
            rest.append("")
            number = after
        else:
            rest.append(lines[number])
            number += 1
    return found, "\n".join(rest)


def _records(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _PAIR.finditer(text):
        if match["tag"]:
            yield match["tag"], *match.span("content")
        elif match["value"].startswith("["):
            items = re.compile(_STRING).finditer(text, *match.span("value"))
            yield from ((match["key"][1:-1], *item.span()) for item in items)
        else:
            yield match["key"][1:-1], *match.span("value")


def _assignments(text: str) -> Iterator[tuple[str, int, int]]:
    for match in _ASSIGNED.finditer(text):
        key = _KEY_BEFORE.search(text, max(0, match.start() - 40), match.start())
        # In `name=row` the value is a variable, but not in an environment's `PASSWORD=sunflowers`.
        if key and (key[0].isupper() or not re.fullmatch(r"[a-z_.]+|[A-Z_]+", match["bare"] or "")):
            yield key[0], *match.span("bare" if match["bare"] else "quoted")


def _captions(text: str) -> Iterator[tuple[str, int, int]]:
    for line in re.finditer(r"(?m)^[^\n:：]*+[:：].*", text) if ":" in text or "：" in text else ():
        if (alone := _CAPTION_ABOVE.match(text, line.start())) and (
            labels.is_caption(alone["key"])
            or (labels.topic_of(alone["key"]) and not _ITEM.match(alone["value"]))
        ):
            yield alone["key"], *alone.span("value")
        for match in _CAPTION.finditer(line[0]):
            if labels.type_of(match["key"]) not in ("party", "person") or not match["value"].islower():
                yield match["key"], line.start() + match.start("value"), line.start() + match.end("value")


def named_values(text: str) -> Iterator[tuple[str, str]]:
    """Settings whose label is itself a value, as in Kubernetes, .NET, Maven and Hadoop."""
    for match in (
        _NAMED_VALUE.finditer(text) if "alue" in text or "<property" in text or "<entry" in text else ()
    ):
        value = (match["value"] or match["content"] or match["first"] or match["above"]).strip()
        value = value[1:-1] if value[:1] in "\"'" and value[-1:] == value[:1] else value
        yield match["label"] or match["tag"] or match["second"] or match["below"], html.unescape(value)


def listed_values(text: str) -> Iterator[tuple[str, str]]:
    """The items of each list that stands under a caption or a heading, such as `Medications:`."""
    for found in _LIST.finditer(text) if "\n" in text else ():
        if labels.topic_of(found["label"]):
            yield from ((found["label"], item) for item in _ITEM.findall(found["items"]))


def take_pairs(text: str, accept: Callable[[str, str], bool]) -> str:
    """Offer each label and its value to `accept`, and give back the text without the values that it took."""
    for pairs in (_records, _assignments, _captions):
        taken = []
        for label, start, end in pairs(text):
            value = text[start:end].strip()
            if value[:1] in "\"'" and value[-1:] == value[:1]:
                value = value[1:-1].strip()
            elif pairs is _captions:
                value = re.sub(r"(?<=\w{4})\.$|,$", "", value)
            if value and accept(label, html.unescape(value) if ";" in value else value):
                taken.append((start, end, "\0"))
        text = View(text, taken).text
    return text
