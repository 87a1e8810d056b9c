import re
from collections.abc import Callable
from copy import deepcopy
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from docx import Document

from tasks_manifest.kit.markers import follows, level, term
from tasks_manifest.kit.toolbox import cents, percent, read_json, read_table, read_xml


def load_candidates() -> list[dict[str, Any]]:
    if level() in (2, 7):
        return list(read_json("candidates.json"))
    if level() in (4, 8):
        return read_xml("candidates.xml", "candidate")
    if level() == 3:
        rows = read_table("candidates.csv", delimiter=";")
        return [{**row, "salary": row["salary"].replace(",", ".")} for row in rows]
    if level() == 6:
        scale = {row["grade"]: row["salary"] for row in read_table("pay_scale.csv")}
        return [{**row, "salary": scale[row["grade"]]} for row in read_table("candidates.csv")]
    return read_table("candidates.csv")


def parse_date(text: str) -> date:
    return datetime.strptime(text, "%d.%m.%Y" if level() == 3 else "%Y-%m-%d").date()


def salary_of(record: dict[str, Any]) -> Decimal:
    salary = Decimal(record["salary"])
    if follows("pro_rata") and int(record["hours"]) < 40:
        salary = salary * int(record["hours"]) / Decimal(str(term("pro_rata")))
    if follows("shift_allowance") and record["track"] == "shift":
        salary += term("shift_allowance")
    if follows("agency_fee", record["agency"]):
        salary -= salary * percent(term("agency_fee", record["agency"]))
    return cents(salary)


def deadline_of(record: dict[str, Any]) -> date:
    if follows("urgent") and record["track"] == "urgent":
        return parse_date(record["offered"]) + timedelta(term("urgent"))
    day = parse_date(record["offered"]) + timedelta(10)
    if follows("weekend") and day.weekday() > 4:
        while f"{day:%A}" not in term("weekend"):
            day += timedelta(1 if "after" in term("weekend") else -1)
    return day


def values_for(record: dict[str, Any]) -> dict[str, Any]:
    values = {**record, "salary": f"EUR {salary_of(record):,}"}
    days = {key: parse_date(record[key]) for key in ("start", "born")} | {"reply_by": deadline_of(record)}
    for key, day in days.items():
        values[key] = f"{day.day} {day:%B %Y}"
    if follows("trainee_title") and record["track"] == "trainee":
        values["role"] = term("trainee_title") + " " + record["role"]
    if follows("senior_probation") and Decimal(record["salary"]) > term("senior_probation"):
        values["probation"] = 9
    if follows("partner_agency", record["agency"]):
        values["probation"] = term("partner_agency", record["agency"])
    return values


def substitute(paragraph: Any, pattern: str, value: Callable[[re.Match[str]], object]) -> None:
    """A match may span several runs. Its value goes into the first of them."""
    runs = paragraph.runs
    for match in reversed(list(re.finditer(pattern, paragraph.text))):
        offset, new = 0, str(value(match))
        for run in runs:
            text = run.text
            start, end = match.start() - offset, match.end() - offset
            if start < len(text) and end > 0:
                run.text, new = text[: max(start, 0)] + new + text[end:], ""
            offset += len(text)


def fill(paragraph: Any, values: dict[str, Any]) -> None:
    if level() in (5, 6, 8) and (condition := re.match(r"\[if (\w+)\]", paragraph.text)):
        if values[condition[1]] != "yes":
            paragraph._element.getparent().remove(paragraph._element)
        substitute(paragraph, r"\[if \w+\]", lambda _: "")
    if level() == 8:
        choice = r"\[when (\w+)\](.*?)\[otherwise\](.*?)\[end\]"
        substitute(paragraph, choice, lambda match: match[2 if values[match[1]] == "yes" else 3])
    substitute(paragraph, r"\{\{(\w+)\}\}", lambda match: values[match[1]])


def add_benefits(table: Any, reference: str) -> None:
    model = table.rows[-1]._tr
    for benefit in read_table("benefits.csv"):
        if benefit["reference"] == reference:
            table._tbl.append(deepcopy(model))
            for cell in table.rows[-1].cells:
                fill(cell.paragraphs[0], benefit)
    table._tbl.remove(model)


def main() -> None:
    Path("letters").mkdir(exist_ok=True)
    for record in load_candidates():
        if follows("vetting") and record["vetting"] == term("vetting"):
            continue
        document = Document(f"{record['contract']}.docx" if level() in (6, 8) else "template.docx")
        if level() >= 7:
            add_benefits(document.tables[0], record["reference"])
        parts: list[Any] = [document]
        if level() in (3, 6, 7, 8):
            parts += [cell for row in document.tables[0].rows for cell in row.cells]
        if level() >= 4:
            parts += [document.sections[0].header, document.sections[0].footer]
        values = values_for(record)
        for part in parts:
            for paragraph in part.paragraphs:
                fill(paragraph, values)
        document.save(f"letters/{record['reference']}.docx")
        print(f"Wrote the letter for {record['reference']}.")
