"""The page in real Chromium."""

import shutil

import pytest

from tests.report.runs import HOSTILE
from tests.support import need

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def browser():
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs anything, raises, or asks for anything but itself."""
    faults = []

    def opened(folder, **options):
        page, address = browser.new_page(offline=True, **options), (folder / "report.html").as_uri()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return page

    yield opened
    assert faults == []


def test_a_reader_drills_down_to_a_masked_leak(visit, small_report):
    page = visit(small_report)
    assert page.locator(".answers h2").first.inner_text() == "Does federation help?"
    assert "Privacy against reward (simulated)" in page.locator("figure").first.text_content()
    assert not page.locator(".drill").is_visible()
    page.locator(".heat button.leaky[data-title^='hetero_cc on']").first.click()
    page.locator(".rounds button.leaky").first.click()
    leak = page.locator(".leak").first
    placeholder = f"[{leak.locator('.badge').inner_text().upper()}]"
    assert placeholder in leak.locator("mark").all_inner_texts()
    assert page.locator(".round pre .added").first.is_visible()
    assert page.locator(".decisions li p").first.inner_text()
    assert page.get_by_role("heading", name="Capability matrix").is_visible()


def test_every_round_of_every_cell_opens(visit, small_run, small_report):
    titles = visit(small_report).evaluate(
        """() => [...document.querySelectorAll(".heat button")].flatMap((square) => {
          square.click();
          return [...document.querySelectorAll(".rounds button")].map((round) => {
            round.click();
            return square.dataset.title + document.querySelector(".round h3").textContent;
          });
        })"""
    )
    assert len(set(titles)) == sum(len(small_run.profiles(cell)) * 3 for cell in small_run.cells())


def test_on_a_phone_in_the_dark_nothing_overflows_and_figures_follow_the_theme(visit, small_report):
    page = visit(small_report, viewport={"width": 360, "height": 740}, color_scheme="dark")
    page.locator(".heat button.leaky").last.click()
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    ink = page.locator("body").evaluate("body => getComputedStyle(body).color")
    assert ink == "rgb(228, 233, 240)"
    assert (
        page.locator("figure text", has_text="(simulated)").first.evaluate("t => getComputedStyle(t).fill")
        == ink
    )


def test_hostile_text_stays_text_in_the_drill_down(visit, hostile_report):
    page = visit(hostile_report)
    page.locator(".heat button").last.click()
    assert page.locator(".leak pre").text_content() == HOSTILE
    assert page.locator(".decisions p").text_content() == HOSTILE
    assert page.locator("#evil, img").count() == 0
