import pytest
from playwright.sync_api import sync_playwright

from support.needs import program


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=quiet)
        yield chromium
        chromium.close()


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a run's report offline. It may ask for nothing else, and raise no error."""
    complaints, contexts = [], []

    def open(run, fragment="", **options):
        file = tmp_path / "report.html"
        file.write_text(run.report().html, "utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.is_navigation_request() or complaints.append(sent.url))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda said: complaints.append(str(said)))
        page.goto(file.as_uri() + fragment)
        return page

    yield open
    for context in contexts:
        context.close()
    assert complaints == []
