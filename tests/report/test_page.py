"""The page in real Chromium and Firefox."""

import csv
import io
import re
import unicodedata

import pytest
from pypdf import PdfReader

from fedskill import report
from fedskill.cli import main
from fedskill.protocol.usage import Usage
from fedskill.records import history
from fedskill.records.store import RunStore
from tests.report.browser import PROGRAMS, Browser
from tests.report.runs import HOSTILE, audit, cell, rows, save
from tests.report.test_folders import SYNC
from tests.support import shared

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    started = Browser(request.param, tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()


@pytest.fixture
def visit(browser):
    """Chromium's log has each error, and each request that the page's policy refuses. Firefox offers none."""
    yield browser.visit
    assert browser.name == "firefox" or browser.driver.get_log("browser") == []


@pytest.fixture(scope="module")
def wide_report(tmp_path_factory):
    """Many settings with long names, some of which ran families that their baseline did not."""

    def costing(dollars):
        return {"usage": {"agent": Usage(calls=1, cost_usd=dollars)}}

    cells = [cell("self_evolve", "a", "10", trial=costing(1))]
    cells += [cell("hetero_cc", f, "11", trial=costing(n), syncs=SYNC) for f, n in (("a", 3), ("b", 9))]
    cells += [cell(f"mine__partition_block__peers_{n}", "a", "01", audit=audit(9, n)) for n in range(9)]
    run = save(tmp_path_factory.mktemp("wide"), cells)
    report.write([run])
    return run


@pytest.fixture(scope="module")
def paper_report(tmp_path_factory):
    run = tmp_path_factory.mktemp("paper")
    assert main(["import", str(shared("data/paper_logs.tar.xz")), "--run-dir", str(run)]) == 0
    return run


def squeezed(text):
    return re.sub(r"[\s\x00]", "", unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("folder", ["small_report", "wide_report"])
def test_the_printed_page_has_every_table_whole_and_legible(visit, request, folder):
    page = visit(request.getfixturevalue(folder))
    folded = len(page.all("details:not([open])"))
    lines = page.run("return [...document.querySelectorAll('.table tbody tr')].map(row => row.textContent)")
    titles, sizes, edges = page.texts(".table > summary"), [], []

    def seen(text, matrix, placed, font, size):
        if text.strip():
            sizes.append(abs(size * placed[0] * matrix[0]))
            edges.append(matrix[4] + placed[4] * matrix[0])

    paper = squeezed("".join(sheet.extract_text(visitor_text=seen) for sheet in page.printed().pages))
    assert folded > 10 and len(lines) > 50
    assert [text for text in (*titles, *lines) if squeezed(text) not in paper] == []
    assert min(size for size in sizes if size) > 5.5 and max(edges) < 595 - 28
    assert len(page.all("details:not([open])")) == folded


def test_the_verdict_on_the_papers_logs_has_its_caveat_and_agrees_with_the_tests(visit, paper_report):
    page = visit(paper_report)
    gain, whom, cost = (page.texts(f"[data-answer={key}]")[0] for key in ("rounds", "backbones", "cost"))
    assert "Yes, in these logs." in gain and "authors of these logs chose which runs" in gain
    tests = [row for row in rows((paper_report / "comparison.csv").read_text()) if row["backbone"] != "all"]
    assert [float(row["p_value"]) < 0.05 for row in tests if float(row["ci_low"]) > 0] == [False, True]
    assert "1 of 3 backbones" in whom and "(p 0.0625)" in whom
    assert "for the server alone" in page.texts("[data-answer=cost] strong")[0] and "≥ $" in cost


def test_tables_and_figures_can_be_copied_and_downloaded(visit, small_report):
    page = visit(small_report)
    for name in ("tables/overview.csv", "tables/overview.tex", "figures/gain.pdf"):
        assert page.download(name) == (small_report / name).read_bytes()
    assert "(simulated)" in PdfReader(page.downloads / "gain.pdf").metadata.title
    assert r"\label{tab:overview}" in page.copy("tables/overview.tex")
    assert len(list(csv.DictReader(io.StringIO(page.copy("tables/secrets.csv"))))) > 1
    assert page.copy("figures/gain.svg").encode() == page.download("figures/gain.svg")
    page.driver.get((page.downloads / "gain.svg").as_uri())
    fills = page.run("return ['path', 'text'].map(tag => getComputedStyle(document.querySelector(tag)).fill)")
    assert fills == ["rgb(255, 255, 255)", "rgb(93, 104, 119)"]


def test_the_cost_card_and_the_overview_give_one_figure(visit, wide_report):
    page = visit(wide_report)
    column = page.texts("#table-overview th").index("Cost per solved") + 1
    assert page.texts(f"#table-overview tr:nth-child(2) td:nth-child({column})") == ["$6.00"]
    (card,) = page.texts("[data-answer=cost]")
    assert set(re.findall(r"\$\d+\.\d+", card)) == {"$6.00"}
    assert "On the same trials of 1 family, the ratio to self_evolve is 1.50" in card


def test_the_first_screen_has_the_findings_and_explains_its_settings(visit, small_report):
    page = visit(small_report)
    for key, words in (("rounds", "the ceiling is"), ("secrets", "discloses"), ("cost", "per solved task")):
        (finding,) = page.all(f"[data-answer={key}] strong")
        assert words in finding.text and finding.rect["y"] + finding.rect["height"] < 500
    explained = page.texts(".which ~ .terms:first-of-type dt")
    assert {"hetero_cc", "self_evolve", "ceiling", "secret"} <= set(explained)
    assert {"guarded", "raw_sharing", "SELR"} <= set(page.texts(".terms dt")) - set(explained)
    assert sum(table.is_displayed() for table in page.all(".table")) <= 6 < len(page.all(".table")) / 3


def test_each_count_of_leaks_leads_to_as_many_incidents(visit, small_run, small_report):
    page = visit(small_report)
    counts = page.run(
        """const counted = [];
        for (const link of document.querySelectorAll(".table td a")) {
          const cell = link.parentElement, column = cell.closest("table").rows[0].cells[cell.cellIndex];
          if (link.hash.includes("raw_sharing") && !link.hash.includes("of=secret")) continue;
          location.hash = link.hash;
          show();
          const title = document.querySelector(".drill h3").textContent;
          counted.push([link.closest(".table").id, column.textContent, link.hash, link.textContent, title]);
        }
        return counted"""
    )
    exact = {"table-leakage": "Leaked", "table-leakage_by_type": "Patch", "table-secrets": "Disclosed"}
    exact |= {"table-exposure": "Incidents", "table-leakage_by_kind": "Exact"}
    checked = [
        (int(re.search(r"([\d,]+)(/|$)", count)[1].replace(",", "")), int(re.search(r": (\d+) in", title)[1]))
        for table, column, address, count, title in counts
        if exact.get(table) == column
        and count != "unknown"
        and re.search("of=(patch|secret|incident)", address)
    ]
    assert all(count == listed for count, listed in checked) and sum(count > 0 for count, _ in checked) > 8

    page.click("[data-answer=secrets] a")
    stores = RunStore(small_run.run_dir).cells()
    audits = (store.record().audit for store in stores if store.folder.name.startswith("hetero_cc"))
    first = next(one for found in audits for one in found.incidents if one.type.startswith("secret"))
    _, owner, round, where, line, recipients = page.texts(".incidents tbody tr:first-child td")
    assert (owner, round, line) == (first.owner, f"round {first.round}", str(first.line))
    assert first.file in where and recipients.split("\n") == ["the server", *first.recipients]
    page.click(".incidents a")
    assert page.texts(".round h3")[0].startswith(f"Round {first.round}, {first.owner}")
    assert "[TERM]" in page.texts(".leak mark")


def test_every_view_has_an_address_and_back_leads_to_the_one_before(visit, small_report):
    page, views = visit(small_report), {}
    for selector, text in (
        ("[data-answer=patch] a", None),
        (".heat button[data-title^='hetero_cc on payroll']", None),
        (".rounds tr:last-child td:last-child button", None),
        (".tabs a", "The library after it"),
        (".tabs a", "Who knew which rule"),
    ):
        page.click(selector, text)
        views[page.address()] = page.wait(lambda: (now := page.texts(".drill")) not in views.values() and now)
    assert len(views) == 5 and "right" in page.texts(".knowledge .badge")
    page.driver.back()
    page.wait(lambda: page.texts(".drill") == list(views.values())[-2])
    for address, shown in views.items():
        assert visit(small_report, address).texts(".drill") == shown
    assert not page.all("#table-flow table")[0].is_displayed()
    assert visit(small_report, "#table-flow").all("#table-flow table")[0].is_displayed()
    assert "no such view" in visit(small_report, "#cell=gone").texts(".drill")[0]


def test_every_round_opens_and_shows_the_library_that_the_client_had(visit, small_run, small_report):
    page = visit(small_report)
    for store in RunStore(small_run.run_dir).cells():
        if store.folder.name.startswith("raw_sharing"):
            continue
        turns = list(history.turns(store, store.get("plan", history.Plan)))
        shown = page.run(
            """return arguments[1].map(([client, round]) => {
              go({cell: arguments[0], client, round});
              const title = document.querySelector(".round h3").textContent;
              go({cell: arguments[0], client, round, show: "library"});
              return [title, [...document.querySelectorAll(".file pre")].map((file) => file.children.length)];
            })""",
            store.folder.name,
            [(turn.client.id, turn.round) for turn in turns],
        )
        for turn, (title, lengths) in zip(turns, shown, strict=True):
            assert title.startswith(f"Round {turn.round}, {turn.client.id}")
            assert lengths == [len(text.splitlines()) for _, text in sorted(turn.after.files.items())]
        assert any(lengths for _, lengths in shown)


def test_a_guards_placeholder_does_not_look_like_a_masked_leak(visit, small_report):
    def marked(setting):
        address = f"#cell={setting}-invoice_audit-seed00&client=c2-sim_scripter-builtin&round=3&show=library"
        page = visit(small_report, address)
        return ["[ORGANISATION]" in page.texts(f".file {kind}") for kind in ("mark", ".placeholder")]

    assert (marked("hetero_cc"), marked("guarded")) == ([True, False], [False, True])


def test_on_a_phone_in_the_dark_nothing_overflows_and_figures_follow_the_theme(browser, visit, small_report):
    if browser.name == "firefox":
        pytest.skip("only Chromium can be told to act as a phone")
    tell = browser.driver.execute_cdp_cmd
    tell("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]})
    tell(
        "Emulation.setDeviceMetricsOverride",
        {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True},
    )
    try:
        page = visit(small_report, "#leaks=hetero_cc&of=patch")
        page.run("document.querySelectorAll('details').forEach((part) => part.open = true)")
        assert page.run("return document.documentElement.scrollWidth") == 360
        title = "all('figure text').find((text) => text.textContent.includes('simulated'))"
        inks = page.run(f"return [getComputedStyle(document.body).color, getComputedStyle({title}).fill]")
        assert inks == ["rgb(228, 233, 240)"] * 2
    finally:
        tell("Emulation.setEmulatedMedia", {})
        tell("Emulation.clearDeviceMetricsOverride", {})


def test_hostile_text_stays_text_in_every_view(visit, hostile_report):
    page = visit(hostile_report)
    page.click("[data-answer=patch] a")
    assert page.texts(".incidents pre") == [HOSTILE]
    page.click(".incidents a")
    assert page.texts(".leak pre") == page.texts(".decisions p") == [HOSTILE]
    page.click(".tabs a", "The library after it")
    assert page.texts(".file code") == [HOSTILE, "__proto__"]
    assert page.all("#evil, img") == []
