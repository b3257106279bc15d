"""From Docs and ending texts to what a component's model reads."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..extraction.text.prose import plain_text
from ..models.contract import Choice, Featurizer, Unit
from ..models.vectors import check_encoder
from .encoders import encoder_for
from .parsing import check_parsed, parse
from .pretrained import PretrainedPipe

READY_FEATURES = "narrative_features"
"""The key in `user_data` under which a corpus reader hands over features from its cache."""


def story_units(nlp: Language, featurizer: Featurizer, docs: Sequence[Doc], user: str) -> list[list[Unit]]:
    """For each Doc that has been through the pipeline, a unit for each sentence."""
    if featurizer.needs_parse:
        check_parsed(docs, user)
    if featurizer.encoder is None:
        return featurizer(docs, None)
    encoder = encoder_for(nlp, featurizer.encoder)
    if featurizer.needs_parse:
        check_encoder(docs, encoder, user)
    return featurizer(docs, encoder)


def text_units(nlp: Language, featurizer: Featurizer, texts: Sequence[str], user: str) -> list[Unit]:
    """One unit for each text, read on its own."""
    docs = [nlp.make_doc(plain_text(text)) for text in texts]
    if featurizer.needs_parse:
        docs = parse(nlp, docs)
    return [featurizer.join(units) for units in story_units(nlp, featurizer, docs, user)]


def choices_for(pipe: PretrainedPipe, docs: Sequence[Doc], endings: Sequence[list[str]]) -> list[Choice]:
    featurizer: Featurizer = pipe.ready().attrs["featurizer"]
    fresh = [i for i, doc in enumerate(docs) if READY_FEATURES not in doc.user_data]
    choices: dict[int, Any] = {i: doc.user_data.get(READY_FEATURES) for i, doc in enumerate(docs)}
    if fresh:
        stories = story_units(pipe.nlp, featurizer, [docs[i] for i in fresh], pipe.name)
        texts = list(dict.fromkeys(text for i in fresh for text in endings[i]))
        units = dict(zip(texts, text_units(pipe.nlp, featurizer, texts, pipe.name)))
        choices.update({i: Choice(story, [units[text] for text in endings[i]]) for i, story in zip(fresh, stories)})
    return list(choices.values())
