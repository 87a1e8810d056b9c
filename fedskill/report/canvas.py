"""How every figure looks, and its two file formats."""

import io
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from fedskill.report.formats import plain
from fedskill.report.pools import SETTING_ORDER, Arm

THEME = {"ink": "#1c2430", "muted": "#5d6877", "line": "#dfe3e9", "card": "#ffffff"}
"""The page swaps these for its CSS variables of the same names, which is how figures follow dark mode."""
WIDTH = 5.4

# Mid tones that hold on white and on near black, in the order of SETTING_ORDER.
_COLOURS = ("#9a8f80", "#8a9a1f", "#77859a", "#2fa8c4", "#2f6fe0", "#9162e4", "#dd9413", "#14a06f", "#e0483e")
_SPARE = ("#d75fa8", "#a9693a", "#5aa89a", "#b0a000")
_MARKERS = "XPsvoD^hp"
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_STYLE: Any = {
    "font.size": 10,
    "text.color": THEME["ink"],
    "text.parse_math": False,
    "axes.edgecolor": THEME["line"],
    "axes.facecolor": THEME["card"],
    "axes.labelcolor": THEME["muted"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": THEME["line"],
    "grid.linewidth": 0.6,
    "xtick.color": THEME["muted"],
    "ytick.color": THEME["muted"],
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "fedskill",
}


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    svg: str
    png: bytes


def styles(arms: Iterable[Arm]) -> dict[Arm, dict[str, Any]]:
    """A setting keeps its colour in every report. Shapes tell evolvers apart, or else repeat the colour."""
    arms = list(arms)
    settings = list(dict.fromkeys([*SETTING_ORDER, *(arm.setting for arm in arms)]))
    evolvers = list(dict.fromkeys(arm.evolver for arm in arms))
    found = {}
    for arm in arms:
        place, kind = settings.index(arm.setting), evolvers.index(arm.evolver)
        found[arm] = {
            "color": _COLOURS[place] if place < len(_COLOURS) else _SPARE[place % len(_SPARE)],
            "marker": _MARKERS[(place if len(evolvers) == 1 else 4 + kind) % len(_MARKERS)],
            "linestyle": _DASHES[kind % len(_DASHES)],
        }
    return found


def series(place: int) -> dict[str, Any]:
    """The look of one of several lines that are not settings."""
    colours = (*_COLOURS[4:], *_SPARE)
    return {"color": colours[place % len(colours)], "marker": _MARKERS[(4 + place) % len(_MARKERS)]}


def label(text: str, width: int = 34) -> str:
    return plain(text if len(text) <= width else text[: width - 1] + "…")


def legend(axes: Axes) -> None:
    """Below the plot, which keeps its height."""
    handles, names = axes.get_legend_handles_labels()
    columns = 3 if max(map(len, names), default=0) <= 16 else 2
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.set_figheight(figure.get_figheight() + 0.21 * -(-len(names) // columns))
    figure.legend(handles, names, loc="outside lower center", ncols=columns, columnspacing=1.2)


def picture(
    title: str, caption: str, draw: Callable[[Axes], None], height: float = 3.5, width: float = WIDTH
) -> Picture:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's matplotlibrc must not change a report, and the SVG keeps text that the PNG's font lacks.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        figure.suptitle(label(title, 64), x=0.01, ha="left", fontsize=10.5, fontweight="bold")
        draw(figure.add_subplot())
        # Left to savefig, the layout would cost each format a second drawing.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        png, svg = io.BytesIO(), io.StringIO()
        figure.savefig(png, format="png", dpi=160, metadata={"Software": None, "Title": plain(title)})
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Picture(title, caption, svg.getvalue(), png.getvalue())
