"""A figure that is drawn once and saved in several formats, since drawing is most of a report's cost."""

import io
import zlib
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal, PathEffectRenderer
from matplotlib.transforms import Affine2D
from PIL import Image

POINTS = 72
"""To the inch. A figure that is recorded has this resolution."""
PNG_DPI = 160


class Recorder(RendererBase):
    """Keeps paths and texts, to which `RendererBase` reduces everything else."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[tuple[GraphicsContextBase, bool, tuple[Any, ...]]] = []

    def flipy(self) -> bool:
        return False

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        self.strokes.append((_copied(gc, self), False, (path, transform.frozen(), rgbFace)))

    def draw_text(self, gc: Any, *what: Any, **how: Any) -> None:
        self.strokes.append((_copied(gc, self), True, (*what, how)))


class Drawing(Artist):
    def __init__(self, figure: Figure, recorder: Recorder) -> None:
        super().__init__()
        figure.draw(recorder)
        self._strokes, self._inches, self._outlines = recorder.strokes, tuple(figure.get_size_inches()), False

    def svg(self) -> str:
        return self._saved("svg", dict.fromkeys(("Creator", "Date", "Format", "Type"))).decode()

    def pdf(self, title: str) -> bytes:
        """Its text is outlines: publishers refuse Type 3 fonts, and to embed TrueType is far slower."""
        return self._saved("pdf", {"Title": title} | dict.fromkeys(("Creator", "Producer", "CreationDate")))

    def png(self) -> bytes:
        size = (round(PNG_DPI * self._inches[0]), round(PNG_DPI * self._inches[1]))
        renderer: Any = RendererAgg(*size, PNG_DPI)  # type: ignore[no-untyped-call]
        packed = io.BytesIO()
        self._outlines = False
        self.draw(renderer)
        pixels = Image.frombuffer("RGBA", size, renderer.buffer_rgba().tobytes()).convert("RGB")
        pixels.save(packed, "png", compress_type=zlib.Z_RLE, dpi=(PNG_DPI, PNG_DPI))
        return packed.getvalue()

    def draw(self, renderer: Any) -> None:
        factor = renderer.points_to_pixels(1)
        scale = Affine2D().scale(factor)
        writer = PathEffectRenderer([Normal()], renderer) if self._outlines else renderer
        for recorded, is_text, what in self._strokes:
            gc = _copied(recorded, renderer)
            if clip := recorded.get_clip_rectangle():
                gc.set_clip_rectangle(clip.transformed(scale))
            if is_text:
                x, y, *text, how = what
                y = renderer.get_canvas_width_height()[1] - factor * y if renderer.flipy() else factor * y
                writer.draw_text(gc, factor * x, y, *text, **how)
            else:
                renderer.draw_path(gc, what[0], what[1] + scale, what[2])

    def _saved(self, kind: str, metadata: dict[str, Any]) -> bytes:
        sheet, packed = Figure(self._inches, POINTS), io.BytesIO()
        self._outlines = kind == "pdf"
        sheet.artists.append(self)
        sheet.savefig(packed, format=kind, metadata=metadata)
        return packed.getvalue()


def _copied(gc: GraphicsContextBase, renderer: RendererBase) -> GraphicsContextBase:
    own = renderer.new_gc()
    own.copy_properties(gc)
    return own
