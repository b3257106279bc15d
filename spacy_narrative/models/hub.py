"""Getting Hugging Face models: safetensors only, no remote code, and pinned where shipped weights need it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from ..errors import DownloadError, ModelError, logger
from ..nn.deberta import Checkpoint

DEFAULT_ENCODER = "google-bert/bert-base-uncased"
DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-base"
LARGE_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli@b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
READER_ENCODER = "cross-encoder/nli-deberta-v3-xsmall"
DEFAULT_SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FIRST_REVISIONS = {
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
}
"""For weights and pipelines that were saved without any."""
REVISIONS = {
    **FIRST_REVISIONS,
    READER_ENCODER: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    DEFAULT_SENTENCE_ENCODER: "a50ef00143b4d5391434df20ae11632588ac25be",
    SMALL_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
INT8_BY_DEFAULT = (DEFAULT_ENCODER, DEFAULT_SENTENCE_ENCODER, READER_ENCODER, f"{SMALL_ENCODER} (layer 2, 4, 6)")
"""int8 is the default only where its accuracy has been measured: for these encoders, or these layers of one."""
_FILES = ["config.json", "model*.safetensors*", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_TOKENIZERS = ("tokenizer.json", "vocab.txt", "merges.txt")
_TENSORS, _INDEX = "model.safetensors", "model.safetensors.index.json"


def canonical_name(name: str) -> str:
    """The hub's present name for a model that older code knows without its publisher."""
    return f"google-bert/{name}" if name.startswith("bert-") and not Path(name).is_dir() else name


def repository(name: str) -> str:
    """A name on the hub without its "@revision", or a folder."""
    return name if Path(name).is_dir() else canonical_name(name).partition("@")[0]


def pinned(name: str, revisions: Mapping[str, str]) -> str:
    """The name with its revision, where it has none of its own and would not get that one anyway."""
    revision = revisions.get(canonical_name(name))
    return name if revision in (None, REVISIONS.get(canonical_name(name))) else f"{name}@{revision}"


def revisions_of(names: Iterable[str]) -> dict[str, str]:
    """The commit that is in use of each model from the hub."""
    return {repository(name): model_folder(canonical_name(name)).name for name in names if not Path(name).is_dir()}


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and any((folder / name).exists() for name in (_TENSORS, _INDEX))


@cache
def model_folder(name: str) -> Path:
    """The folder with the model's files, which are downloaded once."""
    folder = Path(name) if Path(name).is_dir() else _snapshot(name)
    if not _is_complete(folder):
        raise ModelError(
            f"The encoder {name!r} lacks config.json or {_TENSORS}, and pickled weights are never "
            "loaded. Choose another, or save it to a folder with `save_pretrained` and name that."
        )
    return folder


def _snapshot(name: str) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = name.partition("@")
    options: dict[str, Any] = {"revision": revision or REVISIONS.get(name), "allow_patterns": _FILES}
    try:
        folder = Path(snapshot_download(name, local_files_only=True, **options))
        if _is_complete(folder) and any((folder / file).exists() for file in _TOKENIZERS):
            return folder
    except (OSError, ValueError):
        pass  # it is not in the cache
    try:
        logger.warning("Downloading %s from the Hugging Face hub.", name)
        return Path(snapshot_download(name, **options))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise DownloadError(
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
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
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


def load_model(name: str, auto_class: Any, **settings: Any) -> Any:
    """A transformers model in float32, all of whose tensors come from safetensors files."""
    with loading(name) as folder:
        index = Path(folder, _INDEX)
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
        named = getattr(load_config(name), "transformers_weights", _TENSORS)
        if named not in (_TENSORS, _INDEX) or not all(shard.endswith(".safetensors") for shard in shards):
            raise ModelError(
                f"The encoder {name!r} names weights other than its safetensors, and pickled weights are never "
                "loaded. Choose another, or save it again with `save_pretrained`."
            )
        safely = {"use_safetensors": True, "trust_remote_code": False, "output_loading_info": True}
        model, report = auto_class.from_pretrained(folder, dtype=torch.float32, **safely, **settings)
    has_head = hasattr(model, "classifier")
    if missing := sorted(key for key in report["missing_keys"] if has_head or "pooler" not in key):
        raise ModelError(
            f"The weights of the encoder {name!r} lack {len(missing)} of its tensors, such as {missing[0]}, which "
            "would be random. Choose another, or get it again."
        )
    return model.eval()


def load_deberta(name: str, device: torch.device) -> Checkpoint:
    """A DeBERTa-v3's files, read directly, as importing transformers takes seconds."""
    folder = model_folder(name)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        shards = [safe_open(file, "pt") for file in folder.glob("model*.safetensors")]
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"The encoder {name!r} did not load ({error!r}). Get it again.") from error
    if config.get("model_type") != "deberta-v2" or not config.get("share_att_key") or config.get("conv_kernel_size"):
        raise ModelError(f"This model needs a DeBERTa-v3, such as {READER_ENCODER!r}, and {name!r} is not one.")
    places = {key.removeprefix("deberta."): (shard, key) for shard in shards for key in shard.keys()}  # noqa: SIM118

    def tensor(wanted: str) -> torch.Tensor:
        if wanted not in places:
            raise ModelError(f"The weights of the encoder {name!r} lack {wanted}. Choose another, or get it again.")
        shard, key = places[wanted]
        found: torch.Tensor = shard.get_tensor(key)
        return found.to(device, torch.float32)

    return Checkpoint(config, tensor)


def load_tokenizer(name: str) -> Tokenizer:
    """Set never to cut or pad."""
    if (file := model_folder(name) / "tokenizer.json").exists():
        try:
            tokenizer = Tokenizer.from_file(str(file))
        except Exception as error:  # the library raises no narrower class
            raise ModelError(f"The tokenizer.json of the encoder {name!r} is damaged. Get it again.") from error
    else:
        tokenizer = _converted_tokenizer(name)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
    return tokenizer


def _converted_tokenizer(name: str) -> Any:
    """For an older model, which has only a vocabulary."""
    from transformers import AutoTokenizer

    with loading(name) as folder:
        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    # With no files to read, transformers makes one that knows only its special tokens, and perhaps a space.
    if not hasattr(loaded, "backend_tokenizer") or len(loaded.get_vocab().keys() - loaded.all_special_tokens) <= 1:
        raise ModelError(
            f"The encoder {name!r} has no tokenizer files that give offsets. Save its tokenizer in the same folder "
            "with `save_pretrained`, or choose another."
        )
    return loaded.backend_tokenizer
