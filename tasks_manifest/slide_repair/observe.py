from typing import Any

from tasks_manifest.kit.toolbox import Sections, keyed


def texts_in(shapes: Any) -> list[str]:
    """Of every shape but the title, those in groups too."""
    texts = []
    for shape in shapes:
        if hasattr(shape, "shapes"):
            texts += texts_in(shape.shapes)
        elif shape.has_text_frame and not (shape.is_placeholder and shape.placeholder_format.idx == 0):
            texts.append(shape.text_frame.text)
    return texts


def is_bold(cell: Any) -> bool:
    return any(p.font.bold or run.font.bold for p in cell.text_frame.paragraphs for run in p.runs if run.text)


def observe() -> Sections:
    from pptx import Presentation

    sections: Sections = {"titles": {}, "notes": {}, "cells": {}, "rest": {}}
    places = []
    for place, slide in enumerate(Presentation("repaired.pptx").slides, 1):
        texts = texts_in(slide.shapes)
        key = next((text[4:] for text in texts if text.startswith("Ref ")), f"slide {place}")
        rows = [
            list(row.cells)
            for shape in slide.shapes
            if getattr(shape, "has_table", False)
            for row in shape.table.rows
        ]
        places.append((f"{key} place", place))
        sections["titles"][f"{key} title"] = slide.shapes.title.text
        sections["notes"][f"{key} notes"] = (
            slide.notes_slide.notes_text_frame.text if slide.has_notes_slide else ""
        )
        sections["rest"][f"{key} text"] = "\n".join(text for text in texts if text != f"Ref {key}")
        sections["rest"][f"{key} rows"] = len(rows)
        sections["rest"][f"{key} bold"] = sum(is_bold(cell) for row in rows for cell in row)
        for r, row in enumerate(rows, 1):
            sections["cells"] |= {f"{key} row {r} column {c}": cell.text for c, cell in enumerate(row, 1)}
    return {**sections, "places": keyed(places)}
