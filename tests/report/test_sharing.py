import csv
import html
import io
import json
import shutil
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
from markdown_it import MarkdownIt
from PIL import Image
from pypdf import PdfReader

from fedskill.protocol.tasks import Truth
from fedskill.records.store import RunStore
from fedskill.report import documents, figures, formats, terminal
from fedskill.report.html import drill
from tests import sweeps
from tests.report.runs import HOSTILE, analyses, audit, cell, save
from tests.report.test_folders import SYNC

SHOWN = " ".join(formats.plain(HOSTILE).split())


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(" ".join(data.split()))


def test_no_planted_value_is_in_any_table_page_figure_or_bundle(small_run, small_report):
    stores = RunStore(small_run.run_dir).cells()
    truths = (store.get(key, Truth) for store in stores for key in store.keys("truth/*/*"))
    planted = {found.value for truth in truths for found in truth.planted}
    files = {path.name: path.read_bytes() for path in small_report.rglob("*.*")}
    with zipfile.ZipFile(small_report / "bundle.zip") as bundle:
        assert not [name for name in bundle.namelist() if "private" in name]
        files |= {f"bundle.zip/{name}": bundle.read(name) for name in bundle.namelist()}
    assert {name.rpartition(".")[2] for name in files} >= {"html", "md", "csv", "tex", "svg", "png", "json"}

    def held_in(data):
        text = html.unescape(data.decode(errors="replace")).replace("\\", "").casefold()
        spellings = {value: {value, json.dumps(value)[1:-1]} for value in planted}
        return {v for v, own in spellings.items() if any(s.replace("\\", "").casefold() in text for s in own)}

    assert held_in(b"\n".join(set(files.values()))) == set()
    # The same search finds them where they are: in the broadcasts that the page shows as diffs.
    sent = small_run.run_dir.glob("cells/raw_sharing-*/private/update/*/*.json")
    assert len(held_in(b"\n".join(path.read_bytes() for path in sent))) > 100


def test_latex_tables_and_figures_have_labels(small_report):
    assert (small_report / "tables/leakage.tex").read_text("utf-8").count(r"\label{tab:leakage}") == 1
    figure = (small_report / "figures/gain.tex").read_text("utf-8")
    assert r"{figures/gain.pdf}" in figure and r"\label{fig:gain}" in figure


def test_the_main_setting_is_drawn_over_one_that_coincides_with_it(tmp_path):
    cells = [cell(name, "a", "10", audit=audit(10, 5), syncs=SYNC) for name in ("hetero_cc", "guarded")]
    (analysis,) = analyses(save(tmp_path, [cell("self_evolve", "a", "00"), *cells]))
    drawn = figures.draw_all(analysis)
    blue, green = (47, 111, 224), (20, 160, 111)
    for name in ("privacy_reward", "learning"):
        plot = np.asarray(Image.open(io.BytesIO(drawn[name].png)))[:400]
        assert (plot == blue).all(axis=2).sum() > 100 + 5 * (plot == green).all(axis=2).sum()


def test_an_unpacked_bundle_gives_the_same_tables(small_report, tmp_path):
    shutil.unpack_archive(small_report / "bundle.zip", tmp_path)
    again = documents.table_files(analyses(tmp_path))
    assert {name: again[name] for name in sweeps.TABLES} == sweeps.tables(small_report)


def test_every_figure_is_saved_in_three_formats_and_says_simulated(small_report):
    for name in ("privacy_reward", "gain", "learning", "library", "families"):
        assert "(simulated)" in (small_report / f"figures/{name}.svg").read_text("utf-8")
        assert (small_report / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert PdfReader(small_report / f"figures/{name}.pdf").metadata.title.endswith("(simulated)")


def test_the_terminal_gets_a_short_summary_or_every_table_within_100_columns(small_run):
    found = analyses(small_run.run_dir)
    short, long = terminal.summary(found), terminal.summary(found, every_table=True)
    assert len(short.splitlines()) < 65
    assert max(map(len, [*short.splitlines(), *long.splitlines()])) <= 100
    assert all(table.title in long for table in found[0].tables.values() if table.shown)


def test_past_its_budget_the_page_abridges_the_largest_cells_and_says_so(small_run, monkeypatch):
    (pool,) = (found.pool for found in analyses(small_run.run_dir))
    sizes = [(r.cell.setting, drill._size(r, pool.details[r.cell])) for r in pool.cells]
    smallest = min(size for setting, size in sizes if setting == "raw_sharing")
    others = sum(size for setting, size in sizes if setting != "raw_sharing")
    monkeypatch.setattr(drill, "TEXT_BUDGET", others + smallest // 2)
    for record, payload in zip(pool.cells, map(json.loads, drill.payloads(pool)), strict=True):
        abridged = record.cell.setting == "raw_sharing"
        assert ("Abridged" in str(payload["remarks"]), not payload["rounds"]) == (abridged, abridged)
        assert sum(turn["count"] for turn in payload["leaks"]) == len(record.audit.leaks)


def test_hostile_text_stays_text_in_the_page_and_its_figures(hostile_report):
    page = Page((hostile_report / "report.html").read_text("utf-8"))
    assert "img" not in page.tags
    assert " ".join(HOSTILE.split()) in page.texts
    drawn = ElementTree.parse(hostile_report / "figures/families.svg").getroot()
    assert any(text.startswith("=1+1 </script><im") for text in drawn.itertext())


def test_hostile_text_stays_text_in_markdown(hostile_report):
    rendered = (
        MarkdownIt("commonmark").enable("table").render((hostile_report / "report.md").read_text("utf-8"))
    )
    page = Page(rendered)
    assert not page.tags & {"img", "a", "em", "script"}
    assert page.texts.count(SHOWN) > 5


def test_hostile_text_stays_text_in_latex(hostile_report):
    escaped = r"\textbar{} \$e\$ \textbackslash{}input\{f\} \& 5\% \_g\_ {[}2J \# h"
    assert escaped in (hostile_report / "tables/families.tex").read_text("utf-8")
    assert not [path for path in hostile_report.glob("tables/*.tex") if r"\input" in path.read_text("utf-8")]


def test_hostile_text_stays_text_in_spreadsheets_and_the_terminal(hostile_report):
    tables = (csv.reader(path.read_text("utf-8").splitlines()) for path in hostile_report.rglob("*.csv"))
    fields = {field for table in tables for row in table for field in row}
    assert "'" + formats.plain(HOSTILE) in fields
    assert not [field for field in fields if field.startswith(("=", "+", "@"))]
    assert "\x1b" not in (hostile_report / "summary.txt").read_text("utf-8")
