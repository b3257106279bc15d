"""From texts that stand outside a Doc, such as endings, to what a model reads."""

from collections.abc import Sequence

from spacy.language import Language

from ..annotations.tokenizing import make_doc
from ..extraction.parsing.components import check_parsed, parse
from ..extraction.text.marks import plain_text
from ..models.contract import Featurizer, Unit
from ..models.encoder import Encoder


def text_units(
    nlp: Language, featurizer: Featurizer, encoder: Encoder | None, texts: Sequence[str], user: str
) -> list[Unit]:
    """One unit for each text, read on its own."""
    docs = [make_doc(nlp, plain_text(text)) for text in texts]
    if featurizer.needs_parse:
        check_parsed(docs := parse(nlp, docs), user)
    return [featurizer.join(units) for units in featurizer(docs, encoder)]
