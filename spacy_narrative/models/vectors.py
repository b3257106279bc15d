"""Vectors on a Doc: what is there is reused, and only the sentences that lack some are encoded."""

from collections.abc import Iterator, Sequence

import numpy
from spacy.tokens import Doc, Span, Token

from ..annotations import storage
from ..errors import ModelError
from ..extraction.events.predicates import verbs
from ..extraction.text.prose import sentences_of
from .encoder import Encoded, Encoder


def keep(token: Token, slot: str, vector: numpy.ndarray, encoder: Encoder) -> None:
    origin = {"encoder": str(encoder.spec), "precision": encoder.precision}
    storage.put(token, slot, {**origin, "data": storage.pack_vector(vector)})


def _is_from(token: Token, slot: str, encoder: Encoder, *, exactly: bool = False) -> bool:
    record = storage.get(token, slot)
    if record is None or record["encoder"] != str(encoder.spec):
        return False
    return not exactly or record["precision"] == encoder.precision


def stored(token: Token, slot: str = storage.VECTOR) -> numpy.ndarray:
    record = storage.get(token, slot)
    assert record is not None, "the caller fills the slot first"
    return storage.unpack_vector(record["data"])


def encode_and_keep(sentences: Sequence[Span], encoder: Encoder) -> Iterator[tuple[int, Encoded]]:
    """Encode sentences, and leave on their Docs what later components will ask for."""
    for i, encoded in encoder(sentences):
        sentence = sentences[i]
        own_verbs = verbs(sentence)
        for token in {*own_verbs, *(token for token, _ in storage.find(sentence, storage.EVENT))}:
            keep(token, storage.VECTOR, encoded.words[token.i - sentence.start], encoder)
        if not own_verbs:
            keep(sentence[0], storage.SENTENCE_VECTOR, encoded.sentence, encoder)
        yield i, encoded


def check_encoder(docs: Sequence[Doc], encoder: Encoder, user: str) -> None:
    for doc in docs:
        for _, record in storage.find(doc, storage.VECTOR):
            if record["encoder"] != str(encoder.spec):
                raise ModelError(
                    f"The weights of {user} were trained on {encoder.spec}, but the events' vectors come from "
                    f"{record['encoder']}. Give verb_embedder the same encoder and layer, or train new weights."
                )


def embed(docs: Sequence[Doc], encoder: Encoder, *, verbless: bool = False, exactly: bool = False) -> None:
    """Give a vector to each verb and each event, and with `verbless` to each sentence that has no verb.

    Vectors at another precision are kept, unless `exactly` is set.
    """

    def is_done(sentence: Span) -> bool:
        own_verbs = verbs(sentence)
        if verbless and not own_verbs and not _is_from(sentence[0], storage.SENTENCE_VECTOR, encoder):
            return False
        wanted = [*own_verbs, *(token for token, _ in storage.find(sentence, storage.EVENT))]
        return all(_is_from(token, storage.VECTOR, encoder, exactly=exactly) for token in wanted)

    pending = [sentence for doc in docs for sentence in sentences_of(doc) if not is_done(sentence)]
    for _ in encode_and_keep(pending, encoder):
        pass
