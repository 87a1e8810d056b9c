from collections import defaultdict
from copy import deepcopy
from decimal import Decimal
from typing import Any

from pptx import Presentation

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_json, read_table, read_text, read_xml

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
        figures[row["customer"]]["status"] = row["status"]
    return figures


def put(cell: Any, text: str) -> None:
    cell.text_frame.paragraphs[0].runs[0].text = text


def counted(name: str, row: dict[str, Any], quarter: str) -> Decimal:
    value = Decimal(row[quarter])
    if follows("disputed") and row["status"] == "disputed":
        value = cents(value * percent(term("disputed")))
    if follows("kickback", name):
        value = cents(value * (1 - percent(term("kickback", name))))
    return value


def shown(value: Decimal) -> str:
    if follows("negatives") and value < 0:
        return str(term("negatives")).strip("`").replace("1,250.00", f"{-value:,.2f}")
    if follows("zeros") and value == 0:
        return str(term("zeros"))
    if follows("small_figures") and 0 < value < term("small_figures"):
        return "minor"
    if follows("large_figures") and value > term("large_figures"):
        return f"{value:,.2f}*"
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
        values = [counted(row[0].text, figures[row[0].text], header[column].text) for row in rows]
        for row, value in zip(rows, values, strict=True):
            put(row[column], shown(value))
        put(total[column], f"{sum(values):,.2f}")
    for row in rows:
        name = row[0].text
        if follows("resellers") and figures[name]["status"] == "reseller":
            put(row[0], name + " " + term("resellers"))
        if follows("code_name", name):
            put(row[0], "Client " + str(term("code_name", name)))


def qualify_forecasts(shapes: Any) -> None:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            qualify_forecasts(shape.shapes)
        elif getattr(shape, "text", "").startswith("Forecast:"):
            put(shape, shape.text + " " + term("forecasts"))


def restyle(slide: Any) -> None:
    words = slide.shapes.title.text.capitalize().split()
    if follows("backup_titles") and words[0] == "Backup":
        words[0] = term("backup_titles")
    put(slide.shapes.title, " ".join(w.upper() if w.upper() in ACRONYMS else w for w in words))
    if follows("forecasts"):
        qualify_forecasts(slide.shapes)
    if slide.has_notes_slide:
        notes = slide.notes_slide.notes_text_frame
        lines = [line for line in notes.text.split("\n") if not line.startswith("INTERNAL")]
        if follows("source_notes"):
            lines = [term("source_notes") if line.startswith("SOURCE:") else line for line in lines]
        notes.text = "\n".join(lines)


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
    for entry, _ in slides:
        listing.append(entry)


def main() -> None:
    deck, figures = Presentation("deck.pptx"), load_figures()
    if level() >= 3:
        arrange(deck)
    for slide in deck.slides:
        for shape in slide.shapes:
            if getattr(shape, "has_table", False):
                refresh(shape.table, figures)
        restyle(slide)
    deck.save("repaired.pptx")
    print(f"Saved {len(deck.slides)} slides.")
