"""The stored form of a component's weights: `meta.json` beside `weights.safetensors`."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from ..errors import ModelError
from ..formats.collection_folder import FORMAT_1_DIGESTS
from ..formats.files import atomic
from .old_weights import grown_linker

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "weights"
_META, _TENSORS = "meta.json", "weights.safetensors"
FILES = (_META, _TENSORS)
_SEEN = "seen_fingerprints"
_NO_LONGER_SHIPPED = {
    "39c161c8e52f": "litbank",
    "df8ac4867fd2": "reader",
    "0b6f46f2ae55": "entailment",
    "1a9a6b258023": "entailment-base",
    "84cc017b6ff6": "entailment-large",
}
"""By digest. A pipeline that was saved with them still has them, and they keep their name."""


@dataclass
class Weights:
    meta: dict[str, Any]
    """Has the `component` that they are for, its `model` config, its encoders' `revisions` and the `language`."""
    tensors: dict[str, torch.Tensor]
    seen: set[int] = field(default_factory=set)
    """Fingerprints of the stories that they were trained on."""

    def to_files(self) -> dict[str, bytes]:
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in self.tensors.items()}
        tensors[_SEEN] = torch.tensor(sorted(self.seen), dtype=torch.int64)
        meta = json.dumps({**self.meta, "format": FORMAT}, indent=2) + "\n"
        return {_META: meta.encode(), _TENSORS: safetensors.torch.save(tensors)}

    @classmethod
    def from_files(cls, files: dict[str, bytes], origin: str) -> "Weights":
        try:
            meta = json.loads(files[_META])
            if meta["format"] > FORMAT:
                raise ModelError(
                    f"The weights in {origin} have format {meta['format']}, and this version of "
                    f"spacy_narrative reads formats up to {FORMAT}. Upgrade spacy_narrative."
                )
            tensors = safetensors.torch.load(files[_TENSORS])
            seen = set(tensors.pop(_SEEN).tolist())
            if meta["model"]["@architectures"] == "spacy_narrative.Linker.v1" and "merger.direct.weight" not in tensors:
                tensors = grown_linker(tensors, safetensors.torch.load_file(SHIPPED / "linker" / _TENSORS))
            return cls(meta, tensors, seen)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, SafetensorError) as error:
            raise ModelError(f"The weights in {origin} are damaged ({error!r}). Get a fresh copy.") from None

    def digest(self) -> str:
        """The same for equal values, at whatever precision they are stored."""
        digest = hashlib.sha256()
        for name in sorted(self.tensors):
            digest.update(self.tensors[name].detach().cpu().float().contiguous().numpy().data)
        return digest.hexdigest()[:12]

    def name_among(self, shipped: tuple[str, ...]) -> str:
        """That of the shipped weights which these equal, or else one made from their values."""
        digest = self.digest()
        for name in shipped:
            is_alike = json.loads((SHIPPED / name / _META).read_bytes())["encoder"] == self.meta["encoder"]
            if is_alike and Weights.from_disk(SHIPPED / name).digest() == digest:
                return name
        return _NO_LONGER_SHIPPED.get(digest, f"custom-{digest}")

    def to_disk(self, folder: Path) -> None:
        for name, content in self.to_files().items():
            with atomic(folder / name) as draft:
                draft.write_bytes(content)

    @classmethod
    def from_disk(cls, folder: Path) -> "Weights":
        files = {name: (folder / name).read_bytes() for name in FILES if (folder / name).exists()}
        return cls.from_files(files, str(folder))


@cache
def versioned(weights: str) -> str:
    """Shipped weights keep their name when better ones replace them, so "reader" becomes "reader@601fbdb29c5d".

    The name of a user's own weights is a digest already.
    """
    file = SHIPPED / weights / "weights.safetensors"
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:12] if file.is_file() else FORMAT_1_DIGESTS.get(weights)
    return f"{weights}@{digest}" if digest else weights


def find_weights(name_or_path: str, shipped: tuple[str, ...], components: tuple[str, ...]) -> Path:
    """The folder for a shipped name, a folder of weights, or a saved pipeline with one of these components."""
    if name_or_path in shipped:
        return SHIPPED / name_or_path
    path = Path(name_or_path).expanduser()
    for folder in (*(path / component for component in components), path):
        if (folder / _TENSORS).exists():
            return folder
    raise ModelError(
        f"There are no {components[0]} weights named {name_or_path!r}. Use {' or '.join(map(repr, shipped))}, "
        "or the path of a trained pipeline or of a folder of weights."
    )
