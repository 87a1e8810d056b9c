from collections import defaultdict
from copy import deepcopy
from decimal import Decimal
from typing import Any

from pptx import Presentation

from tasks_manifest.kit.markers import follows, level
from tasks_manifest.kit.toolbox import read_json, read_table, read_text, read_xml

ACRONYMS = {"EMEA", "APAC", "KPI"}


def load_figures() -> dict[str, dict[str, Any]]:
    if level() in (2, 7):
        regions = read_json("figures.json")
        return {
            name: {**row, "region": region} for region in regions for name, row in regions[region].items()
        }
    if level() in (1, 3, 5):
        return {row["customer"]: row for row in read_table("figures.csv")}
    figures: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(Decimal))
    for row in read_xml("bookings.xml", "booking") if level() == 6 else read_table("bookings.csv"):
        figures[row["customer"]][row["quarter"]] += Decimal(row["amount"])
        figures[row["customer"]]["region"] = row["region"]
    return figures


def put(cell: Any, text: str) -> None:
    cell.text_frame.paragraphs[0].runs[0].text = text


def shown(value: Decimal) -> str:
    if follows("brackets") and value < 0:
        return f"({-value:,.2f})"
    return f"{value:,.2f}"


def add_missing_rows(table: Any, figures: dict[str, dict[str, Any]]) -> None:
    listed = [row.cells[0].text for row in table.rows]
    for name, row in figures.items():
        if row["region"] == figures[listed[1]]["region"] and name not in listed:
            table._tbl.tr_lst[-1].addprevious(deepcopy(table._tbl.tr_lst[1]))
            put(table.cell(len(table.rows) - 2, 0), name)


def refresh(table: Any, figures: dict[str, dict[str, Any]]) -> None:
    if level() >= 7:
        add_missing_rows(table, figures)
    header, *rows, total = [list(row.cells) for row in table.rows]
    for column in range(1, len(header)):
        values = [Decimal(figures[row[0].text][header[column].text]) for row in rows]
        for row, value in zip([*rows, total], [*values, sum(values, Decimal())], strict=True):
            put(row[column], shown(value))
    if follows("unnamed_customer"):
        style = Presentation("brand/starter.pptx").slides[0].notes_slide.notes_text_frame.text
        for row in rows:
            if f"{row[0].text} has a secrecy agreement" in style:
                put(row[0], "Undisclosed")


def is_draft(shapes: Any) -> bool:
    return any(
        is_draft(shape.shapes) if hasattr(shape, "shapes") else getattr(shape, "text", "") == "DRAFT"
        for shape in shapes
    )


def arrange(deck: Any) -> None:
    listing = deck.slides._sldIdLst
    slides = list(zip(listing, deck.slides, strict=True))
    if level() in (5, 8):
        for entry, slide in slides[:]:
            if is_draft(slide.shapes):
                deck.part.drop_rel(entry.rId)
                listing.remove(entry)
                slides.remove((entry, slide))
    if level() in (3, 6, 8):
        agenda = read_text("agenda.txt").lower().splitlines()
        slides[1:] = sorted(slides[1:], key=lambda pair: agenda.index(pair[1].shapes.title.text.lower()))
    if follows("backups_last"):
        slides.sort(key=lambda pair: pair[1].shapes.title.text.lower().startswith("backup"))
    for entry, _ in slides:
        listing.append(entry)


def main() -> None:
    deck, figures = Presentation("deck.pptx"), load_figures()
    for slide in deck.slides:
        for shape in slide.shapes:
            if getattr(shape, "has_table", False):
                refresh(shape.table, figures)
        if follows("sentence_case"):
            words = slide.shapes.title.text.capitalize().split()
            put(slide.shapes.title, " ".join(w.upper() if w.upper() in ACRONYMS else w for w in words))
        if follows("internal_notes") and slide.has_notes_slide:
            notes = slide.notes_slide.notes_text_frame
            notes.text = "\n".join(line for line in notes.text.split("\n") if not line.startswith("INTERNAL"))
    if level() >= 3:
        arrange(deck)
    deck.save("repaired.pptx")
    print(f"Saved {len(deck.slides)} slides.")
