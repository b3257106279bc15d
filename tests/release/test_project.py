"""The release's configs, commands and workflows still mean what they meant."""

import shutil

import pytest
from conftest import ROOT
from spacy.util import dict_to_dot, load_config, load_model_from_config
from weasel.util import load_project_config

from spacy_narrative.formats.files import read_json

RELEASED = read_json(ROOT / "tests/release/v1/project.json")


@pytest.mark.parametrize("name", RELEASED["configs"])
def test_a_config_fills_to_the_released_settings(name):
    filled = load_model_from_config(load_config(ROOT / "configs" / name), auto_fill=True).config.interpolate()
    settings = dict_to_dot(filled)
    assert {key: settings.get(key, "missing") for key in RELEASED["configs"][name]} == RELEASED["configs"][name]


def test_commands_and_workflows(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    project = load_project_config(tmp_path)
    assert set(RELEASED["commands"]) <= {command["name"] for command in project["commands"]}
    for name, commands in RELEASED["workflows"].items():
        assert [command for command in project["workflows"][name] if command in commands] == commands
