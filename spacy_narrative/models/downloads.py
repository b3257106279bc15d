"""Getting spaCy's pipelines, from spaCy's own releases or else from conda-forge."""

import importlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import spacy

from ..errors import DownloadError, logger

_CONDA_CLIENTS = ("micromamba", "mamba", "conda")


def _failure(*command: str, **environment: str) -> str | None:
    """The end of what the command said, if it failed."""
    settings = {**os.environ, **environment}
    run = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=settings, errors="replace")
    return " ".join((run.stderr or run.stdout).strip().splitlines()[-2:])[-400:] if run.returncode else None


def _from_conda_forge(name: str, client: str) -> str | None:
    """Only the package is fetched. An environment for it would need a Python of its own."""
    with tempfile.TemporaryDirectory() as folder:
        command = (client, "create", "-y", "--no-deps", "--download-only", "--override-channels", "-c", "conda-forge")
        if failure := _failure(*command, "-p", f"{folder}/env", f"spacy-model-{name}=3.8", CONDA_PKGS_DIRS=folder):
            return failure
        for metadata in Path(folder).rglob(f"{name}-*.dist-info"):
            # The metadata goes last, as it marks the install as done.
            for part in (metadata.with_name(name), metadata):
                shutil.copytree(part, Path(sysconfig.get_path("purelib")) / part.name, dirs_exist_ok=True)
            return None
    return f"Its package has no {name}."


def _failures(name: str) -> Iterator[tuple[str, str | None]]:
    yield "spaCy's releases on GitHub", _failure(sys.executable, "-m", "spacy", "download", name)
    for client in filter(None, map(shutil.which, _CONDA_CLIENTS)):
        yield f"conda-forge, through {Path(client).name}", _from_conda_forge(name, client)


def install_pipeline(name: str) -> None:
    if spacy.util.is_package(name):
        return
    logger.warning("Downloading %s.", name)
    reasons = ""
    for source, failure in _failures(name):
        if failure is None:
            importlib.invalidate_caches()
            return
        reasons += f"\n- {source}: {failure}"
    raise DownloadError(
        f"{name} could not be downloaded. Get its wheel from github.com/explosion/spacy-models/releases on another "
        f"machine and `pip install` that, or mend one of these:{reasons}"
    )
