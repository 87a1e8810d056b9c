import re
from datetime import datetime
from pathlib import Path
from typing import Any

from tasks_manifest.kit.toolbox import Sections, keyed

LONG_DATE = (
    r"\d\d? (?:January|February|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber) \d{4}"
)


def lines_of(document: Any) -> list[tuple[str, str]]:
    places = {
        "body": [paragraph.text for paragraph in document.paragraphs],
        "table": [" | ".join(c.text for c in row.cells) for table in document.tables for row in table.rows],
        "header": [paragraph.text for paragraph in document.sections[0].header.paragraphs],
        "footer": [paragraph.text for paragraph in document.sections[0].footer.paragraphs],
    }
    return [
        (f"{place} {words[0].rstrip(':,')}", " ".join(words))
        for place, lines in places.items()
        for line in lines
        if (words := line.split())
    ]


def with_iso_dates(line: str) -> str:
    """So that a right day in the wrong style fails only the check of style."""
    return re.sub(LONG_DATE, lambda day: f"{datetime.strptime(day[0], '%d %B %Y'):%Y-%m-%d}", line)


def observe() -> Sections:
    from docx import Document

    sections: Sections = {"lines": {}, "layout": {}, "house_dates": {}, "files": {}}
    for path in sorted(Path("letters").iterdir()):
        if path.suffix != ".docx":
            continue
        document = Document(str(path))
        lines = lines_of(document)
        bold = "".join(run.text for paragraph in document.paragraphs for run in paragraph.runs if run.bold)
        sections["lines"] |= keyed((f"{path.stem} {key}", with_iso_dates(line)) for key, line in lines)
        sections["layout"][f"{path.stem} order"] = ", ".join(key for key, _ in lines)
        sections["layout"][f"{path.stem} bold"] = bold
        dates = [day for _, line in lines for day in re.findall(LONG_DATE, line)]
        sections["house_dates"][path.stem] = sum(not day.startswith("0") for day in dates)
        sections["files"][path.stem] = True
    return sections
