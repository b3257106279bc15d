"""`spacy project assets --extra`, with a local repository in GitHub's place."""

import re
import shutil
import subprocess

import pytest
from conftest import ROOT
from weasel.cli.assets import convert_asset_url, project_assets
from weasel.util import load_project_config

from spacy_narrative.datasets import litbank, locate
from spacy_narrative.errors import InputError


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "clone/assets").mkdir(parents=True)
    shutil.copy(ROOT / "project.yml", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.delenv("NARRATIVE_DATA", raising=False)
    return tmp_path / "clone"


def test_each_fetched_asset_names_a_commit(clone):
    fetched = [asset for asset in load_project_config(clone)["assets"] if asset.get("extra")]
    assert fetched[0]["url"].endswith("/dbamman/litbank/zip/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8")
    for asset in fetched:
        assert re.search(r"/[0-9a-f]{40}\b", asset["url"]) and convert_asset_url(asset["url"]) == asset["url"]


@pytest.mark.slow
def test_a_fresh_clone_fetches_litbank_and_reads_it(clone, tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *arguments], cwd=repository, check=True, capture_output=True)

    repository, archive = tmp_path / "litbank", tmp_path / "archive"
    for name, text in (("events/tsv/62_mars.tsv", "Ann\tO\nran\tEVENT\n"), ("events/brat/62_mars.tsv", "other")):
        (repository / name).parent.mkdir(parents=True)
        (repository / name).write_text(text)
    git("init")
    git("add", ".")
    git("commit", "-m", "Test")
    git("archive", "--format=zip", "--prefix=litbank-3e50db0/", f"--output={archive}", "HEAD")  # as GitHub makes it
    variables, fetched = load_project_config(clone)["vars"], {}
    for asset in load_project_config(clone)["assets"]:
        for name, address in variables.items():
            if asset.get("url", "").startswith(f"{address}/"):
                file = tmp_path / name / asset["url"].removeprefix(f"{address}/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(name)
                fetched[asset["dest"].removeprefix("assets/")] = name
    overrides = {f"vars.{name}": str(tmp_path / name) for name in fetched.values()}
    archives = ("litbank", "gum", "inscript", "aesop", "pdnc", "fantasycoref", "fairytaleqa")
    overrides |= {f"vars.{name}": str(archive) for name in archives}
    assert len(fetched) + len(archives) == sum("url" in asset for asset in load_project_config(clone)["assets"])

    project_assets(clone, overrides=overrides, extra=True)
    [passage] = litbank.read_events(locate.find("litbank"), "test")
    assert (passage.words, passage.triggers) == (["Ann", "ran"], [1])
    assert {dest: locate.find(dest).read_text() for dest in fetched} == fetched


def test_a_cut_archive_is_named_and_leaves_no_folder(clone):
    (clone / "assets/litbank.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="litbank.zip.*fetch it again"):
        locate.find("litbank")
    assert [path.name for path in (clone / "assets").iterdir()] == ["litbank.zip"]
