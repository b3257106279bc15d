import os
import sys

import pytest

from spacy_narrative import NarrativeError
from spacy_narrative.models import downloads

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its stand-ins are shell scripts")


@pytest.fixture
def conda(tmp_path, monkeypatch):
    """Stand-ins for the two programs. spaCy's own download fails, and conda does as it is told here."""

    def program(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    monkeypatch.setattr(sys, "executable", program("python", "echo 'No route to GitHub' >&2; exit 1"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(downloads.sysconfig, "get_path", lambda name: tmp_path / "site")
    return lambda script: program("conda", script)


def test_the_package_is_taken_from_condas_download(conda, tmp_path):
    conda('case "$*" in *--download-only*) cd "$CONDA_PKGS_DIRS"; mkdir -p p/xx_web p/xx_web-3.8.dist-info; esac')
    downloads.install_pipeline("xx_web")
    assert sorted(path.name for path in (tmp_path / "site").iterdir()) == ["xx_web", "xx_web-3.8.dist-info"]


def test_each_sources_own_error_is_shown(conda):
    conda("echo 'No space left on device' >&2; exit 1")
    with pytest.raises(NarrativeError, match="(?s)No route to GitHub.*through conda: No space left"):
        downloads.install_pipeline("xx_web")
