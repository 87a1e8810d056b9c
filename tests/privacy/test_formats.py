import bz2
import gzip
import io
import json
import lzma
import sqlite3
import struct
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date

import pytest

from privacy import Unreadable, read
from privacy.readers import limits, sheets
from privacy.readers.formats import parts
from tests.privacy import samples
from tests.privacy.samples import CSV, PNG, ROWS, tarred, zipped
from tests.privacy.test_readers import EXPECTED, found, pdf, saved, xlsx

TYPED = ["Hope Long", 44102299, date(1988, 4, 3), 364596]
COLUMNS = "(customer text, account int, dob date, rows int, PRIMARY KEY (account), KEY by_day (dob))"
VALUES = "('Hope Long',44102299,'1988-04-03',364596)"
PAGE = (
    "<style>p {color: red}</style><table><tr><th>Customer<th>Account<th>DOB<th>Rows"
    "<tr><td><mark>Ho</mark>pe\n  Lo<wbr>ng<td>44102299<td>1988&#45;04-03<td>364596</table>"
)


def database(script=""):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            f"CREATE TABLE 'a\"b' (customer, account, dob, rows); INSERT INTO 'a\"b' VALUES {VALUES};{script}"
        )
        return connection.serialize()


def parquet():
    import pyarrow.parquet

    out = io.BytesIO()
    record = {"customer": TYPED[0], "bank": {"account": TYPED[1]}, "dob": TYPED[2], "rows": TYPED[3]}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([record]), out)
    return out.getvalue()


def xls():
    import xlwt

    sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
    book.owner = ""
    for column, (header, value) in enumerate(zip(ROWS[0], TYPED, strict=True)):
        sheet.write(0, column, header)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str="D-MMM-YY" if header == "DOB" else "0"))
    return saved(book)


def npz():
    import numpy

    out = io.BytesIO()
    numpy.savez_compressed(out, numpy.array([tuple(ROWS[1])], [(n, "U12") for n in ROWS[0]]), numpy.eye(2))
    return out.getvalue()


def locked(password):
    import pypdf

    writer, out = pypdf.PdfWriter(io.BytesIO(pdf())), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out)
    return out.getvalue()


FILES = {
    "excel.txt": lambda: CSV.replace(",", "\t").encode("utf-16"),
    "a.csv.gz": lambda: gzip.compress(CSV.encode()),
    "a.csv.bz2": lambda: bz2.compress(CSV.encode()),
    "a.csv.xz": lambda: lzma.compress(CSV.encode()),
    "a.tgz": lambda: tarred({"./in/a.csv": CSV.encode()}),
    "a.skill": lambda: zipped({"in/": "", "in/b.tar": tarred({"a.xlsx": xlsx()}, "w"), "__MACOSX/._b": PNG}),
    "windows.zip": lambda: zipped({"in\\a.csv": CSV, "in\\.DS_Store": PNG}),
    "a.anything": database,
    "a.parquet": parquet,
    "a.npz": npz,
    "a.xls": xls,
    "export.xls": lambda: PAGE,
    "a.ods": lambda: samples.open_document("spreadsheet", samples.open_table(ROWS)),
    "a.odt": lambda: samples.open_document("text", samples.open_table(ROWS)),
    "a.msg": lambda: samples.outlook(CSV),
    "a.pdf": lambda: locked(""),
    "a.html": lambda: PAGE,
    "form.html": lambda: (
        '<dl><dt>Customer</dt><dd>Hope Long</dd></dl><input name="account" value="44102299">'
        "<!-- DOB: 1988-04-03 -->"
    ),
    "a.rtf": lambda: (
        r"{\rtf1\ansi{\header Customer: H\'6fpe Lo\u110?g\par}Account: 44102299\par DOB: 1988-04-03}"
    ),
    "mysql.sql": lambda: f"CREATE TABLE `t` {COLUMNS};\nINSERT INTO `t` VALUES {VALUES};",
    "postgres.sql": lambda: "COPY public.t (customer, account, dob, rows) FROM stdin;\n" + "\t".join(ROWS[1]),
    "mac.sql": lambda: "COPY t (customer, account, dob, rows) FROM stdin;\r" + "\t".join(ROWS[1]) + "\r\\.",
    "seed.sql": lambda: (
        "INSERT INTO t (customer, account) VALUES (/* it's */ 'Hope Long', -- DOB: 1988-04-03\n44102299)"
    ),
    "server.sql": lambda: (
        "INSERT [dbo].[t] ([Customer], [Account], [DOB]) VALUES (N'Hope Long', CAST(44102299 AS bigint), "
        "CAST(N'1988-04-03' AS Date))\nGO"
    ),
    "settings.json": lambda: '{ // DOB: 1988-04-03\n customer: "Hope Long", /* } */ "account": 44102299, }',
    "values.yaml": lambda: (
        "{{- if .Values.on }}\ncustomer:\n  - Hope Long\nimage: {{ .Values.image }}:1\n"
        "account: 44102299\n{{- end }}\ndob: 1988-04-03"
    ),
    "a.yaml.j2": lambda: (
        "{% for x in y %}\n- customer:\n   - Hope Long\n  account: 44102299\n  dob: 1988-04-03"
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_findings(detector, name):
    assert found(detector, name, data := FILES[name]()) == EXPECTED
    assert not any(part.note for part in parts(name, data if isinstance(data, bytes) else data.encode()))


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        (
            "a.json",
            '[{"customer": "Hope Long", "account": 44102299,\n"dob": "1988-04-03", "r',
            "JSON at line 2",
        ),
        ("a.yaml", "customer: Hope Long\n\taccount: 44102299\ndob: 1988-04-03", "YAML at line 2"),
        ("a.csv", CSV.replace("\n", '\n",,,\n', 1), "quote opened at line 2"),
    ],
)
def test_faulty_syntax_is_still_read_and_noted(detector, name, text, note):
    assert found(detector, name, text) == EXPECTED
    assert note in parts(name, text.encode())[0].note


