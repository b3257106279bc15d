"""The pipelines that commands build run no parser on a text, or run it once, however the text is wrapped."""

import json

import pytest
import spacy
from conftest import cli

TEXT = "Rafi trained\nall winter. “I’ll win,” he\nsaid."
FILES = {"a.txt": TEXT, "a.jsonl": json.dumps({"story": TEXT, "endings": ["He wept.", "He won."], "label": 1})}


@pytest.mark.parametrize(
    "command, name, times",
    [
        ("extract", "a.txt", 0),
        ("extract --events events", "a.txt", 1),
        ("render --no-vectors", "a.txt", 0),
        pytest.param("render --no-vectors --scorer recontext", "a.jsonl", 0, marks=pytest.mark.slow),
        pytest.param("score --scorer recontext", "a.jsonl", 1, marks=pytest.mark.slow),
    ],
)
def test_each_text_is_parsed_at_most_once(saved, monkeypatch, command, name, times):
    parsed = []

    def noting(nlp):
        def note(model, docs, is_train):
            parsed.extend(token.text for doc in docs for token in doc)
            return forward(model, docs, is_train)

        if nlp.has_pipe("parser"):
            model = nlp.get_pipe("parser").model
            forward, model._func = model._func, note
        return nlp

    load = spacy.load
    monkeypatch.setattr(spacy, "load", lambda *arguments, **options: noting(load(*arguments, **options)))
    assert cli(*command.split(), saved(FILES[name], name)).exit_code == 0
    assert parsed.count("trained") == times
