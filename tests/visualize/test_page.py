import json
import re
import sys
from types import SimpleNamespace

import pytest
from browsing import HOSTILE, click_at_rest, needs_axe, step_back, violations
from conftest import cli, pipeline
from holed_story import CLAPS, DIES
from playwright.sync_api import expect

from spacy_narrative import read_docs, render, review
from spacy_narrative.formats.cast import read_cast

pytestmark = pytest.mark.slow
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
def nlp():
    return pipeline("event_extractor", "character_linker", "event_linker", "recontextualizer")


@pytest.fixture(scope="module")
def novel(nlp):
    return render(nlp(NOVEL), title="The Gate")


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    story, path = (
        "Mary trained hard. She did not fall. John hoped to beat her.",
        tmp_path_factory.mktemp("a") / "a.jsonl",
    )
    rows = [(["She won.", "Xq."], 0), (["She won.", "It melted."], 1), (["She won.", "Tar sang."], 0)]
    path.write_text("".join(json.dumps({"story": story, "endings": a, "label": b}) + "\n" for a, b in rows))
    return cli("render", path, "--no-vectors", "--coherence").stdout


def save(page, name, script, folder):
    """A stock Firefox reports no downloads, so there the script gives what the button saves."""
    button = page.get_by_role("button", name=f"Save {name}").first
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            button.click()
        download.value.save_as(folder / name)
    else:
        (folder / name).write_text(page.evaluate(script), encoding="utf-8")
        button.click()
    return folder / name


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
    for key in (
        "Tab",
        "Tab",
        "Enter",
        "Escape",
        "Tab",
        "Tab",
        "Tab",
        "Tab",
        "Enter",
    ):  # into the help and out, to the tabs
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
        click_at_rest(page.locator(".text .event", has_text=verb).nth(4))
        expect(chosen(page)).to_have_text(verb)
    step_back(page)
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
    assert len(boxes) == 11 and all(above["bottom"] <= below["top"] + 0.01 for above, below in zip(boxes, boxes[1:]))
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
    expect(page.locator(".place")).to_contain_text(["Story 1 of 3", "Story 2 of 3", "Story 3 of 3"])
    expect(page.locator(".endings > ul > li", has_text="labelled as right")).to_contain_text(
        ["She won.", "It melted.", "She won."]
    )
    expect(page.locator(".endings").first).to_contain_text("percentage points")
    expect(page.locator(".coherence").first.locator("li")).to_have_count(2)
    page.get_by_text("Next story").first.click()
    expect(page.locator(".place").nth(1)).to_be_in_viewport()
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


def test_two_lanes_merge_into_a_cast_that_can_be_read(show, novel, tmp_path):
    page = show(novel)
    page.locator(".text [data-who]", has_text="John").first.click()
    page.get_by_label("The same as").select_option(label="Mary")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".lane > button").first).to_have_text("Mary (36)")
    saved = save(page, "cast.csv", "csv(readers[0].data.castColumns, readers[0].cast.rows())", tmp_path)
    rows = {row.name: row.aliases for row in read_cast(saved).rows}
    assert rows["Mary"] == ("Mary", "John") and "John" not in rows


def test_text_stays_text(show, linker):
    doc = linker(f'Mary wrote "{HOSTILE}" on the {HOSTILE} wall.')
    doc._.endings, doc._.ending_scores = [HOSTILE], [1.0]
    page = show(render([doc, linker("")], title=HOSTILE))
    assert page.locator("img").count() == 0 and page.title() == "Stories"
    expect(page.locator(".text").first).to_have_text(doc.text)
    expect(page.locator(".details").last).to_contain_text("No events")


@needs_axe
def test_axe_finds_no_violation(show, tale, stories):
    page = show(tale.html)
    for key in "r1":
        page.keyboard.press(key)
    assert violations(page) == []
    for tab in ("Characters", "Time"):
        page.get_by_role("button", name=tab, exact=True).click()
        assert violations(page) == []
    assert violations(show(stories)) == []


TALE = """A princess lived in the castle. Dullhead met the Princess in the garden.

"Where is the goose?" asked Dullhead.

"It is in the yard," said the Princess. She laughed.

"Fetch it."

Far away lived a miller. His wife carried the baby to the gate. It grunted. It had turned into a pig.

A Pigeon flew over. The Pigeon screamed.

* * *

Dullhead sat in the kitchen in 1890. He counted the spoons. He lit the fire. He fed the cat. He washed the pots. \
He locked the door. In 1870 he had sailed to Spain."""


