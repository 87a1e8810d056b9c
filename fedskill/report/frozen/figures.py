"""The figures of a frozen pool. Each draws the rows of a table."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fedskill.report.analysis import Analysis
from fedskill.report.canvas import THEME, WIDTH, Picture, label, legend, picture, series
from fedskill.report.frozen.tables import condition_of, starred
from fedskill.report.pools import grouped
from fedskill.report.table import Row

MOST_LABELS = 40


def draw_all(analysis: Analysis) -> dict[str, Picture]:
    """By name. A figure with nothing to show is absent."""
    drawn = {"conditions": _conditions, "evolution": _rounds, "transfer": _transfer, "domains": _domains}
    found = {name: [row for row in analysis.tables[name].rows if row["tasks"]] for name in drawn}
    return {
        name: drawn[name](analysis.titled(analysis.tables[name].title), rows)
        for name, rows in found.items()
        if rows
    }


def _conditions(title: str, rows: Sequence[Row]) -> Picture:
    names, models = list(grouped(rows, condition_of)), grouped(rows, lambda row: row["model"])

    def draw(axes: Axes) -> None:
        for place, (model, own) in enumerate(models.items()):
            aside = 0.6 * ((place + 0.5) / len(models) - 0.5)
            y, look = [names.index(condition_of(row)) + aside for row in own], series(place)
            x = [row["pass_rate"] for row in own]
            axes.plot(x, y, **look, linestyle="none", label=label(model), clip_on=False)
            for at, row in zip(y, own, strict=True):
                if row["ci_low"] is not None:
                    axes.plot([row["ci_low"], row["ci_high"]], [at, at], color=look["color"], alpha=0.6)
        axes.set_yticks(range(len(names)), [label(name) for name in names], color=THEME["ink"])
        axes.set(xlim=(-0.03, 1.03), ylim=(len(names) - 0.5, -0.5), xlabel=f"avg@{rows[0]['repeats']}")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y", visible=False)
        legend(axes)

    return picture(title, f"Bars are 95% intervals.{starred(rows)}", draw, height=1.3 + 0.4 * len(names))


def _rounds(title: str, rows: Sequence[Row]) -> Picture:
    def draw(axes: Axes) -> None:
        for place, (name, own) in enumerate(grouped(rows, _arm).items()):
            x, y = [row["round"] for row in own], [row["pass_rate"] for row in own]
            axes.plot(x, y, **series(place), label=label(name), clip_on=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlabel="Evolution round", ylabel="Fresh agents that pass", ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend(axes)

    return picture(title, f"Round 0 is no_skill.{starred(rows)}", draw, height=3.2)


def _transfer(title: str, rows: Sequence[Row]) -> Picture:
    return _heat_map(
        title, rows, _arm, lambda row: row["user"], "Percent passed, by the model that uses them"
    )


def _domains(title: str, rows: Sequence[Row]) -> Picture:
    return _heat_map(title, rows, _arm, lambda row: row["domain"], "Percent passed")


def _heat_map(
    title: str, rows: Sequence[Row], down: Callable[[Row], str], across: Callable[[Row], str], axis: str
) -> Picture:
    lines, columns = list(grouped(rows, down)), sorted(grouped(rows, across))
    is_roomy = len(columns) <= MOST_LABELS

    def draw(axes: Axes) -> None:
        grid = np.full((len(lines), len(columns)), np.nan)
        for row in rows:
            y, x, rate = lines.index(down(row)), columns.index(across(row)), row["pass_rate"]
            grid[y, x] = rate
            if is_roomy:
                ink = "white" if rate > 0.6 else "black"
                axes.text(x, y, f"{100 * rate:.0f}", ha="center", va="center", fontsize=8.5, color=ink)
        edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(lines) + 1) - 0.5
        axes.pcolormesh(*edges, grid, cmap="Blues", vmin=0, vmax=1)
        names = [label(name, 24) for name in columns] * is_roomy
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
        axes.set_yticks(range(len(lines)), [label(name) for name in lines])
        axes.set(xlabel=axis, ylim=(len(lines) - 0.5, -0.5))
        axes.grid(visible=False)

    width = max(WIDTH, 3 + 0.35 * min(len(columns), MOST_LABELS))
    return picture(title, f"Darker is higher.{starred(rows)}", draw, 2 + 0.24 * len(lines), width)


def _arm(row: Row) -> str:
    """The model comes last, since a long name is cut at its end."""
    return f"{condition_of(row)}, {row['model']}"
