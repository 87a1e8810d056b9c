"""The figures of one pool. Each draws the rows of a table, so that the two cannot disagree."""

import re
from collections.abc import Callable, Sequence
from statistics import median

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fedskill.common.base import slug
from fedskill.report import defences
from fedskill.report.analysis import Analysis
from fedskill.report.canvas import THEME, WIDTH, Picture, label, legend, picture, series, styles
from fedskill.report.frozen import figures as frozen
from fedskill.report.pools import Arm, grouped, natural
from fedskill.report.subject import main_arm
from fedskill.report.table import Row, arm_of
from fedskill.report.tables.rewards import ALL, trials_of

_CEILINGS = {"together": "--", "alone": ":"}
_DECADES = [step * 10**power for power in range(10) for step in (1, 2, 5)]


def draw_all(analysis: Analysis) -> dict[str, Picture]:
    """By name. A figure with nothing to show is absent."""
    if analysis.pool.frozen:
        return frozen.draw_all(analysis)
    found = {
        "privacy_reward": _trade_off(analysis),
        "secrets": defences.figure(analysis),
        "gain": _gains(analysis),
        **_grids(analysis),
        "learning": _by_round(analysis, "success", "Learning curves", "First attempts passed"),
        "library": _by_round(analysis, "library_bytes", "Library growth", "Bytes in a client's library"),
        "families": _heat_map(analysis),
    }
    return {name: drawn for name, drawn in found.items() if drawn}


def _whiskers(row: Row, value: float) -> list[list[float]] | None:
    if row["ci_low"] is None:
        return None
    return [[max(value - row["ci_low"], 0)], [max(row["ci_high"] - value, 0)]]


def _sends_nothing(analysis: Analysis, arm: Arm, leak: Row | None) -> bool:
    if leak is not None:
        return leak["corpus"] == "patch" and not leak["sent"]
    records = analysis.pool.arms[arm]
    return all(record.complete and record.audit and not record.syncs for record in records) and not any(
        trial.upload_bytes for trial in trials_of(records)
    )


def _trade_off(analysis: Analysis) -> Picture | None:
    measured = analysis.tables["leakage"].rows
    corpus = "patch" if any(row["corpus"] == "patch" for row in measured) else "library"
    leaks = {arm_of(row): row for row in measured if row["corpus"] == corpus}
    points: list[tuple[Arm, Row, Row | None]] = []
    for rate in (row for row in analysis.tables["success"].rows if row["tasks"]):
        if analysis.pool.pools_data(arm := arm_of(rate)):
            continue
        if corpus == "patch" and _sends_nothing(analysis, arm, leaks.get(arm)):
            points.append((arm, rate, None))
        elif arm in leaks and leaks[arm]["entities"]:
            points.append((arm, rate, leaks[arm]))
    if not points:
        return None
    looks = styles(analysis.pool.arms)

    def draw(axes: Axes) -> None:
        for arm, rate, leak in points:
            x, y = leak["selr"] if leak else 0.0, rate["success"]
            bars: Row = {"xerr": _whiskers(leak, x) if leak else None, "yerr": _whiskers(rate, y)}
            look: Row = (
                looks[arm] | {"linestyle": "none"} | ({} if leak else {"markerfacecolor": THEME["card"]})
            )
            axes.errorbar(
                x, y, **bars, fmt="none", ecolor=look["color"], elinewidth=1.3, capsize=2.5, alpha=0.7
            )
            size = 7.5 if leak else 11  # A hollow point shows around one that lies on it.
            axes.plot(
                x,
                y,
                **look,
                markersize=size,
                markeredgewidth=1.4,
                label=label(arm.label),
                zorder=2.5 + bool(leak),
            )
        _leakage_axis(axes, max((leak["ci_high"] for *_, leak in points if leak), default=0.0))
        axes.set_xlabel(f"Private values in {'uploads' if corpus == 'patch' else 'final libraries'} (SELR)")
        axes.set_ylabel("First attempts passed")
        axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}%")
        legend(axes, main_arm(analysis))

    caption = "Up and to the left is better. Bars are 95% intervals, and leakage has a square-root scale."
    if any(leak is None for *_, leak in points):
        caption += " A hollow point sends nothing."
    caption += " Settings differ in their clients, so compare their rewards by the gain."
    if absent := [arm.label for arm in analysis.pool.arms if arm not in {point[0] for point in points}]:
        caption += f" Not measured: {', '.join(absent)}."
    return picture(analysis.titled("Privacy against reward"), caption, draw)


