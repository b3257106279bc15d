import json
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import cli, pipeline
from playwright.sync_api import expect, sync_playwright

from spacy_narrative import Collection, align, render
from spacy_narrative.formats.cast import read_cast

pytestmark = pytest.mark.slow
HOSTILE = "</script><img src=x onerror=document.title='broken'>"
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
BROWSERS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
GUESTS = ("Peter", "Susan", "Henry", "Laura", "Martin", "Clara", "Walter", "Ruth", "Edmund")
NOVEL = "\n\n".join(
    paragraph
    for number, guest in enumerate(GUESTS, 1)
    for paragraph in (
        f"CHAPTER {number}",
        f"Mary opened gate number {number}. John thanked Mary.",
        f'"I found the lantern," said {guest} to Mary.',
        *["The rain was heavy all day, and the lane was deep in mud from the old mill to the far edge of town."] * 3,
        f"John followed {guest}.",
    )
)


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module", params=BROWSERS)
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
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "page.html").as_uri())
        return page

    for name, listener in listeners.items():
        page.on(name, listener)
    yield open_page
    for name, listener in listeners.items():
        page.remove_listener(name, listener)
    assert not problems


@pytest.fixture(scope="module")
def nlp():
    return pipeline("event_extractor", "character_linker", "recontextualizer")


@pytest.fixture(scope="module")
def novel(nlp):
    return render(nlp(NOVEL), title="The Gate")


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    story = {"story": "Mary trained hard. She did not fall. John hoped to beat her.", "label": 0}
    path = tmp_path_factory.mktemp("stories") / "stories.jsonl"
    path.write_text(
        "".join(json.dumps({**story, "endings": ["She won.", other]}) + "\n" for other in ("Xq.", "It melted."))
    )
    return cli("render", path, "--no-vectors", "--coherence").stdout


@pytest.fixture(scope="module")
def pictures(nlp):
    texts = {
        f"{name} {HOSTILE}": f"{name} entered the cafe. She ordered tea. She paid the bill." for name in GUESTS[:3]
    }
    collection = Collection.build(texts, nlp)
    results = {
        "map": collection,
        "hits": collection.search("someone pays"),
        "similar": collection.similar(collection.doc_ids[0]),
    }
    results |= {"schemas": collection.schemas(), "alignment": align(*nlp.pipe(list(texts.values())[:2]))}
    return {name: render(result, title=HOSTILE) for name, result in results.items()}


def chosen(page):
    return page.locator(".text [aria-current]")


def test_the_browsers_find_reads_across_verbs_and_the_page_has_its_own_search(show, novel):
    page = show(novel)
    assert page.evaluate("window.find('Mary opened gate number 7')")
    page.locator(".word").click()
    page.keyboard.type("gate number 7")
    expect(page.locator(".details .entry")).to_have_text([re.compile("opened gate number 7.*CHAPTER 7")])
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("follow")
    page.locator(".who").select_option(label="Ruth")
    expect(page.locator(".count")).to_have_text("1 of 1")
    page.locator(".role").select_option("agent")
    expect(page.locator(".count")).to_have_text("– of 0")


def test_the_search_box_takes_keys_and_lets_the_keyboard_go(show, novel):
    page = show(novel)
    page.keyboard.press("/")
    page.keyboard.type("open[c?")  # each of the last three is a shortcut elsewhere
    expect(page.locator(".word")).to_have_value("open[c?")
    for key in ("Backspace", "Backspace", "Backspace", "Enter", "Enter", "Shift+Enter"):
        page.keyboard.press(key)
    expect(page.locator(".count")).to_have_text("2 of 9")
    for key, control in (("Tab", ".who"), ("Shift+Tab", ".word"), ("Shift+Tab", ".chapters")):
        page.keyboard.press(key)
        expect(page.locator(control)).to_be_focused()


