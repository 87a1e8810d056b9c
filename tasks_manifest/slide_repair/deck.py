"""A deck as plain values, and as a PowerPoint file."""

from dataclasses import dataclass
from typing import Any

from tasks_manifest.kit import files


@dataclass(frozen=True)
class Slide:
    key: str
    """Stands in the slide's footer box, so that it can be told after it was moved and renamed."""
    title: str
    body: str = ""
    table: tuple[tuple[str, ...], ...] = ()
    """Its last row is bold."""
    notes: str = ""


def pptx_file(slides: list[Slide], grouped: bool) -> bytes:
    from pptx import Presentation
    from pptx.util import Inches

    deck = Presentation()
    title_only = deck.slide_layouts[5]
    for layout in list(deck.slide_layouts):
        if layout.name != title_only.name:
            deck.slide_layouts.remove(layout)
    for content in slides:
        slide = deck.slides.add_slide(title_only)
        slide.shapes.title.text = content.title
        if content.table:
            size = len(content.table), len(content.table[0])
            frame = slide.shapes.add_table(*size, Inches(1), Inches(2), Inches(8), Inches(2))
            _fill(frame.table, content.table)
        if content.body:
            holder = slide.shapes.add_group_shape() if grouped else slide
            holder.shapes.add_textbox(Inches(1), Inches(5), Inches(8), Inches(1)).text = content.body
        slide.shapes.add_textbox(Inches(1), Inches(6.8), Inches(3), Inches(0.4)).text = f"Ref {content.key}"
        if content.notes:
            slide.notes_slide.notes_text_frame.text = content.notes
    return files.office_file(deck)


def _fill(table: Any, rows: tuple[tuple[str, ...], ...]) -> None:
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            run = cell.text_frame.paragraphs[0].add_run()
            run.text, run.font.bold = text, texts is rows[-1] or None