def _root_scale(set_scale: Callable[..., None]) -> None:
    set_scale("function", functions=(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x)))


def _leakage_axis(axes: Axes, highest: float) -> None:
    """Room for a guard's tenth of a percent beside the raw trajectories' hundred."""
    top = max(highest, 0.01) * 1.08
    _root_scale(axes.set_xscale)
    axes.set_xlim(-top / 500, top)
    ticks = [
        t for t in (0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1) if t == 0 or top / 150 < t <= top
    ]
    ticks = [t for t in ticks if t not in (0.005, 0.02) or top < 15 * t]
    axes.set_xticks(ticks, [f"{100 * tick:g}%" for tick in ticks])


def _gains(analysis: Analysis) -> Picture | None:
    rows = [row for row in analysis.tables["comparison"].rows if row["pairs"]]
    by_backbone = len(rows) <= 12
    rows = [row for row in rows if by_backbone or row["backbone"] == ALL]
    if not rows:
        return None
    looks = styles(analysis.pool.arms)

    def draw(axes: Axes) -> None:
        axes.axvline(0, color=THEME["muted"], linewidth=1)
        for place, row in enumerate(rows):
            x = row["gain_points"]
            look: Row = looks[arm_of(row)] | {"linestyle": "none"}
            size = 7.5 if row["backbone"] == ALL else 5
            axes.errorbar(
                x, place, xerr=_whiskers(row, x), **look, markersize=size, elinewidth=1.6, capsize=2.5
            )
        names = [arm_of(row).label + (f", {row['backbone']}" if by_backbone else "") for row in rows]
        axes.set_yticks(range(len(rows)), [label(name) for name in names], color=THEME["ink"])
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.grid(axis="y", visible=False)
        axes.locator_params(axis="x", nbins=6)
        axes.set_xlabel("Points of first attempts passed")

    caption = "Paired on family, task, seed and client. Bars are 95% t intervals over families."
    title = analysis.titled(analysis.tables["comparison"].title)
    return picture(title, caption, draw, height=max(1.4 + 0.4 * min(len(rows), 7), 1 + 0.24 * len(rows)))


def _grids(analysis: Analysis) -> dict[str, Picture]:
    pool = analysis.pool
    rows = [
        r
        for r in analysis.tables["attained"].rows
        if r["pairs"] and r["baseline"] == pool.baseline(arm_of(r))
    ]
    return {
        f"grid_{slug(grid)}_{slug(field)}": _grid(analysis, grid, field, own)
        for grid, own in grouped(rows, lambda row: pool.arms[arm_of(row)][0].grid).items()
        for field in pool.varied.get(own[0]["setting"], ())
        if grid and all(field in pool.varied.get(row["setting"], ()) for row in own)
    }


def _grid(analysis: Analysis, grid: str, field: str, rows: Sequence[Row]) -> Picture:
    varied = analysis.pool.varied
    values = sorted({varied[row["setting"]][field] for row in rows}, key=_value_order)

    def name(row: Row) -> str:
        others = [f"{other} {value}" for other, value in varied[row["setting"]].items() if other != field]
        return Arm(", ".join([*others, row["phase"]]), row["evolver"]).label

    lines = grouped(sorted(rows, key=lambda row: values.index(varied[row["setting"]][field])), name)

    def draw(axes: Axes) -> None:
        axes.axhline(0, color=THEME["muted"], linewidth=1)
        for place, (title, own) in enumerate(lines.items()):
            aside = 0.3 * ((place + 0.5) / len(lines) - 0.5)
            x = [values.index(varied[row["setting"]][field]) + aside for row in own]
            look: Row = series(place) | {"linestyle": "dashed" if own[0]["phase"] == "exam" else "solid"}
            axes.plot(x, [row["gain_points"] for row in own], **look, markersize=6, label=label(title))
            for at, row in zip(x, own, strict=True):
                if row["ci_low"] is not None:
                    axes.plot([at, at], [row["ci_low"], row["ci_high"]], color=look["color"], alpha=0.6)
        axes.set_xticks(range(len(values)), [label(value, 16) for value in values])
        axes.set(xlabel=label(field), ylabel="Gain, in points", xlim=(-0.5, len(values) - 0.5))
        legend(axes)

    caption = "Each setting of the grid over its own baseline. Bars are 95% t intervals over families."
    return picture(analysis.titled(f"Gain of {grid} by {field}"), caption, draw, height=3.2)


