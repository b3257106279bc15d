"""Which weights made a result, so that no export or collection mixes two models."""

import hashlib
from functools import cache
from importlib.metadata import version

from spacy.language import Language

from ..formats.collection_folder import FORMAT_1_DIGESTS
from ..models.weights import SHIPPED


@cache
def versioned(weights: str) -> str:
    """Shipped weights keep their name when better ones replace them, so "reader" becomes "reader@601fbdb29c5d".

    The name of a user's own weights is a digest already.
    """
    file = SHIPPED / weights / "weights.safetensors"
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:12] if file.is_file() else FORMAT_1_DIGESTS.get(weights)
    return f"{weights}@{digest}" if digest else weights


def weights_of(nlp: Language) -> dict[str, str]:
    """The versions of this package and of the spaCy pipeline, and each trained component's weights by its factory."""
    return {
        "spacy_narrative": version("spacy_narrative"),
        "pipeline": f"{nlp.lang}_{nlp.meta['name']}@{nlp.meta['version']}",
        **{
            nlp.get_pipe_meta(name).factory: versioned(weights)
            for name, pipe in nlp.pipeline
            if (weights := getattr(pipe, "weights_name", None))
        },
    }
