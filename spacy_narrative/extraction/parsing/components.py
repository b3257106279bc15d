"""spaCy's own components, in the pipeline that ours are part of."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...errors import PipelineError

PARSERS = ("parser", "beam_parser")
SYNTAX_FACTORIES = frozenset(
    {
        *("tok2vec", "transformer", "curated_transformer", "sentencizer", "senter", "tagger", "morphologizer"),
        *(*PARSERS, "attribute_ruler", "lemmatizer", "trainable_lemmatizer"),
    }
)
ENTITY_FACTORIES = frozenset({"ner", "beam_ner", "entity_ruler"})
_BATCH = 256


def factories_of(nlp: Language) -> list[str]:
    return [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]


def pipes_made_by(nlp: Language, *factories: str) -> list[Any]:
    return [pipe for (_, pipe), factory in zip(nlp.pipeline, factories_of(nlp)) if factory in factories]


def run_only(nlp: Language, docs: Iterable[Doc], factories: Collection[str]) -> list[Doc]:
    for pipe in pipes_made_by(nlp, *factories):
        if getattr(pipe, "listening_components", None) != []:  # but not an encoder that nothing listens to
            docs = pipe.pipe(docs, batch_size=_BATCH) if hasattr(pipe, "pipe") else map(pipe, docs)
    return list(docs)


def parse(nlp: Language, docs: Iterable[Doc]) -> list[Doc]:
    """Run the components that tag and parse, and no others, on the Docs as they are."""
    return run_only(nlp, docs, SYNTAX_FACTORIES)


def is_parsed(doc: Doc) -> bool:
    return doc.has_annotation("DEP") and doc.has_annotation("POS")


def check_parsed(docs: Sequence[Doc], user: str) -> None:
    for doc in docs:
        if not is_parsed(doc):
            lacks = "tagger and attribute_ruler" if doc.has_annotation("DEP") else "parser"
            raise PipelineError(
                f"{user} needs a parsed and tagged Doc, but no {lacks} ran before it. Add it to the end of "
                'a full pipeline, such as spacy.load("en_core_web_sm").'
            )