@pytest.fixture(scope="module")
def tale(tmp_path_factory):
    (text := tmp_path_factory.mktemp("tale") / "tale.txt").write_text(TALE)
    assert cli("extract", text, "--output", reading := text.with_suffix(".spacy")).exit_code == 0
    return SimpleNamespace(reading=reading, html=cli("render", reading).stdout)


def corrected(page, tale, folder):
    [doc] = read_docs(tale.reading, corrections=save(page, "corrections.csv", "readers[0].edits.corrections()", folder))
    return doc


def word(page, text):
    return page.locator(".text [data-who]").get_by_text(text, exact=True).first


def test_a_speaker_and_a_pronoun_are_corrected_and_saved(show, tale, tmp_path):
    page = show(tale.html)
    page.locator(".event", has_text="Fetch").click()
    page.locator(".details li", has_text="Said by").get_by_text("correct").click()
    page.get_by_role("button", name="Not speech").click()
    expect(page.locator(".quote").last).to_have_attribute("data-name", "not speech")
    word(page, "She").click()
    page.get_by_label("Someone else").click()
    page.keyboard.type("Nurse Rook\n")
    expect(word(page, "She")).to_have_attribute("title", "Nurse Rook")
    doc = corrected(page, tale, tmp_path)
    expect(page.locator(".edits")).to_contain_text("2 edits, saved")
    laugh = next(event for event in doc._.events if event.lemma == "laugh")
    assert len(doc._.quotes) == 2 and laugh.characters[0].name == "Nurse Rook"


def test_a_review_goes_by_keyboard_and_doubts_look_doubtful(show, tale):
    page, [doc] = show(tale.html), read_docs(tale.reading)
    spans = [span for one in doc._.characters for span in one.mentions]
    doubts = [span._.character_confidence for span in spans] + [quote.confidence for quote in doc._.quotes]
    expect(page.locator(".text [data-doubtful]")).to_have_count(sum(round(one, 2) < 0.6 for one in doubts))
    page.keyboard.press("r")
    expect(page.locator(".text .asked").first).to_have_text(re.compile(re.escape(review(doc)[0].span.root.text)))
    for key, question in (("j", 2), ("k", 1), ("1", 2), ("0", 3)):
        page.keyboard.press(key)
        expect(page.locator(".details")).to_contain_text(f"Question {question} of")
    page.keyboard.press("u")
    expect(page.locator(".edits")).to_contain_text("1 edit, not saved")


def merge(page, text, other):
    word(page, text).click()
    page.get_by_label("The same as").select_option(label=other)
    page.get_by_role("button", name="Merge", exact=True).click()


def test_edits_outlive_navigation_warn_if_unsaved_and_can_be_undone(show, tale, tmp_path):
    page, warns = show(tale.html), "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    merge(page, "Pigeon", "Dullhead")
    step_back(page)
    expect(word(page, "Pigeon")).to_have_attribute("title", "Dullhead")
    assert page.evaluate(warns)
    corrected(page, tale, tmp_path)
    assert not page.evaluate(warns)
    page.reload()
    expect(word(page, "Pigeon")).to_have_attribute("title", "Dullhead")
    page.get_by_role("button", name="Undo").click()
    expect(word(page, "Pigeon")).to_have_attribute("title", "Pigeon")


def test_a_name_survives_a_merge_with_someone_unnamed_on_the_page_and_in_the_file(show, tale, tmp_path):
    page = show(tale.html)
    merge(page, "Princess", "the miller's wife")
    expect(word(page, "wife")).to_have_attribute("title", "Princess")
    expect(page.locator(".lane > button", has_text="Princess")).to_be_visible()
    expect(page.locator(".edits")).to_contain_text("A cast cannot hold")
    doc = corrected(page, tale, tmp_path)
    assert {doc[one.i : one.i + 1]._.character.name for one in doc if one.text in ("wife", "Princess")} == {"Princess"}


