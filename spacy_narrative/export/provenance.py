"""Which weights made a result, so that no export or collection mixes two models."""

from importlib.metadata import version

from spacy.language import Language

from ..models.weights import versioned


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
