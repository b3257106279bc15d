"""What Markdown and plain text leave out is no part of the story, and is reported."""

import pytest

from spacy_narrative.formats.documents import ReadOptions
from spacy_narrative.formats.whole_stories import read_whole_stories


@pytest.fixture
def story(saved):
    def words(text, name="a.md"):
        [found] = read_whole_stories(saved(text, name), ReadOptions())
        return " ".join(found.story.split())

    return words


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("rule", ["~~~", "~~~~~~ ", "~~~*~~~"])
def test_tildes_part_scenes(story, caplog, rule, count, gap, line_end):
    scenes = ["Ida left.", "Ben wept.", "Cy ran.", "Di hid."][: count + 1]
    assert story(f"{gap}{rule}{gap}".join(scenes).replace("\n", line_end)) == " ".join(scenes)
    assert not caplog.text


def test_a_fence_that_is_never_closed_hides_nothing(story):
    assert story("Ida left.\n\n```\n\nBen wept.\n") == "Ida left. Ben wept."


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "before, after, notice",
    [
        ("---\ntitle: The Mill\n---\n\n", "", "front matter (3 words)"),
        ("---\n# draft\n\nTitle: A: B\ntags:\n- mill\n...\n", "", "front matter (6 words)"),
        ("+++\ntitle = 'Mill'\n[extra]\nyear = 1901\n+++\n", "", "front matter (5 words)"),
        ("", "```\nx = 1\n\ny = 2\n```\n", "code (4 words)"),
        ("", "~~~python\nrun()\n~~~\n", "code (2 words)"),
        ("", "````md\n```\n~~~\nrun\n````\n", "code (2 words)"),
        ("", "<!-- Ask Ben. -->\n", "comments (2 words)"),
    ],
)
def test_what_is_left_out_is_not_judged_and_has_a_notice(story, caplog, before, after, notice, line_end):
    assert story(f"{before}Ida *left*.\n\n{after}\nBen wept.".replace("\n", line_end)) == "Ida left. Ben wept."
    assert f"leaving out {notice}" in caplog.text


@pytest.mark.parametrize("scene", ['Ida said: "Go."\n\nBen wept.', "Ida: Go.\n\nBen: No.", "# One\n\nBen wept."])
def test_a_scene_between_two_rules_is_no_front_matter(story, scene):
    assert story(f"---\n{scene}\n\n---\n\nCy ran.") == " ".join(f"{scene.lstrip('#')} Cy ran.".split())


@pytest.mark.parametrize("line", ["End of Project Gutenberg texts bored her.", "End of Project Gutenberg's day came."])
def test_prose_about_project_gutenberg_is_kept(story, line):
    assert story(f"Ida read.\n\n{line}\n\nShe slept.", "a.txt") == f"Ida read. {line} She slept."


@pytest.mark.parametrize("line", ["End of the Project Gutenberg EBook of X", "End of Project Gutenberg Etext of X"])
def test_an_old_closing_line_ends_the_book(story, line):
    assert story(f"Ida read.\n\n{line}\n\nTerms.", "a.txt") == "Ida read."