def test_the_encoding_is_for_text_that_is_neither_utf8_nor_marked():
    for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16"):
        assert read("a.txt", "Jürgen".encode(encoding), encoding="cp1252").text == "Jürgen"
    assert read("a.txt", "Hope".encode("utf-16-le"), encoding="utf-16-le").text == "Hope"
    with pytest.raises(Unreadable, match="a picture"):
        read("a.png", PNG, encoding="latin-1")


def flagged(archive):
    at = archive.index(b"PK\x01\x02") + 8
    return archive[:at] + b"\1" + archive[at + 1 :]


def understated():
    archive = zipped({"a.txt": "x" * 5000})
    return archive.replace(struct.pack("<I", 5000), struct.pack("<I", 10))


def nested(levels):
    return zipped({"a.zip": nested(levels - 1)} if levels > 1 else {"a.txt": "x"})


def repeated():
    row = '<table:table-row table:number-rows-repeated="1000000">'
    table = samples.open_table([["x"] * 20]).replace("<table:table-row>", row)
    return samples.open_document("spreadsheet", table)


REFUSALS = [
    (lambda: locked("secret"), "password-protected"),
    (lambda: flagged(zipped({"a.txt": "x"})), "password-protected"),
    (lambda: samples.compound({"EncryptedPackage": b""}), "password-protected"),
    (lambda: samples.compound({"WordDocument": b""}), "old Word file"),
    (lambda: zipped({"a.txt": "x"}, zipfile.ZIP_BZIP2), "another method"),
    (lambda: zipped({"a.txt": "x"})[:-30], "damaged, or not a zip"),
    (understated, "damaged, or not a zip"),
    (lambda: gzip.compress(CSV.encode())[:-9], "damaged, or not a gzip"),
    (lambda: tarred({"a": b"x"}, "w")[:1024] + b"x" * 1024, "cannot be listed"),
    (lambda: nested(limits.ARCHIVE_DEPTH + 1), "nested deeper than 5"),
    (lambda: database(f"CREATE TABLE p AS SELECT x'{PNG.hex() * 9}' AS photo"), "a picture"),
    (lambda: database("CREATE TABLE p AS SELECT CAST(x'4afc' AS text)"), "--encoding"),
    (repeated, "more than"),
]