def test_tab_passes_every_control_and_keys_work_them(show, novel):
    page = show(novel)
    page.locator(".chapters").focus()
    for control in (".word", ".who", ".role", ".back", ".forward", "[data-shows=speakers]", "[data-shows=names]"):
        page.keyboard.press("Tab")
        expect(page.locator(control)).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator("article")).to_have_class(re.compile("names"))
    for key in ("Tab", "Enter", "Escape", "Tab", "Tab", "Tab", "Tab", "Enter"):  # into the help and out, to the tabs
        page.keyboard.press(key)
    expect(page.locator(".details h2")).to_have_text("11 characters")


def test_chapters_can_be_jumped_to(show, novel):
    page = show(novel)
    page.locator(".chapters").select_option(label="CHAPTER 6")
    expect(page.locator(".text h2", has_text="CHAPTER 6")).to_be_in_viewport()


def test_a_characters_events_go_both_ways_with_a_count_and_stay_centred(show, novel):
    page = show(novel)
    page.locator(".who").select_option(label="Mary")
    page.locator(".role").select_option("patient")
    for button in (".forward",) * 4 + (".back",):
        page.locator(button).click()
    expect(page.locator(".count")).to_have_text("4 of 9")
    expect(chosen(page)).to_have_text("thanked")
    mark, frame = chosen(page).bounding_box(), page.locator(".text").bounding_box()
    assert (mark["y"] - frame["y"]) / frame["height"] == pytest.approx(0.5, abs=0.1)


def test_the_address_holds_the_selection(show, novel):
    page = show(novel)
    for verb in ("thanked", "found"):
        page.locator(".text .event", has_text=verb).nth(4).click()
    page.evaluate("history.back()")
    expect(chosen(page)).to_have_text("thanked")
    page.reload()
    expect(page.locator(".details")).to_contain_text("Event 22 of 45")
    expect(chosen(page)).to_be_in_viewport()


def test_similar_events_are_in_view_and_can_be_told_apart(show, novel):
    page = show(novel)
    page.locator(".details").evaluate("panel => panel.scrollTop = 9999")
    page.locator(".text .event", has_text="found").first.click()
    entries = page.locator(".similar .entry")
    expect(entries.first).to_be_in_viewport()
    assert len(set(texts := entries.all_inner_texts())) == 5
    assert all("lantern" in text and "CHAPTER" in text for text in texts)


def test_lanes_show_the_main_cast_and_fit_a_phone(show, novel):
    page = show(novel, width=420)
    assert page.locator(".lane").count() == 6
    assert sorted(page.locator(".lane > button").all_inner_texts()[:2]) == ["John (18)", "Mary (27)"]
    page.get_by_text("more of the other").click()
    boxes = page.locator(".lane").evaluate_all("lanes => lanes.map(lane => lane.getBoundingClientRect().toJSON())")
    assert len(boxes) == 11 and all(above["bottom"] <= below["top"] for above, below in zip(boxes, boxes[1:]))
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_the_keyboard_moves_by_event_paragraph_chapter_and_character(show, novel):
    page = show(novel)
    moves = {"ArrowRight": 2, "ArrowDown": 3, "]": 6, "n": 7, "End": 45, "[": 36, "Home": 1}
    for key, event in moves.items():
        page.keyboard.press(key)
        expect(page.locator(".details")).to_contain_text(f"Event {event} of 45")
    page.keyboard.press("c")
    expect(page.locator(".lane > [aria-pressed=true]")).to_have_text("John (18)")
    page.keyboard.press("?")
    expect(page.locator("dialog")).to_be_visible()


def test_print_gives_the_whole_text(show, novel, browser):
    page = show(novel)
    if browser.browser_type.name == "chromium":
        assert len(re.findall(rb"/Type /Page\b", page.pdf())) > 2
    else:  # Firefox cannot be told to print, so its rules for print are put on the screen
        page = show(novel.replace("@media print", "@media all"))
        assert page.locator(".text").evaluate(
            "text => text.scrollHeight <= text.clientHeight + 1 && text.clientHeight > 2000"
        )


