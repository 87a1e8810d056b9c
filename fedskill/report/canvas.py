"""How every figure looks and is laid out."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from fedskill.report.drawing import POINTS, Drawing, Recorder
from fedskill.report.formats import plain
from fedskill.report.pools import Arm

THEME = {"ink": "#1c2430", "muted": "#5d6877", "line": "#dfe3e9", "card": "#ffffff"}
"""The page overrides these with its CSS variables of the same names, so that figures follow dark mode."""
WIDTH = 5.4
_GAP, _LINE = 4, 15

# Mid tones that hold on white and on near black.
_COLOURS = {
    "no_skills": "#9a8f80",
    "fixed_skills": "#8a9a1f",
    "self_evolve": "#77859a",
    "homo_cc": "#2fa8c4",
    "hetero_cc": "#2f6fe0",
    "hetero_mixed": "#9162e4",
    "global_library": "#dd9413",
    "guarded": "#14a06f",
    "raw_sharing": "#e0483e",
}
_SPARE = ("#d75fa8", "#a9693a", "#5aa89a", "#b0a000", "#6b62b8", "#f07c3e", "#4c8a3c", "#b8405e")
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
    "axes.titley": 1,
    "xtick.bottom": False,
    "ytick.left": False,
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
    pdf: bytes


def styles(arms: Iterable[Arm]) -> dict[Arm, dict[str, Any]]:
    """A setting keeps its colour in every report. Shapes tell evolvers apart, or else repeat the colour."""
    arms = list(arms)
    settings = list(dict.fromkeys([*_COLOURS, *(arm.setting for arm in arms)]))
    evolvers = list(dict.fromkeys(arm.evolver for arm in arms))
    found = {}
    for arm in arms:
        place, kind = settings.index(arm.setting), evolvers.index(arm.evolver)
        found[arm] = {
            "color": _COLOURS.get(arm.setting, _SPARE[(place - len(_COLOURS)) % len(_SPARE)]),
            "marker": _MARKERS[(place if len(evolvers) == 1 else 4 + kind) % len(_MARKERS)],
            "linestyle": _DASHES[kind % len(_DASHES)],
        }
    return found


def series(place: int) -> dict[str, Any]:
    """The look of one of several lines that are not settings."""
    colours = (*list(_COLOURS.values())[4:], *_SPARE)
    return {"color": colours[place % len(colours)], "marker": _MARKERS[(4 + place) % len(_MARKERS)]}


def label(text: str, width: int = 34) -> str:
    """Cut in the middle, since the settings of a grid differ at the end."""
    head = width // 2
    return plain(text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}")


def legend(axes: Axes, main: Arm | None = None) -> None:
    """Below the plot, which keeps its height. The main setting comes to the front, so that none hides it."""
    handles, names = axes.get_legend_handles_labels()
    for handle, name in zip(handles, names, strict=True):
        if main and name == label(main.label):
            handle.set_zorder(10)
    longest = max(map(len, names), default=0)
    columns = 3 if longest <= 16 else 2 if longest <= 28 else 1
    axes.figure.legend(handles, names, loc="lower center", ncols=columns, columnspacing=1.2, borderaxespad=0)


def picture(
    title: str, caption: str, draw: Callable[[Axes], None], height: float = 3.5, width: float = WIDTH
) -> Picture:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's matplotlibrc must not change a report, and the SVG keeps text that the others' font lacks.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, recorder = Figure(figsize=(width, height), dpi=POINTS), Recorder()
        axes = figure.add_subplot()
        draw(axes)
        _lay_out(figure, axes, title, recorder)
        drawing = Drawing(figure, recorder)
        return Picture(title, caption, drawing.svg(), drawing.png(), drawing.pdf(plain(title)))


def _lay_out(figure: Figure, axes: Axes, title: str, recorder: Recorder) -> None:
    """Makes room for the labels, in points. matplotlib's own layout costs as much as two drawings."""
    (width, height), frame = figure.bbox.size, axes.get_window_extent().frozen()
    across, down = (
        Bbox.union([frame, *(text.get_window_extent(recorder) for text in axis.get_ticklabels())])
        for axis in (axes.xaxis, axes.yaxis)
    )
    below, beside = frame.y0 - across.y0 + _GAP, frame.x0 - down.x0 + _GAP
    keys = sum(key.get_window_extent(recorder).height for key in figure.legends)
    overhang = frame.x0 - across.x0 + _GAP if axes.get_xticklabels()[0].get_rotation() else 0
    left = max(beside + _LINE * bool(axes.get_ylabel()), overhang)
    bottom, height = keys + below + _LINE * bool(axes.get_xlabel()), height + keys
    wide, tall = width - left - _LINE, height - bottom - 2 * _LINE
    figure.set_figheight(height / POINTS)
    axes.set_position((left / width, bottom / height, wide / width, tall / height))
    axes.xaxis.set_label_coords(0.5, -below / tall)
    axes.yaxis.set_label_coords(-beside / wide, 0.5)
    # The end of a title may say "simulated", so a long one is made smaller and never cut.
    size = min(10.5, 1.6 * width / len(title))
    figure.text(0.01, 1 - _GAP / height, plain(title), va="top", fontsize=size, fontweight="bold")
