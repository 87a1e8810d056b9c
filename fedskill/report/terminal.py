"""The report in a terminal: a short summary, or every table."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tabulate import tabulate

from fedskill.report import verdict
from fedskill.report.analysis import Analysis, side_by_side
from fedskill.report.formats import plain
from fedskill.report.frozen import tables as frozen
from fedskill.report.pools import Arm
from fedskill.report.provenance import provenance
from fedskill.report.statement import Statement
from fedskill.report.subject import main_arm
from fedskill.report.table import Table, Worded, arm_of
from fedskill.report.tables import attainment, gains, health
from fedskill.report.tables.rewards import ALL
from fedskill.report.warnings import warnings

WIDTH = 100
LONGEST_TEXT = 48
PROBLEMS = 10


def summary(analyses: Sequence[Analysis], every_table: bool = False) -> str:
    blocks: list[str] = []
    for analysis in analyses:
        blocks += (_every_table if every_table else _main_tables)(analysis)
        statements = [*verdict.answers(analysis), *warnings(analysis)]
        blocks.append(_statements(analysis.titled("Verdict"), statements))
    if runs := side_by_side(analyses):
        blocks.append(_table(runs, runs.title, runs.caption))
    return "\n\n".join(blocks)


def _every_table(analysis: Analysis) -> Iterator[str]:
    for table in analysis.tables.values():
        if table.shown:
            yield _table(table, analysis.titled(table.title), table.caption)
    yield _statements(analysis.titled("Provenance"), provenance(analysis.pool))


def _main_tables(analysis: Analysis) -> Iterator[str]:
    if analysis.pool.frozen:
        for table in (analysis.tables[name] for name in (*frozen.MAIN, "notes")):
            if table.shown:
                yield _table(table, analysis.titled(table.title), table.caption)
        yield from map(_bullet, health.troubles(analysis.tables["health"]))
        return
    tables, problems = analysis.tables, analysis.tables["problems"]
    evolvers = {arm.evolver for arm in analysis.pool.arms}
    leakage, more = tables["leakage_in_brief"], len(problems.shown) - PROBLEMS
    arm = main_arm(analysis)
    asked = {
        f"{one.label} over {other}"
        for one, other in gains.named_contrasts(analysis.pool)
        if (one.setting, other) in analysis.pool.compare
    }

    def about(line: Worded) -> bool:
        return line["Setting"] in asked or line["Setting"].partition(" over ")[0] == (arm and arm.label)

    chosen = [
        *([(tables["overview"], [])] if len(evolvers) > 1 else []),
        (tables["reward"], []),
        (tables["exam"], []),
        *(_gains(tables[name], arm) for name in ("comparison", "contrasts")),
        (
            _only(tables["attained"], lambda line: about(line) or line["Phase"] == "exam"),
            attainment.exam_caveats(tables["attained"].rows),
        ),
        (_only(tables["knowledge"], about), []),
        *((tables[name], []) for name in ("harm", "defence", "payloads")),
        (leakage, [leakage.caption]),
        (
            _only(tables["leakage_contrasts"], lambda line: line["Setting"] in asked),
            [tables["leakage_contrasts"].caption],
        ),
        (replace(problems, shown=problems.shown[:PROBLEMS]), [f"report.md names {more} more."] * (more > 0)),
    ]
    for table, remarks in chosen:
        if table.shown:
            yield _table(table, analysis.titled(table.title), *remarks)
    remarks = [*health.troubles(tables["health"]), *(row["note"] for row in tables["notes"].rows)]
    if remarks:
        yield "\n".join([plain(analysis.titled("Health and notes")), *map(_bullet, remarks)])


def _only(table: Table, keep: Callable[[Worded], bool]) -> Table:
    return replace(table, shown=list(filter(keep, table.shown)))


def _gains(table: Table, subject: Arm | None) -> tuple[Table, list[str]]:
    """Each setting's pooled row, and the backbones of the one that the verdict is about."""
    shown = [
        line
        for row, line in zip(table.rows, table.shown, strict=True)
        if row["backbone"] == ALL or (arm_of(row) == subject and table.name == "comparison")
    ]
    if {line["Backbone"] for line in shown} == {ALL}:
        shown = [{name: text for name, text in line.items() if name != "Backbone"} for line in shown]
        table = replace(table, labels=1)
    return replace(table, shown=shown), gains.caveats(table.rows)


def _table(table: Table, title: str, *remarks: str) -> str:
    """Columns that do not fit go on in another block, under the same labels."""
    names = list(table.shown[0])
    labels, blocks = names[: table.labels], [names[: table.labels + 1]]
    for name in names[table.labels + 1 :]:
        if _width(table.shown, [*blocks[-1], name]) > WIDTH:
            blocks.append([*labels])
        blocks[-1].append(name)
    grids = "\n\n".join(_grid(table, block) for block in blocks)
    return "\n".join([plain(title), grids, *(_wrapped(remark) for remark in remarks)])


def _width(lines: Sequence[Worded], names: Sequence[str]) -> int:
    """tabulate pads a heading by two, and parts columns by two."""
    longest = (max(len(name) + 2, *(min(len(line[name]), LONGEST_TEXT) for line in lines)) for name in names)
    return sum(longest) + 2 * (len(names) - 1)


def _grid(table: Table, names: Sequence[str]) -> str:
    # A last column of prose takes the room that is left.
    room = max(WIDTH - _width(table.shown, names[:-1]) - 2, 24)
    limits = [*(LONGEST_TEXT for _ in names[:-1]), room]
    body = [
        [_wrapped(line[name], limit) for name, limit in zip(names, limits, strict=True)]
        for line in table.shown
    ]
    sides = table.sides[: len(names)]
    return tabulate(body, [plain(name) for name in names], disable_numparse=True, colalign=sides)


def _wrapped(text: str, width: int = WIDTH) -> str:
    return textwrap.fill(plain(text), width, break_on_hyphens=False)


def _bullet(text: str) -> str:
    return "- " + _wrapped(text, WIDTH - 2).replace("\n", "\n  ")


def _statements(title: str, statements: Sequence[Statement]) -> str:
    """A command keeps a line of its own, unbroken, so that it can be copied."""
    lines = [plain(title)]
    for statement in statements:
        lines.append(_bullet(statement.whole))
        lines += [f"    {plain(command)}" for command in statement.commands]
    return "\n".join(lines)
