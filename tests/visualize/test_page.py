import shutil
import sys
from types import SimpleNamespace

import pytest
from conftest import cli
from playwright.sync_api import expect, sync_playwright

from spacy_narrative import render

pytestmark = pytest.mark.slow
HOSTILE = "</script><img src=x onerror=document.title='broken'>"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    yield page
    assert not problems


def test_a_story_by_keyboard(page, tmp_path):
    story = '{"story": "Mary trained hard. She did not fall. John hoped to beat her.", '
    story += '"endings": ["She won.", "She melted."]}'
    (tmp_path / "story.jsonl").write_text(story)
    assert cli("render", tmp_path / "story.jsonl", "--output", tmp_path / "story.html").exit_code == 0
    page.goto((tmp_path / "story.html").as_uri())
    expect(page.locator(".text .negated")).to_have_text("fall")
    expect(page.locator(".text .unreal")).to_have_text("beat")
    expect(page.locator(".lane > button")).to_have_text(["Mary (3)", "John (2)"])
    expect(page.locator(".endings .moves li")).to_have_count(6)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".details h2")).to_have_text("not fall(She, -)")
    expect(page.locator(".text .involved")).to_have_text("She")
    expect(page.locator(".details button")).to_have_count(4 + 3)
    page.keyboard.press("End")
    expect(page.locator(".text :focus")).to_have_text("beat")


def test_text_stays_text(page, linker):
    doc = linker(f'Mary wrote "{HOSTILE}" on the {HOSTILE} wall.')
    doc._.endings, doc._.ending_scores = [HOSTILE], [1.0]
    page.set_content(render([doc, linker("")], title=HOSTILE))
    assert page.locator("img").count() == 0 and page.title() == "Stories"
    expect(page.locator(".text").first).to_have_text(doc.text)
    expect(page.locator(".details").last).to_contain_text("No events")


def test_a_long_text_draws_only_what_is_in_view(page, linker):
    page.set_content(render(linker("Mary called John. He came.\n\n" * 400)))
    page.locator(".text button").first.press("End")
    expect(page.locator(".details")).to_contain_text("Event 800 of 800")
    assert page.locator(".track button").count() <= 80


def test_a_notebook_gets_the_page_in_a_frame(page, linker, monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(HTML=str, display=shown.append))
    assert render(linker("Mary fell."), jupyter=True) is None
    page.set_content(shown[0])
    expect(page.frame_locator("iframe").locator(".details h2")).to_have_text("fall(Mary, -)")
