"""The workflows of project.yml lead somewhere."""

import re
import shutil

from conftest import ROOT
from typer.main import get_command
from weasel.util import load_project_config

from spacy_narrative.cli import steps


def test_each_script_names_steps_and_configs_that_exist_and_each_stored_metric_has_a_script(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    scripts = "\n".join(line for command in load_project_config(tmp_path)["commands"] for line in command["script"])
    labelling = "\n".join(path.read_text() for path in ROOT.glob("assets/*/README.md"))
    assert set(re.findall(r"\bstep ([\w-]+)", scripts + labelling)) == set(get_command(steps.app).commands)
    assert [name for name in re.findall(r"configs/\S+", scripts) if not (ROOT / name).exists()] == []
    written = {
        *re.findall(r"metrics/(\w+)", scripts),
        *re.findall(r"narrative step (\S+)", scripts.replace("-", "_")),
        "performance",
    }
    assert {path.stem for path in (ROOT / "metrics").glob("*.json")} <= written
