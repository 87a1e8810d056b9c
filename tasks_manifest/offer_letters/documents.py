"""The letter's wording, and the Word template that holds it."""

import re
from typing import Any

from tasks_manifest.kit import files

Wording = dict[str, list[str]]
"""Paragraphs by place, with ` | ` between a table's cells. In one place no two start with the same word."""

BENEFIT_ROW = "{{benefit}} | {{provider}}"
_STYLES = ("Normal", "DefaultParagraphFont", "TableNormal", "Header", "HeaderChar", "Footer", "FooterChar")


def wording(level: int, company: str, signer: str, temporary: bool) -> Wording:
    body = [
        "To {{name}}, {{address}}",
        f"We gladly offer you the post of {{{{role}}}} at {company}, under reference {{{{reference}}}}.",
    ]
    if temporary:
        body.append("This contract ends after twelve months.")
    terms = ["Start | {{start}}", "Salary | {{salary}} a year", "Probation | {{probation}} months"]
    text: Wording = {"body": body}
    if level in (1, 2, 4, 5):
        body += [term.replace(" |", ":") for term in terms]
    else:
        text["table"] = [*terms, BENEFIT_ROW] if level >= 7 else terms
    if level in (5, 6, 8):
        body.append("[if relocating]Moving costs from {{address}} are ours.")
    if level == 8:
        body.append("You will work [when remote]from home[otherwise]at our office[end] as a rule.")
    body += ["Please reply by {{reply_by}}.", f"Sincerely, {signer}"]
    if level >= 4:
        text |= {"header": ["Offer {{reference}}"], "footer": ["Personal: for {{name}}, born {{born}}"]}
    return text


def template(text: Wording, split: bool) -> bytes:
    from docx import Document

    document = Document()
    for index, line in enumerate(text["body"]):
        _write(document.add_paragraph(), line, split)
        if index == 1 and "table" in text:
            for row, cells in zip(document.add_table(len(text["table"]), 2).rows, text["table"], strict=True):
                for cell, content in zip(row.cells, cells.split(" | "), strict=True):
                    _write(cell.paragraphs[0], content, split)
    for place in ("header", "footer"):
        for line in text.get(place, []):
            _write(getattr(document.sections[0], place).paragraphs[0], line, split)
    _drop_unused_styles(document)
    return files.office_file(document)


def _drop_unused_styles(document: Any) -> None:
    """The library's blank document has 800 kB of them, which every letter would be slow to copy."""
    styles = document.styles.element
    for style in list(styles):
        if not style.tag.endswith("docDefaults") and getattr(style, "styleId", "") not in _STYLES:
            styles.remove(style)
    for key, relation in list(document.part.rels.items()):
        if relation.reltype.endswith(("stylesWithEffects", "numbering")):
            del document.part.rels[key]


def _write(paragraph: Any, line: str, split: bool) -> None:
    """Word cuts text into runs wherever it was edited, often in the middle of a placeholder."""
    for piece in re.split(r"(\{\{role\}\})", line):
        for run in re.split(r"(?<=\{\{\w\w)|(?<=\})(?=\})", piece) if split else [piece]:
            paragraph.add_run(run).bold = piece == "{{role}}" or None
