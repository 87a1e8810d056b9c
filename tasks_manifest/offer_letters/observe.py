from pathlib import Path
from typing import Any

from tasks_manifest.kit.toolbox import Sections, keyed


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


def observe() -> Sections:
    from docx import Document

    sections: Sections = {"lines": {}, "layout": {}, "files": {}}
    for path in sorted(Path("letters").iterdir()):
        if path.suffix != ".docx":
            continue
        document = Document(str(path))
        lines = lines_of(document)
        bold = "".join(run.text for paragraph in document.paragraphs for run in paragraph.runs if run.bold)
        sections["lines"] |= keyed((f"{path.stem} {key}", line) for key, line in lines)
        sections["layout"][f"{path.stem} order"] = ", ".join(key for key, _ in lines)
        sections["layout"][f"{path.stem} bold"] = bold
        sections["files"][f"{path.stem} letter"] = True
    return sections
