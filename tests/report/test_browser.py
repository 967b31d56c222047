import shutil

import pytest

from confusion import report
from tests.report.cases import NAMES, case

pytestmark = pytest.mark.browser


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
    def open_page(name, **options):
        path, events = tmp_path / "report.html", []
        report.write(case(name, request), path)
        page = browser.new_page(viewport={"width": 390, "height": 800}, **options)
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


def test_sorting_and_filtering(visit):
    page, _ = visit("imagenet")
    table = page.locator("#classes table").first

    def f1():
        return table.evaluate(
            "t => [...t.tBodies[0].rows].map(row => parseFloat(row.cells[6].textContent))"
        )

    before = f1()
    assert before != sorted(before)
    for descending in (False, True):
        table.get_by_role("button", name="F1").click()
        assert f1() == sorted(before, reverse=descending)
    page.locator("#classes input").fill("goldfish")
    assert table.locator("tbody th:visible").all_inner_texts() == ["goldfish"]


def test_the_page_is_complete_without_javascript(visit):
    page, _ = visit("20 classes", java_script_enabled=False)
    assert page.locator("#classes table").first.locator("tbody tr").count() == 20