def test_the_place_outlives_back_and_reload_and_the_chapter_box_follows(show, novel):
    page, heading = show(novel), re.compile("CHAPTER 7")
    page.locator(".text h2", has_text=heading).evaluate("heading => heading.scrollIntoView()")
    expect(page.locator(".chapters option:checked")).to_have_text(heading)
    click_at_rest(word(page, "Walter"))
    page.locator(".chapters").select_option(label="CHAPTER 1")
    # Asked in the page: over BiDi, a locator can take a step back within a document for a navigation that never ends.
    walter_comes_into_view = """async () => {
        const word = [...document.querySelectorAll(".text [data-who]")].find(one => one.textContent === "Walter");
        for (let tries = 0; tries < 20; tries++) {
            await new Promise(done => setTimeout(done, 300));
            const { top } = word.getBoundingClientRect();
            if (0 <= top && top < innerHeight) return true;
        }
        return false;
    }"""
    for _ in range(2):
        step_back(page)
        assert page.evaluate(walter_comes_into_view)
    page.reload()
    assert page.evaluate(walter_comes_into_view)


def test_a_characters_verb_gives_just_those_events_and_does_not_stick(show, novel):
    page = show(novel)
    word(page, "Mary").click()
    page.get_by_role("button", name="open (9)").click()
    expect(page.locator(".details h2")).to_have_text("9 events found")
    word(page, "John").click()
    expect(page.locator(".count")).to_contain_text("of 45")


@pytest.mark.parametrize("words, marked", [("baby pig", ["baby", "pig"]), ("pig", ["pig"]), ("pige", ["Pigeon"] * 2)])
def test_search_finds_the_scene_and_marks_whole_words(show, tale, words, marked):
    page = show(tale.html)
    page.keyboard.press("/")
    page.keyboard.type(words)
    expect(page.locator(".details .entry mark")).to_have_text(marked)
    expect(page.locator(".text mark")).to_have_text(marked)


def test_a_similar_event_comes_into_view_on_a_phone(show, novel):
    page = show(novel, width=420)
    page.locator(".lanes").scroll_into_view_if_needed()
    page.locator(".similar .entry").last.click()
    expect(chosen(page)).to_be_in_viewport()


def test_flashbacks_and_scenes_with_their_people(show, tale):
    page = show(tale.html)
    page.get_by_role("button", name="Time", exact=True).click()
    expect(page.locator(".scenes li").last).to_contain_text(re.compile("Scene 2.*kitchen.*Dullhead"))
    page.locator(".flashbacks .entry").last.click()
    expect(chosen(page)).to_have_text("sailed")
    expect(page.locator(".details")).to_contain_text("Date: 1870")


def test_back_returns_to_the_story_that_the_address_names(show, stories):
    page = show(stories)
    for place in (0, 1):
        page.get_by_text("Next story").nth(place).click()
    step_back(page)
    expect(page.locator(".place").nth(1)).to_be_in_viewport()
    assert "story=2" in page.evaluate("location.hash")


def test_a_verdict_that_differs_from_the_label_shows_both(show, stories):
    page = show(stories)
    page.locator(".overview tr", has_text="differs").get_by_role("link").click()
    endings = page.locator(".endings").nth(1)
    expect(endings.locator("> ul > li")).to_contain_text(["the judge's choice", "labelled as right"])
    assert endings.evaluate("pane => pane.scrollHeight <= pane.clientHeight + 1")


@pytest.fixture(scope="module")
def holed(tmp_path_factory):
    (path := tmp_path_factory.mktemp("holed") / "holed.txt").write_text(
        f"{DIES}\n\nIn June she played in the town hall. {CLAPS}"
    )
    return cli("render", path, "--no-vectors", "--continuity").stdout


def test_a_contradiction_shows_both_sentences_and_leads_to_each(show, holed):
    page = show(holed, width=420)
    entries = page.locator(".contradictions li").first.locator(".entry")
    expect(entries).to_have_text([re.compile(f"{DIES}Earlier"), re.compile(f"{CLAPS}Later")])
    for entry, sentence in zip(entries.all(), (DIES, CLAPS)):
        click_at_rest(entry)
        expect(page.locator(".text p", has_text=sentence)).to_be_in_viewport()


def test_a_notebook_gets_the_page_in_a_frame(show, linker, monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(HTML=str, display=shown.append))
    assert render(linker("Mary fell. She wept."), jupyter=True) is None
    frame = show(shown[0]).frame_locator("iframe")
    frame.get_by_text("wept").first.click()
    expect(frame.locator(".details h2")).to_have_text("weep(She, -)")
