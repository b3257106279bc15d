"""The fixtures of the tests that open a page in Chromium and in Firefox."""

import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = "</script><img src=x onerror=document.title='broken'>"
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
BROWSERS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
needs_axe = pytest.mark.skipif(not AXE.exists(), reason="needs axe-core, which `make test` gets with npm")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


# On a busy machine the driver can lose a click or a step back. A fault of the page fails all three tries.
@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.flaky(reruns=2)) for name in BROWSERS])
def browser(playwright, request):
    path = next(filter(None, map(shutil.which, BROWSERS[request.param])), None)
    if path is None:
        pytest.skip(f"needs {request.param} on the PATH")
    if request.param == "firefox":  # a stock Firefox speaks WebDriver BiDi
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    else:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


@pytest.fixture
def show(page, tmp_path):
    """Open a page from a file. It may raise no error, and ask for nothing."""
    problems = []
    listeners = {"pageerror": lambda error: problems.append(error)}
    listeners["request"] = lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url)

    def open_page(html, width=1200):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.html").write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    for name, listener in listeners.items():
        page.on(name, listener)
    yield open_page
    page.evaluate("location.protocol === 'file:' && localStorage.clear()")
    page.evaluate("typeof readers === 'undefined' || readers.forEach((reader) => (reader.edits.list = []))")
    for name, listener in listeners.items():
        page.remove_listener(name, listener)
    assert not problems


def violations(page):
    page.evaluate(f"{AXE.read_text(encoding='utf-8')}; null")
    return [(rule["id"], rule["nodes"][0]["html"]) for rule in page.evaluate("axe.run()")["violations"]]


def click_at_rest(locator):
    """Paragraphs get their true height as they come into view, so a word moves for some frames after a scroll."""
    locator.evaluate("""async (word) => {
        for (let still = 0, last = null; still < 10; ) {
            if (!still) word.scrollIntoView({ block: "center" });
            await new Promise((done) => setTimeout(done, 30));
            const { top } = word.getBoundingClientRect();
            [still, last] = [last === null || Math.abs(top - last) < 1 ? still + 1 : 0, top];
        }
    }""")
    locator.click()


def step_back(page):
    page.evaluate("new Promise((done) => { onpopstate = () => done(); history.back(); })")