@pytest.mark.parametrize(("make", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_refusal_gives_the_true_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read("file", make())


def test_limits_hold_across_the_archives_inside_one_file(monkeypatch):
    assert read("a.zip", nested(limits.ARCHIVE_DEPTH)).text.endswith("x")
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 10_000)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 5)
    large, many = gzip.compress(b"x" * 6000), zipped({"a": "", "b": ""})
    read("a.zip", zipped({"a.gz": large, "b.zip": many}))
    with pytest.raises(Unreadable, match="more than 10,000 bytes"):
        read("a.zip", zipped({"a.gz": large, "b.gz": large}))
    with pytest.raises(Unreadable, match="more than 5 parts"):
        read("a.zip", zipped({"a.zip": many, "b.zip": many}))


@pytest.mark.heavy
def test_a_bomb_is_refused_under_a_memory_cap(tmp_path):
    (bomb := tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(20_000_000)) * 500)
    program = (
        "import pathlib, resource, sys; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))\n"
        "import privacy; privacy.read('bomb.gz', pathlib.Path(sys.argv[1]).read_bytes())"
    )
    done = subprocess.run([sys.executable, "-c", program, bomb], capture_output=True, text=True)
    assert "unpacks to more than 200,000,000 bytes" in done.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(Unreadable, match="`parquet` extra"):
        read("a.parquet", b"PAR1\0PAR1")


def test_a_sparse_workbook_is_read_as_a_compact_one_is(detector, monkeypatch):
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(xlsx()))
    book["Hidden"]["A5"], book["Hidden"]["B5"] = "Marta Okafor", 4111111111111111
    compact = found(detector, "a.xlsx", saved(book))
    assert compact.keys() == {*EXPECTED, "Marta Okafor", "4111111111111111"}
    book["Hidden"]["XFD9000"] = 1
    monkeypatch.setattr(sheets, "_at_once", None)
    assert found(detector, "a.xlsx", saved(book)) == compact


def test_a_view_is_not_run_and_a_search_index_is_no_fault(detector):
    script = (
        "CREATE VIEW v AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n) SELECT i FROM n;"
        "CREATE VIRTUAL TABLE f USING fts5(body);"
        f"INSERT INTO f VALUES ('see INV-1042 {' '.join(f'and so {n}' for n in range(50))}')"
    )
    assert found(detector, "a.db", database(script)).keys() >= {*EXPECTED, "INV-1042"}


def page(side, lines, invisible=False, in_form=False):
    from PIL import Image
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(out := io.BytesIO(), pagesize=(600, 800))
    if in_form:
        canvas.beginForm("scan")
    canvas.drawImage(ImageReader(Image.new("L", (2, 2))), 0, 0, 600 * side, 800 * side)
    if in_form:
        canvas.endForm()
        canvas.doForm("scan")
    text = canvas.beginText(20, 780)
    text.setTextRenderMode(3 * invisible)
    text.textLines(["Received on Monday at the front desk"] * lines)
    canvas.drawText(text)
    canvas.save()
    return out.getvalue()


def test_a_stamp_does_not_make_a_scan_readable_and_a_logo_does_not_make_a_scan():
    for scan in (page(1, 1), page(0.8, 3, in_form=True)):
        with pytest.raises(Unreadable, match="page 1 is mostly a picture") as error:
            read("a.pdf", scan)
        assert "Received" in error.value.part.text
    for readable in (page(0.2, 1), page(1, 40), page(1, 1, invisible=True)):
        assert "Received" in read("a.pdf", readable).text


def test_a_word_file_that_holds_a_scan_is_unread():
    import docx
    from PIL import Image

    def letter(inches):
        Image.new("L", (2, 2)).save(picture := io.BytesIO(), "PNG")
        (document := docx.Document()).add_picture(picture, docx.shared.Inches(inches))
        document.add_paragraph("Received")
        return saved(document)

    assert "Received" in read("a.docx", letter(1)).text
    with pytest.raises(Unreadable, match="mostly a picture"):
        read("a.docx", letter(7))


def test_rows_that_wait_in_a_write_ahead_log_are_not_overlooked(cli):
    cli({"data/a.txt": "", "skills/a.md": "Ask Hope Long."})
    with closing(sqlite3.connect("live.db")) as connection:
        connection.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t AS SELECT 'Hope Long' AS customer")
        code, out, _ = cli({}, "--private", "live.db")
        assert (code, "-wal file" in out) == (2, True)
    code, out, _ = cli({}, "--private", "live.db", "--format", "json")
    assert (code, len(json.loads(out)["leaks"])) == (1, 1)
