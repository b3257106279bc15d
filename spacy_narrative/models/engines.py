"""The two ways of running an encoder: piece ids in, the hidden states of one layer out."""

import hashlib
import os
import shutil
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy
import torch
from filelock import FileLock

from ..errors import ModelError, logger
from ..formats.files import atomic, cache_folder
from . import hub

_BATCH_PIECES = 1024
# These end on a layer's own output, so dropping the layers above it changes nothing.
_CAN_STOP_EARLY = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert", "mpnet", "electra"}
_INT8_FAMILIES = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert"}
_INT8_FORMAT = 2
Pieces = tuple[int, ...]


def _batches(sequences: list[Pieces], *, pad: bool) -> list[list[Pieces]]:
    batches: list[list[Pieces]] = []
    for length, group in groupby(sorted(sequences, key=len), key=len):
        for sequence in group:
            fits = batches and (len(batches[-1]) + 1) * length <= _BATCH_PIECES
            if not fits or length > len(batches[-1][0]) * (1.1 if pad else 1):
                batches.append([])
            batches[-1].append(sequence)
    return batches


def _first_layers(name: str, layer: int) -> Any:
    from transformers import AutoModel

    config = hub.load_config(name)
    depth = config.attribute_map.get("num_hidden_layers", "num_hidden_layers")
    # With no layer at all, a model reports no states.
    return hub.load_model(name, AutoModel, **({depth: max(1, layer)} if config.model_type in _CAN_STOP_EARLY else {}))


class TorchEngine:
    """Any Hugging Face encoder in float32, on any device."""

    def __init__(self, name: str, layer: int, device: torch.device) -> None:
        self._model = _first_layers(name, layer).to(device)
        self._layer = layer
        self._padding = getattr(self._model.config, "pad_token_id", None) or 0

    def __call__(self, sequences: list[Pieces]) -> dict[Pieces, numpy.ndarray]:
        states = {}
        for batch in _batches(sequences, pad=True):
            longest = len(batch[-1])
            ids = torch.tensor([[*row, *[self._padding] * (longest - len(row))] for row in batch])
            mask = torch.arange(longest) < torch.tensor([len(row) for row in batch])[:, None]
            with torch.inference_mode():
                output = self._model(
                    input_ids=ids.to(self._model.device),
                    attention_mask=mask.long().to(self._model.device),
                    output_hidden_states=True,
                )
            hidden = output.hidden_states[self._layer].cpu().numpy()
            states.update({row: hidden[i, : len(row)] for i, row in enumerate(batch)})
        return states


class Int8Engine:
    """BERT and its kin in CTranslate2, with 8-bit weights and activations, on the CPU."""

    def __init__(self, name: str, layer: int) -> None:
        self._folder = _converted(name, layer)
        # One for each process. A forked child cannot use its parent's threads, nor free them.
        self._encoders: dict[int, Any] = {}

    def _encoder(self) -> Any:
        import ctranslate2

        if os.getpid() not in self._encoders:
            self._encoders[os.getpid()] = ctranslate2.Encoder(
                str(self._folder), compute_type="int8", intra_threads=torch.get_num_threads()
            )
        return self._encoders[os.getpid()]

    def __call__(self, sequences: list[Pieces]) -> dict[Pieces, numpy.ndarray]:
        states: dict[Pieces, numpy.ndarray] = {}
        # Rounding to 8 bits magnifies the tiny differences that padding makes. Without any, a sentence's
        # vectors are the same in every batch.
        for batch in _batches(sequences, pad=False):
            hidden = numpy.array(self._encoder().forward_batch([list(row) for row in batch]).last_hidden_state)
            states.update(zip(batch, hidden))
        return states


def check_int8(name: str) -> None:
    family = hub.load_config(name).model_type
    if family not in _INT8_FAMILIES:
        raise ModelError(
            f"The int8 engine cannot run {name!r}, a {family} model; it runs {', '.join(sorted(_INT8_FAMILIES))}. "
            'Set precision to "float32".'
        )


def _converted(name: str, layer: int) -> Path:
    """The encoder's first layers in the engine's format, converted by whichever process comes first."""
    check_int8(name)
    source = hub.model_folder(name).resolve()
    files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(source.glob("*.safetensors"))]
    digest = hashlib.sha256(repr((_INT8_FORMAT, str(source), files, layer)).encode()).hexdigest()[:16]
    folder = cache_folder() / "int8" / f"{Path(name).name}-{layer}-{digest}"
    if not (folder / "model.bin").exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not (folder / "model.bin").exists():
                    for abandoned in folder.parent.glob(f".{folder.name}.*.tmp"):
                        shutil.rmtree(abandoned)
                    logger.warning("Converting %s to int8, once, in %s.", name, folder.parent)
                    with atomic(folder) as draft:
                        _convert(name, layer, draft)
        except OSError as error:
            raise ModelError(
                f"The int8 model cannot be written to {folder.parent} ({error.strerror}). Set NARRATIVE_CACHE "
                'to a folder with room, or set precision to "float32".'
            ) from None
    return folder


def _convert(name: str, layer: int, output: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    class FirstLayers(TransformersConverter):
        def load_model(self, model_class: Any, path: str, **settings: Any) -> Any:
            model = _first_layers(name, layer)
            # The converter looks for XLM-R inside a classifier.
            return SimpleNamespace(roberta=model, config=model.config) if "XLM" in model_class.__name__ else model

    with hub.loading(name) as folder:
        FirstLayers(folder).convert(str(output), quantization="int8")
