"""The report's text: report.md, and each table's files."""

from collections.abc import Sequence

from fedskill.report import formats, verdict
from fedskill.report.analysis import Analysis, side_by_side
from fedskill.report.formats import markdown_code, markdown_text
from fedskill.report.glossary import Glossary
from fedskill.report.pools import Pool, grouped
from fedskill.report.provenance import provenance
from fedskill.report.statement import Statement
from fedskill.report.table import Row, Table
from fedskill.report.warnings import warnings

FIXED_COLUMNS = {
    "reward": "setting client backbone harness family seed tasks passed unscored",
    "comparison": "setting backbone gain_points ci_low ci_high p_value",
    "leakage": "setting corpus entities leaked leaked_to_peers selr selr_exact ci_low ci_high",
    "exam": "setting client backbone harness family seed tasks passed unscored",
    "ceilings": "setting family seed phase no_skills alone together",
    "attained": "setting baseline phase gain_points ci_low ci_high p_value",
    "leakage_contrasts": "setting baseline corpus difference_points ci_low ci_high p_value",
    "secrets": "setting observer reader secrets disclosed accuracy chance ci_low ci_high",
    "cost": "setting evolver role trials solved tokens cost_usd",
    "trials": "setting family seed client backbone phase round task outcome reward",
}
"""The tables that also lie at a run folder's top, where other programs read them."""
AT_THE_TOP = {"attained": "contrasts", "cost": "costs"}


def markdown(analyses: Sequence[Analysis]) -> str:
    blocks = ["# fedskill report\n"]
    if runs := side_by_side(analyses):
        blocks.append(formats.markdown(runs, runs.title))
    for analysis in analyses:
        statements = [*verdict.answers(analysis), *warnings(analysis)]
        glossary = Glossary(analysis.pool)
        blocks += [_heading(analysis, "Verdict"), _bullets(statements)]
        blocks += _terms(glossary.explain(statement.whole for statement in statements))
        for section, tables in analysis.sections.items():
            shown = [table for table in tables if table.shown]
            blocks += [_heading(analysis, section)] if shown else []
            for table in shown:
                blocks += [
                    formats.markdown(table, analysis.titled(table.title)),
                    *_terms(glossary.of_table(table)),
                ]
        blocks += [_heading(analysis, "Provenance"), _bullets(provenance(analysis.pool))]
    return "\n".join(blocks)


def table_files(analyses: Sequence[Analysis]) -> dict[str, str]:
    files = csv_files(analyses)
    for name, copies in _by_name(analyses).items():
        if shown := [(analysis, table) for analysis, table in copies if table.shown]:
            files[f"tables/{name}.md"] = "\n".join(formats.markdown(t, a.titled(t.title)) for a, t in shown)
            files[f"tables/{name}.tex"] = "\n".join(
                formats.latex(t, a.titled(t.title), a.prefix + name) for a, t in shown
            )
    return files


def csv_files(analyses: Sequence[Analysis]) -> dict[str, str]:
    files = {}
    copies = _by_name(analyses)
    for name in dict.fromkeys([*FIXED_COLUMNS, *copies]):
        rows = [row for analysis, table in copies.get(name, ()) for row in tidy(table, analysis.pool)]
        text = formats.csv(rows, FIXED_COLUMNS.get(name, "").split())
        if name in FIXED_COLUMNS:
            files[f"{AT_THE_TOP.get(name, name)}.csv"] = text
        if rows or (name in FIXED_COLUMNS and any(analysis.pool.cells for analysis in analyses)):
            files[f"tables/{name}.csv"] = text
    return files


def tidy(table: Table, pool: Pool) -> list[Row]:
    """A table's rows, with where they come from and the fields that a grid varies."""
    origin = {"source": pool.source} | ({"run": pool.name} if pool.name else {})
    rows = [{**row, **origin} for row in table.rows or table.shown]
    taken = {"run", *(column for row in rows for column in row)}
    if "setting" not in taken:
        return rows
    fields = (field for varied in pool.varied.values() for field in varied)
    columns = {field: f"varied_{field}" if field in taken else field for field in fields}
    return [
        row | {column: pool.varied.get(row["setting"], {}).get(field) for field, column in columns.items()}
        for row in rows
    ]


def _by_name(analyses: Sequence[Analysis]) -> dict[str, list[tuple[Analysis, Table]]]:
    every = ((analysis, table) for analysis in analyses for table in analysis.tables.values())
    return grouped(every, lambda copy: copy[1].name)


def _heading(analysis: Analysis, title: str) -> str:
    return f"## {markdown_text(analysis.titled(title))}\n"


def _terms(entries: Sequence[tuple[str, str]]) -> list[str]:
    lines = (f"> - {markdown_text(f'{term}: {meaning}')}\n" for term, meaning in entries)
    return ["".join(lines)] if entries else []


def _bullets(statements: Sequence[Statement]) -> str:
    lines = (
        [
            f"- {markdown_text(s.heading)}" if s.finding else f"- **{markdown_text(s.heading)}**",
            s.finding and f"**{markdown_text(s.finding)}**",
            markdown_text(s.text),
            ", then ".join(map(markdown_code, s.commands)),
        ]
        for s in statements
    )
    return "".join(" ".join(filter(None, line)) + "\n" for line in lines)