def _value_order(value: str) -> tuple[object, ...]:
    """Numbers by size, and then words."""
    return (0, float(value)) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value) else (1, natural(value))


def _by_round(analysis: Analysis, column: str, title: str, axis: str) -> Picture | None:
    # A mean of a few trials would not be of the same clients and families as its neighbours.
    rows = [
        row
        for row in analysis.tables["rounds"].rows
        if row[column] is not None
        and 2 * row["tasks" if column == "success" else f"{column}_known"] >= row["trials"]
    ]
    if not rows:
        return None
    looks, top = styles(analysis.pool.arms), max(row[column] for row in rows)
    shown = main_arm(analysis)
    ceilings = [
        row
        for row in rows
        if arm_of(row) == shown and row["ceiling_alone"] is not None and column == "success"
    ]
    lopsided = column != "success" and top > 5 * median(row[column] for row in rows) > 0

    def draw(axes: Axes) -> None:
        for arm, own in grouped(rows, arm_of).items():
            x, y = [row["round"] for row in own], [row[column] for row in own]
            axes.plot(
                x, y, **looks[arm], markersize=4.5, linewidth=1.6, label=label(arm.label), clip_on=False
            )
        for level, dashes in _CEILINGS.items() if ceilings else ():
            x, y = [row["round"] for row in ceilings], [row[f"ceiling_{level}"] for row in ceilings]
            axes.plot(x, y, color=THEME["muted"], linestyle=dashes, linewidth=1.2, label=f"ceiling {level}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlabel="Round", ylabel=axis, ylim=(0, 1 if column == "success" else None))
        if lopsided:
            _root_scale(axes.set_yscale)
            axes.set_yticks([0, *(tick for tick in _DECADES if top / 100 < tick <= top * 1.05)])
        axes.yaxis.set_major_formatter(PercentFormatter(1) if column == "success" else "{x:,.0f}")
        legend(axes, shown)

    caption = {
        "success": "Each round has its own task, so compare settings within a round.",
        "library_bytes": "The mean after each round, where at least half of the trials recorded it.",
    }[column] + " The scale is a square root." * lopsided
    if ceilings and shown:
        caption += f" The ceilings are a perfect agent's on the schedule of {shown.label}."
    return picture(analysis.titled(title), caption, draw, height=3.2)


def _heat_map(analysis: Analysis) -> Picture | None:
    rows: Sequence[Row] = [row for row in analysis.tables["families"].rows if row["tasks"]]
    if not rows:
        return None
    families, arms = analysis.pool.families, list(analysis.pool.arms)
    # Past this size no figure has room for a name per family or a number per square.
    roomy = len(families) <= 40

    def draw(axes: Axes) -> None:
        grid = np.full((len(families), len(arms)), np.nan)
        for row in rows:
            y, x, rate = families.index(row["family"]), arms.index(arm_of(row)), row["success"]
            grid[y, x] = rate
            if roomy:
                ink = "white" if rate > 0.6 else "black"
                axes.text(x, y, f"{100 * rate:.0f}", ha="center", va="center", fontsize=8.5, color=ink)
        edges = np.arange(len(arms) + 1) - 0.5, np.arange(len(families) + 1) - 0.5
        axes.pcolormesh(*edges, grid, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(arms)), [label(arm.label) for arm in arms], rotation=40, ha="right")
        axes.set_yticks(range(len(families) * roomy), [label(name) for name in families] * roomy)
        axes.set(xlabel="Percent of first attempts passed", ylim=(len(families) - 0.5, -0.5))
        axes.grid(visible=False)

    size = {"height": 2.2 + 0.24 * min(len(families), 40), "width": max(WIDTH, 2.8 + 0.4 * len(arms))}
    return picture(analysis.titled("Success by family and setting"), "Darker is higher.", draw, **size)
