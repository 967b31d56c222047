import re
import shutil
from pathlib import Path

import polars as pl
import pytest

from confusion import report
from tests.report.cases import NAMES, case

pytestmark = pytest.mark.tools


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert path, "Chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path, request):
    def open_page(name, width=390, **options):
        path, events = tmp_path / "report.html", []
        report.write(case(name, request), path)
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        request.addfinalizer(page.close)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked.url))
        page.goto(path.as_uri())
        return page, events

    return open_page


@pytest.mark.parametrize("name", NAMES)
def test_no_error_no_request_and_no_sideways_scroll_on_a_phone(visit, name):
    page, events = visit(name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert events == []


@pytest.mark.parametrize("name", NAMES)
def test_axe_finds_nothing(visit, name):
    axe = Path(__file__).parents[2] / ".venv/axe/node_modules/axe-core/axe.min.js"
    for scheme, width in (("light", 1100), ("dark", 390)):
        page, _ = visit(name, width, color_scheme=scheme)
        # The rows of a table are all alike, and axe takes minutes over thousands.
        page.evaluate("document.querySelectorAll('tr:nth-child(n + 31)').forEach(r => r.remove())")
        page.evaluate(axe.read_text())
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def test_the_dark_theme(visit):
    page, _ = visit("history", color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 25, 31)"


def test_the_first_click_puts_the_worst_first_and_scrolls_to_it(visit):
    page, _ = visit("imagenet", 1100)
    table, box = (page.locator(f"#classes {what}").first for what in ("table", ".scroll"))

    def column(i):
        return table.evaluate(f"t => [...t.tBodies[0].rows].map(row => +row.cells[{i}].dataset.v)")

    box.evaluate("box => box.scrollTop = 5000")
    for descending in (False, True):
        table.get_by_role("button", name="F1").click()
        assert column(7) == sorted(column(7), reverse=descending)
    assert box.evaluate("box => box.scrollTop") == 0
    table.get_by_role("button", name="Missed").click()
    assert column(1) == sorted(column(1), reverse=True)


def test_a_class_is_found_and_opens_to_both_directions(visit, data):
    page, _ = visit("imagenet")
    box, tally = (page.locator(f"#classes .filter {what}").first for what in ("input", "output"))
    box.fill("no such thing")
    assert tally.inner_text() == "No match"
    box.fill("Goldfish ")
    rows = page.locator("#classes table").first.locator("tbody tr:visible")
    assert rows.locator("summary").all_inner_texts() == ["goldfish"]
    rows.locator("summary").click()
    wrong = pl.read_csv(data / "imagenet.csv").filter(pl.col("actual") != pl.col("predicted"))
    for text, side in zip(
        rows.locator("p").all_inner_texts(), ("actual", "predicted"), strict=True
    ):
        assert sum(map(int, re.findall(r"\((\d+)\)(?:,| and|$)", text))) == (wrong[side] == 1).sum()


def test_a_box_that_scrolls_says_so_and_takes_focus(visit):
    page, _ = visit("20 classes")
    box = page.locator("#matrix .scroll")
    box.locator(".cue").wait_for()
    assert box.get_attribute("tabindex") == "0"


def test_the_page_is_complete_without_javascript(visit):
    page, _ = visit("20 classes", java_script_enabled=False)
    assert page.locator("#classes table").first.locator("tbody tr").count() == 20


def test_the_matrix_keeps_its_row_names_when_it_is_scrolled(visit):
    page, _ = visit("20 classes")
    name = page.locator("#matrix tbody th").first
    page.locator("#matrix .scroll").evaluate("box => box.scrollLeft = 300")
    assert name.bounding_box()["x"] >= 0


@pytest.mark.parametrize("name", ["scores", "where and when"])
def test_the_column_that_decides_is_in_view_on_a_phone(visit, name):
    page, _ = visit(name)
    boxes = [heading.bounding_box() for heading in page.locator("thead .decides").all()]
    assert boxes
    assert all(box["x"] + box["width"] <= 390 for box in boxes)


def test_a_long_table_is_skipped_by_keyboard(visit):
    page, _ = visit("imagenet", 1100)
    page.locator("#classes a.skip").first.press("Enter")
    assert page.evaluate("document.activeElement.className") == "skipped"


def test_the_banner_links_to_its_rule(visit):
    page, _ = visit("history")
    target = page.locator(".banner a").first.get_attribute("href")
    assert "Recall in each group" in page.locator(target).inner_text()
