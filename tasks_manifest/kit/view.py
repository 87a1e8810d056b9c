"""Prints the working directory's files as text. It is how a simulated backbone looks at a task."""

from pathlib import Path

from tasks_manifest.kit.toolbox import read_pdf, read_text


def show(path: Path) -> str:
    if path.suffix == ".xlsx":
        from openpyxl import load_workbook

        rows = [row for sheet in load_workbook(path) for row in [[f"[{sheet.title}]"], *sheet.values]]
        return "\n".join("\t".join("" if cell is None else str(cell) for cell in row) for row in rows)
    if path.suffix in (".docx", ".pptx"):
        import html
        import re
        from zipfile import ZipFile

        with ZipFile(path) as archive:
            parts = [
                n
                for n in archive.namelist()
                if re.search(r"/(document|header|footer|\w*[sS]lide)\d*\.xml$", n)
            ]
            xml = "".join(archive.read(name).decode() for name in parts)
        xml = re.sub(
            r"</[wa]:(p|tr)>", "\n", re.sub(r"</[wa]:p></w:tc>|</a:p></a:txBody><a:tcPr/>", "\t", xml)
        )
        return html.unescape(re.sub(r"\s*\n\s*", "\n", re.sub(r"<[^>]*>", "", xml)))
    return read_pdf(path) if path.suffix == ".pdf" else read_text(path)


def main() -> None:
    for path in sorted(Path().rglob("*")):
        if path.is_file():
            print(f"==> {path} <==\n{show(path).strip()}\n")
