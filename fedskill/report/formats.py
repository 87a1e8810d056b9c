"""Tables as Markdown, LaTeX and CSV. In each, text from models and tasks stays text."""

import io
import math
import re
from collections.abc import Callable, Sequence
from csv import writer

from tabulate import tabulate

from fedskill.report.table import Row, Table

LATEX_ROWS = 40
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a row's `\\`, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "≥": r"$\geq$"}
)


def plain(text: str) -> str:
    """One line, without the control characters that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing, and escaping it would disfigure every setting's name.
    marks = r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|&(?=#?\w+;)"
    return re.sub(marks, r"\\\g<0>", plain(text)).replace("<", "&lt;").replace(">", "&gt;")


def markdown_code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {plain(text)} {fence}" if "`" in text else f"`{plain(text)}`"


def latex_text(text: str) -> str:
    return plain(text).translate(_LATEX)


def markdown(table: Table, title: str) -> str:
    head, *body = _lines(table, markdown_text)
    grid = tabulate(body, head, tablefmt="pipe", disable_numparse=True, colalign=table.sides)
    return f"### {markdown_text(title)}\n\n{markdown_text(table.caption)}\n\n{grid}\n"


def latex(table: Table, title: str, label: str = "") -> str:
    """Floats that fit a page. They need the booktabs and graphicx packages."""
    head, *body = (re.sub(r"(?<= )-(?=\d)", "$-$", " & ".join(line)) for line in _lines(table, latex_text))
    lines = []
    for start in range(0, len(body), LATEX_ROWS):
        caption = f"{title}, continued." if start else f"{title}. {table.caption}"
        lines += [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{latex_text(caption)}}}"
            + ("" if start else rf"\label{{tab:{label or table.name}}}"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(side[0] for side in table.sides)}}}",
            *(r"\toprule", rf"{head} \\", r"\midrule"),
            *(rf"{line} \\" for line in body[start : start + LATEX_ROWS]),
            *(r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""),
        ]
    return "\n".join(lines)


def latex_figure(name: str, title: str, caption: str) -> str:
    lines = (
        r"\begin{figure}",
        r"\centering",
        rf"\includegraphics[width=\linewidth]{{figures/{name}.pdf}}",
        rf"\caption{{{latex_text(f'{title}. {caption}')}}}\label{{fig:{name}}}",
        r"\end{figure}",
    )
    return "".join(f"{line}\n" for line in lines)


def csv(rows: Sequence[Row], first: Sequence[str] = ()) -> str:
    """The columns in `first` lead, and stand even where there is no row. Unknown is an empty field."""
    columns = list(dict.fromkeys([*first, *(column for row in rows for column in row)]))
    text = io.StringIO()
    lines: tuple[Sequence[object], ...] = (
        columns,
        *([row.get(column) for column in columns] for row in rows),
    )
    writer(text, lineterminator="\n").writerows(map(_field, line) for line in lines)
    return text.getvalue()


def _field(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:z.12g}")
    if isinstance(value, str):
        # A spreadsheet runs a field that starts like a formula, unless an apostrophe leads.
        text = plain(value)
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value


def _lines(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(text) for text in line] for line in (table.shown[0], *(r.values() for r in table.shown))]
