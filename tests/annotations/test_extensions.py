import pytest
import spacy
from conftest import python
from spacy.tokens import Doc

from spacy_narrative import NarrativeWarning, register_extensions


@pytest.mark.slow
def test_being_installed_overwrites_nothing_and_sets_no_fork_hook():
    script = """
import os
hooks, register = [], os.register_at_fork
os.register_at_fork = lambda **given: hooks.extend(given.values()) or register(**given)
import spacy, sys
from spacy.tokens import Doc
Doc.set_extension("events", default="mine")
doc = spacy.blank("en")("Ivo fell.")
ours = [hook for hook in hooks if "spacy_narrative" in (getattr(hook, "__module__", None) or "")]
print("spacy_narrative" in sys.modules, doc._.events, doc._.characters, ours)
"""
    result = python("-c", script)
    assert result.stdout.strip() == "True mine [] []", result.stderr


@pytest.fixture
def foreign_events():
    Doc.set_extension("events", default="mine", force=True)
    yield
    Doc.remove_extension("events")
    register_extensions()


def test_adding_a_component_takes_a_released_name_over_with_a_warning(parser, foreign_events):
    with pytest.warns(NarrativeWarning, match=r"replaced another extension named doc\._\.events"):
        extractor = spacy.blank("en").add_pipe("event_extractor", config={"pretrained": "events"})
    assert [event.lemma for event in extractor(parser("Ivo fell."))._.events] == ["fall"]


@pytest.mark.filterwarnings("error::spacy_narrative.NarrativeWarning")
def test_our_own_extensions_are_set_again_in_silence():
    register_extensions()
    register_extensions()
    assert spacy.blank("en")("Ivo fell.")._.events == []
