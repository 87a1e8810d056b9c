"""The report's text: the terminal summary, report.md, and each table's files."""

from collections.abc import Sequence
from dataclasses import replace

from fedskill.report import formats, verdict
from fedskill.report.analysis import Analysis
from fedskill.report.formats import markdown_code, markdown_text, plain
from fedskill.report.pools import grouped
from fedskill.report.table import Table
from fedskill.report.tables.gains import caveats
from fedskill.report.verdict import Statement

FIXED_COLUMNS = {
    "reward": "setting client backbone harness family seed tasks passed unscored",
    "comparison": "setting backbone gain_points ci_low ci_high p_value",
    "leakage": "setting corpus entities leaked leaked_to_peers selr selr_exact ci_low ci_high",
}
IN_TERMINAL = ("reward", "comparison", "contrasts", "leakage", "health", "problems", "notes")
PROBLEMS_IN_TERMINAL = 20


def side_by_side(analyses: Sequence[Analysis]) -> Table | None:
    """One table across pools. It repeats their rows and adds nothing up."""
    if len(analyses) < 2:
        return None
    shown = [
        {"Run": f"{analysis.pool.name} ({analysis.pool.source})", **line}
        for analysis in analyses
        for line in analysis.tables["overview"].shown
    ]
    caption = "These runs differ in roster, tasks, settings or prompts, so their cells are not pooled."
    return Table("runs", "Runs side by side", caption, [], shown, labels=3) if shown else None


def summary(analyses: Sequence[Analysis]) -> str:
    blocks = []
    for analysis in analyses:
        names = [*IN_TERMINAL]
        if len({arm.evolver for arm in analysis.pool.arms}) > 1:
            names.insert(0, "overview")
        blocks += [_in_terminal(analysis, analysis.tables[n]) for n in names if analysis.tables[n].shown]
        statements = [*verdict.answers(analysis), *verdict.warnings(analysis)]
        blocks.append("\n".join([plain(analysis.titled("Verdict")), *map(_line, statements)]))
    if runs := side_by_side(analyses):
        blocks.append(f"{formats.terminal(runs, runs.title)}\n{runs.caption}")
    return "\n\n".join(blocks)


def markdown(analyses: Sequence[Analysis]) -> str:
    blocks = ["# fedskill report\n"]
    if runs := side_by_side(analyses):
        blocks.append(formats.markdown(runs, runs.title))
    for analysis in analyses:
        statements = [*verdict.answers(analysis), *verdict.warnings(analysis)]
        blocks += [_heading(analysis, "Verdict"), _bullets(statements)]
        for section, tables in analysis.sections.items():
            if shown := [formats.markdown(t, analysis.titled(t.title)) for t in tables if t.shown]:
                blocks += [_heading(analysis, section), *shown]
        blocks += [_heading(analysis, "Provenance"), _bullets(verdict.provenance(analysis.pool))]
    return "\n".join(blocks)


def table_files(analyses: Sequence[Analysis]) -> dict[str, str]:
    files = {}
    every = ((analysis, table) for analysis in analyses for table in analysis.tables.values())
    for name, copies in grouped(every, lambda copy: copy[1].name).items():
        rows = [
            {**row, "source": analysis.pool.source}
            | ({"run": analysis.pool.name} if len(analyses) > 1 else {})
            for analysis, table in copies
            for row in table.rows
        ]
        if name in FIXED_COLUMNS:
            files[f"{name}.csv"] = formats.csv(rows, FIXED_COLUMNS[name].split())
        elif rows:
            files[f"tables/{name}.csv"] = formats.csv(rows)
        titled = [(table, analysis.titled(table.title)) for analysis, table in copies if table.shown]
        for suffix, render in (("md", formats.markdown), ("tex", formats.latex)) if titled else ():
            files[f"tables/{name}.{suffix}"] = "\n".join(render(table, title) for table, title in titled)
    return files


def _in_terminal(analysis: Analysis, table: Table) -> str:
    after = caveats(table.rows) if table.name in ("comparison", "contrasts") else []
    if table.name == "problems" and (more := len(table.shown) - PROBLEMS_IN_TERMINAL) > 0:
        table = replace(table, shown=table.shown[:PROBLEMS_IN_TERMINAL])
        after = [f"report.md names {more} more."]
    if table.name == "notes":
        lines = (f"- {row['note']} ({row['settings']})" for row in table.rows)
        return "\n".join(map(plain, [analysis.titled(table.title), *lines]))
    return "\n".join([formats.terminal(table, analysis.titled(table.title)), *map(plain, after)])


def _topic(statement: Statement) -> str:
    return statement.topic if statement.topic.endswith("?") else f"{statement.topic}:"


def _line(statement: Statement) -> str:
    return plain(" ".join(["-", _topic(statement), statement.text, *statement.commands]))


def _heading(analysis: Analysis, title: str) -> str:
    return f"## {markdown_text(analysis.titled(title))}\n"


def _bullets(statements: Sequence[Statement]) -> str:
    lines = (
        [
            f"- **{markdown_text(_topic(s))}**",
            markdown_text(s.text),
            ", then ".join(map(markdown_code, s.commands)),
        ]
        for s in statements
    )
    return "".join(" ".join(filter(None, line)) + "\n" for line in lines)
