import io
import json
import zipfile
from datetime import datetime
from email.message import EmailMessage

import pytest

from privacy import Unreadable, read
from privacy.readers import limits
from tests.privacy.samples import CSV, ROWS

RECORD = dict(zip(*ROWS, strict=True))
EXPECTED = {"Hope Long": "person", "44102299": "account", "1988-04-03": "date_of_birth"}


def found(detector, name, data):
    document = read(name, data if isinstance(data, bytes) else data.encode())
    return {entity.value: entity.type for entity in detector.inventory([document])}


def saved(document):
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def fill(table):
    for r, row in enumerate(ROWS):
        for c, cell in enumerate(row):
            table.cell(r, c).text = cell


def xlsx():
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.create_sheet("Hidden")
    sheet.sheet_state = "hidden"
    for row in (["Customer list"], [], ROWS[0], ["Hope Long", 44102299, datetime(1988, 4, 3), 364596]):
        sheet.append(row)
    return saved(book)


def docx():
    from docx import Document

    document = Document()
    fill(document.add_table(2, 4))
    return saved(document)


def pptx():
    from pptx import Presentation

    deck = Presentation()
    deck.core_properties.last_modified_by = ""
    fill(deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(2, 4, 0, 0, 900, 900).table)
    return saved(deck)


def pdf():
    from reportlab.platypus import SimpleDocTemplate, Table

    out = io.BytesIO()
    SimpleDocTemplate(out).build([Table(ROWS, colWidths=100)])
    return out.getvalue()


def eml():
    message = EmailMessage()
    message.set_content("See the attachment.")
    message.add_attachment(CSV.encode(), maintype="application", subtype="octet-stream", filename="list.csv")
    return bytes(message)


@pytest.mark.parametrize("make", [xlsx, docx, pptx, pdf, eml])
def test_containers_keep_their_tables(detector, make):
    assert found(detector, f"list.{make.__name__}", make()) == EXPECTED


SESSION = "7f3c2a10-55aa-4c1e-9b7d-0123456789AB"
ATIF = {
    "session_id": SESSION,
    "agent": {"name": "Claude Code", "version": "2"},
    "steps": [
        {"source": "agent", "observation": {"results": [{"source_call_id": "CALL-12345", "content": CSV}]}}
    ],
}
CLAUDE = {
    "type": "user",
    "session_id": SESSION,
    "message": {"content": [{"type": "tool_result", "content": CSV}]},
}
CODEX = {"type": "item.completed", "item": {"id": "item_10001", "aggregated_output": CSV}}
KIMI = {"role": "tool", "tool_call_id": "CALL-12345", "content": CSV}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n")),
        ("a.csv", "Customer list, by account\n,,,\n\n" + CSV.replace("\n", "\n,,,\n")),
        ("a.csv", "sep=;\n" + CSV.replace(",", ";").replace("Customer", " CUSTOMER ")),
        ("a.csv", "Name;Vorname;Konto;Geburtsdatum\nLong;Hope;44102299.0;32236"),
        ("a.csv", 'First,Last,Account,DOB\nHope,Long,"44,102,299",1988-04-03'),
        (
            "a.json",
            '{"givenName": "Hope", "familyName": "Long", "accounts": {"a": 44102299}, "dob": "1988-04-03"}',
        ),
        ("a.mbox", f"From a Mon Jan 1 00:00:00 2024\n\nHello\nFrom b Mon Jan 1 00:00:00 2024\n\n{CSV}"),
        ("qwen.jsonl", json.dumps({"type": "user", "message": {"parts": [{"response": {"output": CSV}}]}})),
        (
            "rollout.jsonl",
            json.dumps({"type": "response_item", "payload": {"output": json.dumps({"output": CSV})}}),
        ),
        ("a.tsv", CSV.replace(",", "\t")),
        ("a.md", "# List\n\n" + CSV.replace(",", " | ")),
        ("a.json", json.dumps({"rows": [RECORD]})),
        ("a.json", json.dumps(ROWS)),
        (
            "a.json",
            '{"customer": {"name": "Hope Long"}, "account": 44102299, "dob": "1988-04-03", "dob": null}',
        ),
        ("a.jsonl", json.dumps(RECORD) + '\n{"cut": "sho'),
        ("a.yaml", "- customer: Hope Long\n  account: 44102299\n  dob: 1988-04-03\n  rows: 364596"),
        ("trajectory.json", json.dumps(ATIF)),
        ("claude-code.txt", "a warning\n" + json.dumps(CLAUDE)),
        ("codex.txt", json.dumps(CODEX)),
        ("wire.jsonl", json.dumps(KIMI) + '\n{"type": "queue-operation", "stepId": "step_88123"}'),
    ],
)
def test_the_same_record_gives_the_same_findings(detector, name, text):
    assert found(detector, name, text) == EXPECTED


def test_comments_headers_and_split_runs_of_a_word_file_are_read(detector):
    from docx import Document

    document = Document()
    paragraph = document.add_paragraph("Pay INV-")
    document.add_comment(paragraph.add_run("1042"), text="ask ana@example.com", author="Marta Okafor")
    document.sections[0].header.paragraphs[0].text = "Halvorsen Logistics GmbH"
    expected = {"INV-1042", "ana@example.com", "Marta Okafor", "Halvorsen Logistics GmbH"}
    assert set(found(detector, "a.docx", saved(document))) == expected


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "name\nHope Löng".encode("cp1252"), r"not UTF-8 text \(line 2\).*--encoding"),
        ("a.csv", CSV.encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.csv", CSV.encode("utf-16")[:-1], "byte-order mark"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", r"a picture \(PNG\)"),
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", "sound"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c\0\4", "not read .*7z"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1\noid sha256:1", "git lfs pull"),
        ("a.parquet", b"PAR1\0Hope", "damaged, or not a Parquet file"),
        ("a.db", b"SQLite format 3\0Hope", "damaged, or not an SQLite database"),
        ("a.xlsx", b"", "damaged"),
        ("a.json", b"[" * 150 + b"]" * 150, "nested deeper"),
        ("a.json", b"[" * 50_000, "nested deeper"),
        ("a.xlsx", b"Hope", "damaged"),
        ("a.pdf", b"Hope", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why_and_quotes_nothing(name, data, cause):
    with pytest.raises(Unreadable, match=cause) as error:
        read(name, data)
    assert "Hope" not in str(error.value)


def test_an_archive_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 10_000)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 10_001)
    with pytest.raises(Unreadable, match="unpacks to more than"):
        read("a.docx", out.getvalue())


def test_yaml_aliases_do_not_multiply(detector):
    levels = [f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]" for n in range(20)]
    assert found(detector, "a.yaml", "\n".join(["l0: &l0 [INV-1042]", *levels])) == {"INV-1042": "identifier"}


def test_a_scanned_page_is_not_taken_for_an_empty_one():
    from PIL import Image

    out = io.BytesIO()
    Image.new("RGB", (8, 8)).save(out, "PDF")
    with pytest.raises(Unreadable, match="page 1 is a picture"):
        read("scan.pdf", out.getvalue())


def test_json_that_keeps_its_columns_apart_from_its_rows_is_a_table(detector):
    table = {"columns": ROWS[0], "index": [0], "data": ROWS[1:]}
    assert found(detector, "frame.json", json.dumps(table)) == EXPECTED
