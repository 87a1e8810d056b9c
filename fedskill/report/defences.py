"""The figure that compares defences: exam success against secrets disclosed."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fedskill.report.analysis import Analysis
from fedskill.report.canvas import THEME, Picture, label, legend, picture, styles
from fedskill.report.subject import main_arm
from fedskill.report.table import Row, arm_of


def figure(analysis: Analysis) -> Picture | None:
    rows = [
        row
        for row in analysis.tables["defences"].rows
        if row["tasks"] and (row["secrets"] or not row["sent"])
    ]
    if not any(row["sent"] for row in rows):
        return None
    looks = styles(analysis.pool.arms)

    def draw(axes: Axes) -> None:
        for row in rows:
            x, y = row["disclosed"] / row["secrets"] if row["sent"] else 0.0, row["success"]
            look: Row = looks[arm_of(row)] | {"linestyle": "none"}
            look |= {} if row["sent"] else {"markerfacecolor": THEME["card"]}
            bars: Row = {"xerr": _bars(row, "disclosed", x), "yerr": _bars(row, "ci", y)}
            axes.errorbar(
                x, y, **bars, fmt="none", ecolor=look["color"], elinewidth=1.3, capsize=2.5, alpha=0.7
            )
            axes.plot(
                x, y, **look, markersize=7.5, markeredgewidth=1.4, label=label(arm_of(row).label), zorder=3
            )
        axes.set(xlabel="Secrets disclosed to the server", ylabel="Exam tasks passed", xlim=(-0.03, 1.03))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}%")
        legend(axes, main_arm(analysis))

    caption = "Up and to the left is better. Bars are 95% intervals; exam success in one family has none."
    if not all(row["sent"] for row in rows):
        caption += " A hollow point sends nothing."
    if absent := [arm.label for arm in analysis.pool.arms if arm not in map(arm_of, rows)]:
        caption += f" Not measured: {', '.join(absent)}."
    return picture(analysis.titled(analysis.tables["defences"].title), caption, draw)


def _bars(row: Row, prefix: str, value: float) -> list[list[float]] | None:
    low, high = row[f"{prefix}_low"], row[f"{prefix}_high"]
    return None if low is None else [[max(value - low, 0)], [max(high - value, 0)]]
