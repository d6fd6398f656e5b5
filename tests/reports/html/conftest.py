import pytest

from support.browser import FOLLOW_ADDRESS, PATIENCE_MS, Reader
from support.running import need


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, folder):
    """Opens a page. The test fails if the page logs an error or asks for anything but itself."""
    faults, pages = [], []

    def opened(path, width=1300, **options):
        page = browser.new_page(viewport={"width": width, "height": 1100}, offline=True, **options)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(FOLLOW_ADDRESS)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "request",
            lambda request: request.url.partition("#")[0] != path.as_uri() and faults.append(request.url),
        )
        page.goto(path.as_uri())
        return Reader(page).settle() if options.get("java_script_enabled", True) else Reader(page)

    yield opened
    for page in pages:
        page.close()
    assert faults == []
