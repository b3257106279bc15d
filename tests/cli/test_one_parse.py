"""The pipelines that commands build parse each text once, however it is wrapped."""

import json

import pytest
import spacy
from conftest import cli

TEXT = "Rafi trained\nall winter. “I’ll win,” he\nsaid."
FILES = {"a.txt": TEXT, "a.jsonl": json.dumps({"story": TEXT, "endings": ["He wept.", "He won."], "label": 1})}


@pytest.mark.parametrize(
    "command, name",
    [
        ("extract", "a.txt"),
        ("render --no-vectors", "a.txt"),
        pytest.param("render --no-vectors --scorer recontext", "a.jsonl", marks=pytest.mark.slow),
        pytest.param("score --scorer recontext", "a.jsonl", marks=pytest.mark.slow),
    ],
)
def test_each_text_is_parsed_once(saved, monkeypatch, command, name):
    parsed = []

    def noting(nlp):
        def note(model, docs, is_train):
            parsed.extend(token.text for doc in docs for token in doc)
            return forward(model, docs, is_train)

        model = nlp.get_pipe("parser").model
        forward, model._func = model._func, note
        return nlp

    load = spacy.load
    monkeypatch.setattr(spacy, "load", lambda *arguments, **options: noting(load(*arguments, **options)))
    assert cli(*command.split(), saved(FILES[name], name)).exit_code == 0
    assert parsed.count("trained") == 1
