"""Whatever is written in a format is read back from it, and no damage ends in a crash."""

import csv
import html
import io
import json
import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privacy import Unreadable, read
from privacy.readers import markup, records, sql
from tests.privacy.test_formats import FILES

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
PIECES = [
    "Hope",
    "ü",
    "7",
    " ",
    "'",
    '"',
    ",",
    ";",
    "(",
    ")",
    "--",
    "//",
    "/*",
    "<b>",
    "&",
    "\\",
    "NULL",
    "\n",
]
CELLS = st.lists(st.sampled_from([*PIECES, "insert into t values (1)"]), max_size=5).map("".join)
TABLES = st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=1, max_size=3)
HEADER = ["key", "first name"]


def tables_in(blocks):
    return [block for block in blocks if isinstance(block, list)]


@seeded
@given(TABLES)
def test_sqlites_own_dump_gives_its_rows(rows):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute('CREATE TABLE t (key varchar(9), "first name" decimal(9, 2), CHECK (1 < 2))')
        database.executemany("INSERT INTO t VALUES (?, ?)", [(a, f"x{b}") for a, b in rows])
        text = "\n".join(database.iterdump())
    assert tables_in(sql.dump(text)) == [[HEADER, *([a, f"x{b}"] for a, b in rows)]]


@seeded
@given(TABLES)
def test_mysql_and_postgres_escapes_are_undone(rows):
    escapes = str.maketrans({"\\": "\\\\", "\n": "\\n", "'": "\\'", '"': '\\"'})
    escaped = [[cell.translate(escapes) for cell in row] for row in rows]
    values = ",".join(f"('{a}', '{b}')" for a, b in escaped)
    copied = "".join(f"{a}\t{b}\n" for a, b in escaped)
    for text in (
        f"INSERT INTO `t` (`key`, `first name`) VALUES {values};",
        f'COPY t (key, "first name") FROM stdin;\n{copied}\\.\n',
    ):
        assert tables_in(sql.dump(text)) == [[HEADER, *rows]]


@seeded
@given(TABLES)
def test_an_html_table_gives_its_cells_however_they_are_marked_up(rows):
    def marked(cell):
        return f"<td>{html.escape(cell[:2])}<span><wbr>{html.escape(cell[2:])}"

    page = "<table>" + "".join("<tr>" + "".join(map(marked, row)) for row in rows)
    (table,) = tables_in(markup.html(page))
    assert [[cell.split() for cell in row] for row in table] == [
        [cell.split() for cell in row] for row in rows
    ]


def values_of(fields):
    return {value for field in fields for value in field.values}


@seeded
@given(TABLES)
def test_comments_and_template_tags_change_no_value(rows):
    text = json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows], indent=1)
    plain = values_of(records.json_document(text))
    assert values_of(records.json_document(text.replace('"\n', '", // said\n'))) - {"said"} >= plain
    assert values_of(records.yaml_documents("{{- if .On }}\n" + text + "\n{% endif %}")) >= plain


@seeded
@given(TABLES, st.sampled_from(",;\t|"))
def test_a_table_keeps_its_cells(rows, delimiter):
    rows = [[f"x{cell}x" for cell in row] for row in rows]
    csv.writer(out := io.StringIO(), delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([HEADER, *rows])
    assert values_of(records.table(out.getvalue())) >= {row[0] for row in rows}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_and_no_cause_quotes_it(name):
    draw, original = random.Random(name), FILES[name]()
    for _ in range(5):
        data = bytearray(original if isinstance(original, bytes) else original.encode())
        at = draw.randrange(len(data))
        data[at : at + draw.choice([1, 4, len(data)])] = draw.randbytes(draw.choice([0, 1, 4]))
        try:
            assert read(name, bytes(data)).name == name
        except Unreadable as error:
            assert "Hope" not in str(error)
