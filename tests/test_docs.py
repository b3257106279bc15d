import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT, cli, python
from recipe_inputs import MINIATURES

import spacy_narrative
from spacy_narrative.evaluation.manual import pages, with_tables

EXAMPLE = re.compile(r"(?:```sh\n([^`]*)```\n\n)?```python\n(.*?)```\n\n```text\n(.*?)```", re.S)
EXAMPLES = [
    pytest.param(commands if page.stem == "recipes" else "", code, output, id=f"{page.stem}-{number}")
    for page in pages(ROOT)
    for number, (commands, code, output) in enumerate(EXAMPLE.findall(page.read_text()))
]
# The real corpora take long, so without this a recipe runs on a miniature.
WHOLE = bool(os.environ.get("NARRATIVE_WHOLE_RECIPES"))


def numbers_apart(text):
    parts = re.split(r"(-?\d+(?:\.\d+)?)", text)
    return [part.split() for part in parts[::2]], [float(number) for number in parts[1::2]]


@pytest.mark.slow
@pytest.mark.parametrize("commands, code, output", EXAMPLES)
def test_examples_print_what_the_docs_show(commands, code, output, tmp_path, monkeypatch, capsys, request):
    names = [name for name in MINIATURES if name in commands + code]
    for name in names:
        if WHOLE:
            shutil.copy(request.getfixturevalue("data") / MINIATURES[name].corpus, tmp_path / name)
        else:
            (tmp_path / name).write_text(MINIATURES[name].content, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for command in commands.splitlines():
        assert cli(*shlex.split(command.removeprefix("python -m spacy narrative"))).exit_code == 0
    exec(code, {})
    printed = capsys.readouterr().out
    if names and not WHOLE:
        expected = MINIATURES[names[0]].output.split()
        assert printed.split()[: len(expected)] == expected, printed
    else:
        (words, numbers), (shown_words, shown_numbers) = numbers_apart(printed), numbers_apart(output)
        # The cosines of an alignment come from int8 vectors, which differ a little between kinds of processor.
        margin = 0.031 if "align(" in code else 0.011
        assert words == shown_words and numbers == pytest.approx(shown_numbers, rel=0.02, abs=margin)


@pytest.mark.parametrize("page", pages(ROOT), ids=lambda page: page.stem)
def test_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text()
    assert with_tables(text, ROOT) == text
    assert text.count("```python") == len(EXAMPLE.findall(text))
    for target in re.findall(r"\]\((?!https:)([^)#]+)", text):
        assert Path(os.path.normpath(page.parent / target)).exists(), target


@pytest.mark.slow
def test_the_site_builds_with_its_reference_and_its_search(tmp_path):
    result = python("-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    reference = (tmp_path / "api.html").read_text(encoding="utf-8")
    assert [name for name in spacy_narrative.__all__ if f'id="spacy_narrative.{name}"' not in reference] == []
    assert "Realis" in (tmp_path / "search/search_index.json").read_text(encoding="utf-8")


def test_the_architecture_page_gives_the_import_rule():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == layers[::-1]
