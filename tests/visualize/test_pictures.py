"""A collection's page and its results, in real browsers."""

import re

import pytest
from browsing import HOSTILE, needs_axe, step_back, violations
from conftest import pipeline
from playwright.sync_api import expect

from spacy_narrative import Collection, align, render
from spacy_narrative.visualize.collection import collection_page

pytestmark = pytest.mark.slow
TEXTS = {
    **{
        f"{name} {HOSTILE}": f"🍵 {name} entered the cafe. She ordered tea. She paid the bill."
        for name in ("Susan", "Laura", "Clara")
    },
    "The storm": "A storm wrecked the ship.\n\nThe sailors swam to an island.",
    "The fox": "A crow stole some cheese. A fox praised her voice.",
}
LEFT = "A crow stole some cheese. A fox praised her voice. The crow sang. The fox ate the cheese."
RIGHT = (
    "A raven took some meat. A fox flattered her voice, and praised it. The raven did not sing. The fox ate the meat."
)


@pytest.fixture(scope="module")
def pictures():
    nlp = pipeline("event_extractor", "character_linker", "recontextualizer")
    collection = Collection.build(TEXTS, nlp)
    results = {
        "hits": collection.search("someone pays"),
        "passages": collection.passages("tea"),
        "similar": collection.similar(collection.doc_ids[0]),
        "schemas": collection.schemas(),
        "characters": collection.characters(min_documents=1),
        "alignment": align(nlp(LEFT), nlp(RIGHT)),
    }
    pages = {name: render(result, title=HOSTILE) for name, result in results.items()}
    return pages | {"collection": collection_page(collection, HOSTILE, ["someone pays"])}


@pytest.mark.parametrize("width", [1200, 420])
def test_a_tale_on_the_map_leads_to_its_text_and_its_nearest(show, pictures, width):
    page = show(pictures["collection"], width)
    boxes = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
    expect(page.locator(".map text").first).to_be_visible()
    labels, dots = (page.locator(f".map {tag}").evaluate_all(boxes) for tag in ("text", "circle"))
    assert all(box["height"] >= 12 and box["left"] >= 0 and box["right"] <= width for box in labels)
    centres = [(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2) for dot in dots]
    assert not any(b["left"] < x < b["right"] and b["top"] < y < b["bottom"] for b in labels for x, y in centres)
    page.get_by_label("The storm").click()
    expect(page.locator(".story .text p").last).to_be_in_viewport()
    page.locator(".nearest").get_by_text("The fox").click()
    expect(page.locator(".story h2")).to_have_text("The fox")
    step_back(page)
    expect(page.locator(".story h2")).to_have_text("The storm")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_map_works_by_keyboard(show, pictures):
    page, reached = show(pictures["collection"]), set()
    page.get_by_role("button", name="Schemas").focus()
    page.keyboard.press("Tab")
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
        for _ in range(2):
            page.keyboard.press(key)
            reached.add(page.locator(".map circle:focus").get_attribute("aria-label"))
    page.keyboard.press("Enter")
    expect(page.locator(".story h2")).to_have_text(page.locator(".map circle:focus").get_attribute("aria-label"))
    assert len(reached) > 2


def test_a_search_a_hit_and_a_schema_each_lead_to_the_passage(show, pictures):
    page = show(pictures["collection"])
    page.locator(".word").click()
    page.keyboard.type("sailor")
    page.locator(".listing .entry").click()
    expect(page.locator(".story .passage mark")).to_have_text("sailors")
    page.locator(".word").fill("")
    page.get_by_role("button", name="someone pays").click()
    page.locator(".listing .entry").first.click()
    expect(page.locator(".story .passage mark")).to_have_text("paid")
    page.locator(".story").get_by_role("button", name=re.compile("order")).click()
    expect(page.locator(".tellers li")).to_have_count(3)
    page.locator(".steps .entry").first.click()
    expect(page.locator(".story .passage mark")).to_have_text("entered")


def test_a_hit_alone_opens_its_passage_and_a_schema_lists_its_stories(show, pictures):
    page = show(pictures["hits"])
    page.locator("summary").first.click()
    expect(page.locator("blockquote").first).to_contain_text("entered the cafe")
    page = show(pictures["schemas"])
    page.get_by_text("Its stories").click()
    expect(page.locator("details[open] li")).to_have_count(3)


@pytest.mark.parametrize("width", [1200, 420])
def test_a_verb_shows_its_best_match_beside_it_and_how_they_differ(show, pictures, width):
    page = show(pictures["alignment"], width)
    page.get_by_role("button", name="praised").first.click()
    expect(page.locator(".pair mark")).to_have_text(["praised", "praised"])
    expect(page.locator(".pair h2")).to_have_text(re.compile(r"match: 0\.\d\d"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".pair")).to_contain_text("told as fact on the left, and denied on the right")
    expect(page.locator(".pair .sides")).to_be_in_viewport(ratio=1)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="sing", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".pair")).to_be_hidden()
    assert page.locator("svg line").count() >= 4 and page.evaluate("document.documentElement.scrollWidth") <= width


def test_text_stays_text(show, pictures):
    for html in pictures.values():
        assert (page := show(html)).locator("img").count() == 0 and page.title() == HOSTILE


@needs_axe
def test_axe_finds_no_violation(show, pictures):
    chosen = {"collection": ".map circle", "alignment": ".tellings button"}
    for name, html in pictures.items():
        page = show(html)
        if name in chosen:
            page.locator(chosen[name]).last.click()
        assert violations(page) == [], name
