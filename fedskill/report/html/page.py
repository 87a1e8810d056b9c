"""The page, from a template that escapes whatever it is given."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from fedskill.report import verdict
from fedskill.report.analysis import Analysis, side_by_side
from fedskill.report.canvas import THEME, Picture
from fedskill.report.html.drill import payloads
from fedskill.report.pools import Arm, grouped
from fedskill.report.provenance import provenance
from fedskill.report.table import arm_of
from fedskill.report.warnings import warnings

OPEN = ("overview", "attained", "comparison", "knowledge", "leakage_in_brief", "health", "notes")


def render(analyses: Sequence[Analysis], pictures: Sequence[Mapping[str, Picture]]) -> str:
    template, style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.css", "page.js")
    )
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["inline"] = _inline
    return environment.from_string(template).render(
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        simulated=any(analysis.pool.simulated for analysis in analyses),
        side_by_side=side_by_side(analyses),
        pools=[_pool(analysis, own) for analysis, own in zip(analyses, pictures, strict=True)],
        opened=OPEN,
    )


def _pool(analysis: Analysis, pictures: Mapping[str, Picture]) -> dict[str, Any]:
    pool = analysis.pool
    places = grouped(
        range(len(pool.cells)), lambda n: (pool.cells[n].cell.family, Arm.of(pool.cells[n].cell))
    )
    squares = {}
    for row in analysis.tables["families"].rows:
        own = places[row["family"], arm_of(row)]
        leaks = sum(len(audit.leaks) for n in own if (audit := pool.cells[n].audit))
        squares[row["family"], arm_of(row)] = row | {"cells": own, "leaks": leaks}
    return {
        "analysis": analysis,
        "answers": verdict.answers(analysis),
        "warnings": warnings(analysis),
        "provenance": provenance(pool),
        "pictures": pictures,
        "squares": squares,
        "payloads": payloads(pool),
    }


def _inline(svg: str) -> Markup:
    """matplotlib has escaped the text. Its ids for groups would repeat from figure to figure."""
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
    for name, colour in THEME.items():
        svg = svg.replace(f": {colour}", f": var(--{name})")
    return Markup(svg)
