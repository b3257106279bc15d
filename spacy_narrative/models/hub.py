"""Getting Hugging Face models: safetensors only, no remote code, and pinned where shipped weights need it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import torch

from ..errors import ModelError, logger

DEFAULT_ENCODER = "google-bert/bert-base-uncased"
DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-base"
REVISIONS = {
    DEFAULT_ENCODER: "86b5e0934494bd15c9632b12f734a8a67f723594",
    DEFAULT_NLI_MODEL: "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
}
_FILES = ["config.json", "model*.safetensors*", "*token*.json", "vocab.*", "merges.txt", "*.model"]

if hasattr(os, "register_at_fork"):
    # A forked child inherits OpenMP's state but not its threads, and hangs if it tries to use them.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def canonical_name(name: str) -> str:
    """The hub's present name for a model that older code knows without its publisher."""
    return f"google-bert/{name}" if name.startswith("bert-") and not Path(name).is_dir() else name


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


@cache
def model_folder(name: str) -> Path:
    """The folder with the model's files, which are downloaded once."""
    folder = Path(name) if Path(name).is_dir() else _snapshot(name)
    if not _is_complete(folder):
        raise ModelError(
            f"The encoder {name!r} lacks config.json or safetensors weights, and pickled weights are never "
            "loaded. Choose another, or save it to a folder with `save_pretrained` and name that."
        )
    return folder


def _snapshot(name: str) -> Path:
    from huggingface_hub import snapshot_download

    options: dict[str, Any] = {"revision": REVISIONS.get(name), "allow_patterns": _FILES}
    try:
        folder = Path(snapshot_download(name, local_files_only=True, **options))
        if _is_complete(folder):
            return folder
    except (OSError, ValueError):
        pass
    try:
        logger.warning("Downloading %s from the Hugging Face hub.", name)
        return Path(snapshot_download(name, **options))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"The encoder {name!r} is not a folder and could not be downloaded ({type(error).__name__}). Check "
            "its name and the connection; `python -m spacy narrative download` gets the default ones ahead."
        ) from error


@contextmanager
def loading(name: str) -> Iterator[str]:
    """Yield a model's folder, with transformers' reports on unused layers off and its errors made ours."""
    from transformers.utils import logging

    folder = model_folder(name)
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield str(folder)
    except ModelError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"The encoder {name!r} did not load: {error} Choose another, or get it again.") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@cache
def load_config(name: str) -> Any:
    from transformers import AutoConfig

    with loading(name) as folder:
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)


@cache
def load_tokenizer(name: str) -> Any:
    """The `tokenizers.Tokenizer` behind a model, set never to cut or pad."""
    from transformers import AutoTokenizer

    with loading(name) as folder:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
    return tokenizer
