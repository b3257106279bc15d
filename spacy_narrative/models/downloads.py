"""Getting spaCy's pipelines, from spaCy's own releases or else from conda-forge."""

import importlib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import spacy

from ..errors import ModelError, logger

_CONDA_CLIENTS = ("micromamba", "mamba", "conda")


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).returncode == 0


def _from_conda_forge(name: str, client: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "env"
        channel = ("--override-channels", "-c", "conda-forge")
        if not _succeeds(client, "create", "-y", "--no-deps", "-p", str(prefix), *channel, f"spacy-model-{name}=3.8"):
            return False
        for metadata in prefix.rglob(f"{name}-*.dist-info"):
            # The metadata goes last, as it marks the install as done.
            for folder in (metadata.with_name(name), metadata):
                shutil.copytree(folder, Path(sysconfig.get_path("purelib")) / folder.name, dirs_exist_ok=True)
            return True
    return False


def install_pipeline(name: str) -> None:
    if spacy.util.is_package(name):
        return
    logger.warning("Downloading %s.", name)
    clients = filter(None, map(shutil.which, _CONDA_CLIENTS))
    if not _succeeds(sys.executable, "-m", "spacy", "download", name) and not any(
        _from_conda_forge(name, client) for client in clients
    ):
        raise ModelError(
            f"{name} could not be had from spaCy's releases on GitHub, nor from conda-forge through "
            f"{', '.join(_CONDA_CLIENTS)}. Check the connection, or get its wheel from "
            "github.com/explosion/spacy-models/releases on another machine and `pip install` that."
        )
    importlib.invalidate_caches()
