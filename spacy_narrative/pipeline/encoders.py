"""Choosing the encoder that a component runs, in agreement with the rest of its pipeline."""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Span

from ..models import hub
from ..models.encoder import Encoded, Encoder, EncoderSpec, pool
from .parsing import pipes_made_by


def encoder_for(nlp: Language, spec: EncoderSpec, precision: str | None = None) -> Encoder:
    """The encoder at the precision of the pipeline's `verb_embedder`, reusing a `transformer`'s output."""
    for embedder in pipes_made_by(nlp, "verb_embedder"):
        if precision is None and hub.canonical_name(embedder.encoder) == spec.name:
            precision = embedder.precision
    if precision != "int8" and _has_sentence_transformer(nlp, spec):
        return _ReusingEncoder(spec, "float32")
    return Encoder(spec, precision)


def _has_sentence_transformer(nlp: Language, spec: EncoderSpec) -> bool:
    transformers = pipes_made_by(nlp, "transformer")
    if not transformers:
        return False
    last = transformers[-1]  # the one whose output stays in `doc._.trf_data`
    is_by_sentence = getattr(last.model.attrs["get_spans"], "__name__", "") == "get_sent_spans"
    # One that is listened to has been fine-tuned, and is the same encoder only in name.
    return is_by_sentence and not last.listeners and hub.canonical_name(last.model.attrs["name"]) == spec.name


class _ReusingEncoder(Encoder):
    """Takes a sentence's states from `doc._.trf_data` where that has the very same pieces and the layer."""

    def __call__(self, sentences: Sequence[Span]) -> Iterator[tuple[int, Encoded]]:
        rows: dict[int, dict[tuple[int, ...], int]] = {}
        missing = []
        for i, sentence in enumerate(sentences):
            data = sentence.doc._.trf_data
            layers = {} if data is None else dict(enumerate(data.model_output.get("hidden_states") or ()))
            if data is not None and "last_hidden_state" in data.model_output:
                layers[hub.load_config(self.spec.name).num_hidden_layers] = data.model_output.last_hidden_state
            if self.spec.layer in layers and id(data) not in rows:
                pieces = zip(data.wordpieces.input_ids.tolist(), data.wordpieces.attention_mask.sum(axis=1))
                rows[id(data)] = {tuple(ids[: int(length)]): row for row, (ids, length) in enumerate(pieces)}
            tokenized = self.tokenize(sentence)
            if (row := rows.get(id(data), {}).get(tuple(tokenized.ids))) is None:
                missing.append(i)
            else:
                states = layers[self.spec.layer][row, : len(tokenized.ids)]
                yield i, pool(states.get() if hasattr(states, "get") else states, tokenized.pooling)
        yield from ((missing[i], encoded) for i, encoded in super().__call__([sentences[i] for i in missing]))
