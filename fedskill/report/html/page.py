"""The page, from a template that escapes whatever it is given."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from fedskill.report import verdict
from fedskill.report.analysis import Analysis, side_by_side
from fedskill.report.canvas import THEME, Picture
from fedskill.report.frozen import tables as frozen
from fedskill.report.glossary import Glossary
from fedskill.report.html import drill, links
from fedskill.report.pools import Arm, grouped
from fedskill.report.provenance import provenance
from fedskill.report.subject import main_arm
from fedskill.report.table import Table, arm_of
from fedskill.report.warnings import warnings

SCRIPTS = ("dom.js", "take.js", "round.js", "cell.js", "incidents.js", "address.js")
OPEN = ("overview", "attained", "harm", "defence", "payloads", "secrets", "leakage_in_brief", "notes")
"""The other tables are folded away."""
PRINTED_WIDTH = 125
"""Characters across a sheet of A4 or Letter."""


def render(
    analyses: Sequence[Analysis], pictures: Sequence[Mapping[str, Picture]], written: Mapping[str, bytes]
) -> str:
    """`written` are the report's other files. The page may travel alone, so it holds those that it offers."""
    script = '"use strict";\n' + "\n".join(map(_source, SCRIPTS))
    shown = {table.name for analysis in analyses for table in analysis.tables.values() if table.shown}
    offered = {
        name: base64.b64encode(data).decode() if name.endswith(".pdf") else data.decode()
        for name, data in written.items()
        if name.endswith((".pdf", ".tex"))
        or (name.removeprefix("tables/").removesuffix(".csv") in shown and "/" in name)
    }
    return _template().render(
        style=Markup(_source("page.css") + _themed_figures()),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        simulated=any(analysis.pool.simulated for analysis in analyses),
        side_by_side=side_by_side(analyses),
        pools=[_pool(analysis, own) for analysis, own in zip(analyses, pictures, strict=True)],
        files=drill.as_script(offered),
    )


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(inline=_inline, blocks=_blocks)
    return environment.from_string(_source("page.html"))


def _pool(analysis: Analysis, pictures: Mapping[str, Picture]) -> dict[str, Any]:
    pool = analysis.pool
    main = None if pool.frozen else main_arm(analysis)
    records = grouped(pool.cells, lambda record: (record.cell.family, Arm.of(record.cell)))
    squares = {}
    for row in () if pool.frozen else analysis.tables["families"].rows:
        own = records[row["family"], arm_of(row)]
        leaks = sum(len(r.audit.leaks) + len(r.audit.incidents) for r in own if r.audit)
        squares[row["family"], arm_of(row)] = row | {"cell": own[0].cell.id, "is_leaky": leaks > 0}
    counts = {"secrets": "secret", "patch": "patch", "library": "library"}
    opened = {*OPEN, *frozen.MAIN, *(["leakage_contrasts"] if pool.compare else [])}
    opened |= set() if pool.frozen or analysis.tables["attained"].shown else {"comparison"}
    opened |= {"problems"} if len(analysis.tables["problems"].shown) <= 20 else set()
    return {
        "analysis": analysis,
        "answers": verdict.answers(analysis),
        "answer_links": {key: links.incidents(analysis, main, what) for key, what in counts.items() if main},
        "warnings": warnings(analysis),
        "glossary": Glossary(pool),
        "provenance": provenance(pool),
        "pictures": {name: picture for name, picture in pictures.items() if name != "families"},
        "sections": {
            title: grouped(shown, lambda table: table.name in opened)
            for title, tables in analysis.sections.items()
            if (shown := [table for table in tables if table.shown])
        },
        "link": None if pool.frozen else partial(links.of_count, analysis),
        "squares": squares,
        "arm_of": Arm.of,
        "payloads": () if pool.frozen else zip(pool.cells, drill.payloads(pool), strict=True),
    }


def _blocks(table: Table) -> list[list[str]]:
    """Columns that would not fit on paper go on in another block, under the same labels."""
    names = list(table.shown[0])
    widths = {
        name: 2
        + min(max(map(len, " ".join([name, *(line[name] for line in table.shown)]).split() or [""])), 32)
        for name in names
    }
    labels, blocks = names[: table.labels], [names[: table.labels + 1]]
    for name in names[table.labels + 1 :]:
        if sum(widths[column] for column in (*blocks[-1], name)) > PRINTED_WIDTH:
            blocks.append([*labels])
        blocks[-1].append(name)
    return blocks


def _inline(svg: str) -> Markup:
    """matplotlib has escaped the text. Its ids for groups would repeat from figure to figure."""
    return Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))


def _themed_figures() -> str:
    """The figures keep their own colours, and so look the same when they are copied out of the page."""
    return "".join(
        f'figure [style*="{part}: {colour}"] {{ {part}: var(--{name}) !important; }}\n'
        for name, colour in THEME.items()
        for part in ("fill", "stroke")
    )
