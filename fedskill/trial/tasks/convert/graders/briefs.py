"""Writes the agent's work as text for the judge. Only no work at all gets its reward here."""

import hashlib
import json
import os
import re
import zipfile
from pathlib import Path

LOGS = Path(os.environ.get("VERIFIER_LOGS", "/logs/verifier"))
_FILES, _CHARACTERS = 100, 100_000


def text_of(file: Path) -> str:
    if file.suffix.lower() == ".pdf":
        import pypdf

        return "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
    if file.suffix.lower() == ".xlsx":
        import openpyxl

        return "\n".join(
            f"{sheet.title}: {row}" for sheet in openpyxl.load_workbook(file) for row in sheet.values
        )
    if file.suffix.lower() in (".docx", ".pptx"):
        with zipfile.ZipFile(file) as archive:
            parts = [name for name in archive.namelist() if re.search(r"/(document|slide\d+)\.xml$", name)]
            markup = "".join(archive.read(name).decode() for name in parts)
        return re.sub(r"<[^>]*>", "", re.sub(r"</[wa]:p>", "\n", markup))
    return file.read_text("utf-8")


def main() -> None:
    given = set(json.loads(Path(__file__).with_name("given.json").read_bytes()))
    files = [
        file
        for file in sorted(Path().rglob("*"), key=lambda path: (len(path.parts), path))
        if file.is_file() and not file.is_symlink() and not {".git", "__pycache__", ".keep"} & set(file.parts)
    ]
    inputs = {file for file in files if hashlib.sha256(file.read_bytes()).hexdigest() in given}
    trajectory = LOGS / "trajectory.json"
    steps = json.loads(trajectory.read_bytes())["steps"] if trajectory.exists() else []
    replies = [step["message"] for step in steps if step["source"] == "agent" and step["message"].strip()]
    work = {"the agent's last reply": replies[-1]} if replies else {}
    if not replies and len(inputs) == len(files):
        print("Nothing was delivered.")
        (LOGS / "reward.txt").write_text("0")
        return
    for file in sorted(files, key=inputs.__contains__)[:_FILES]:
        try:
            text = text_of(file)
        except Exception:  # noqa: BLE001
            text = f"[{file.stat().st_size} bytes that cannot be shown as text]"
        left_out = f"\n[{len(text) - _CHARACTERS} characters left out]" * (len(text) > _CHARACTERS)
        work[f"{'given' if file in inputs else 'written'} file {file}"] = text[:_CHARACTERS] + left_out
    if len(files) > _FILES:
        work["files that are not shown"] = str(len(files) - _FILES)
    (LOGS / "work.json").write_text(json.dumps(work))


if __name__ == "__main__":
    main()