def test_several_stories_with_endings_are_explained(show, stories):
    page = show(stories)
    expect(page.locator(".place")).to_contain_text(["Story 1 of 2", "Story 2 of 2"])
    expect(page.locator(".endings > ul > li", has_text="labelled as right")).to_contain_text(["She won."] * 2)
    expect(page.locator(".endings").first).to_contain_text("percentage points")
    expect(page.locator(".coherence").first.locator("li")).to_have_count(2)
    page.get_by_text("Next story").click()
    expect(page.locator(".place").last).to_be_in_viewport()
    expect(page.locator(".text .negated").last).to_have_text("fall")


def test_labels_are_plain_words_with_the_term_beside_them(show, novel):
    text = show(novel).locator("article").inner_text()
    for term in ("realis", "oblique", "attended to"):
        assert len(re.findall(rf"\w \((?:not )?{term}\)", text)) == text.count(term) > 0


def test_speakers_a_characters_page_and_the_network(show, novel):
    page = show(novel)
    expect(page.locator(".quote").first).to_have_attribute("title", "Peter to Mary")
    page.locator(".quote [data-who]").first.click()
    expect(page.locator(".details")).to_contain_text(re.compile("Peter.*find.*follow.*Speaks to.*Mary"))
    page.get_by_role("button", name="Network").click()
    expect(page.locator(".details svg circle")).to_have_count(11)


def test_two_lanes_merge_into_a_cast_that_can_be_read(show, novel, tmp_path, browser):
    page = show(novel)
    page.locator(".text [data-who]", has_text="John").first.click()
    page.get_by_label("The same as").select_option(label="Mary")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".lane > button").first).to_have_text("Mary (36)")
    if browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            page.get_by_text("Save cast.csv").click()
        download.value.save_as(tmp_path / "cast.csv")
    else:  # a stock Firefox reports no downloads
        (tmp_path / "cast.csv").write_text(page.evaluate("readers[0].cast.csv()"), encoding="utf-8")
    rows = {row.name: row.aliases for row in read_cast(tmp_path / "cast.csv").rows}
    assert rows["Mary"] == ("Mary", "John") and "John" not in rows


def test_text_stays_text(show, linker, pictures):
    doc = linker(f'Mary wrote "{HOSTILE}" on the {HOSTILE} wall.')
    doc._.endings, doc._.ending_scores = [HOSTILE], [1.0]
    page = show(render([doc, linker("")], title=HOSTILE))
    assert page.locator("img").count() == 0 and page.title() == "Stories"
    expect(page.locator(".text").first).to_have_text(doc.text)
    expect(page.locator(".details").last).to_contain_text("No events")
    for html in pictures.values():
        assert show(html).locator("img").count() == 0 and page.title() == HOSTILE


def test_two_tellings_have_lines_between_them(show, pictures):
    expect(show(pictures["alignment"]).locator("svg line")).to_have_count(3)


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core, which `make test` gets with npm")
def test_axe_finds_no_violation(show, novel, stories, pictures, browser):
    def violations(page):
        page.evaluate(f"{AXE.read_text(encoding='utf-8')}; null")
        return [(rule["id"], rule["nodes"][0]["html"]) for rule in page.evaluate("axe.run()")["violations"]]

    page = show(novel)
    page.locator(".text [data-who]").first.click()
    assert violations(page) == []
    for html in (stories, *pictures.values()) if browser.browser_type.name == "chromium" else ():
        assert violations(show(html)) == []


def test_a_notebook_gets_the_page_in_a_frame(show, linker, monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(HTML=str, display=shown.append))
    assert render(linker("Mary fell. She wept."), jupyter=True) is None
    frame = show(shown[0]).frame_locator("iframe")
    frame.get_by_text("wept").first.click()
    expect(frame.locator(".details h2")).to_have_text("weep(She, -)")
