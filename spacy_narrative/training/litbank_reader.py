"""The reader that feeds LitBank to `spacy train`, parsed and encoded once."""

import hashlib
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..corpora import litbank, locate
from ..errors import check_option
from ..extraction.events import candidates
from ..extraction.status import Status
from ..files import atomic
from ..models.triggers import TriggerInputs, hashed_features, token_vectors
from ..pipeline.character_linker import GOLD_PREFIX
from ..pipeline.event_extractor import GOLD_SPANS
from ..pipeline.featurizing import READY_FEATURES
from ..pipeline.loading import load_parser
from ..pipeline.parsing import pipes_made_by, tidy_parse
from .story_reader import Reader, read_once

_NO_SPACE_BEFORE = {
    *".,;:!?)]”’",
    "n't",
    "n’t",
    *(mark + end for mark in "'’" for end in ("s", "d", "ll", "re", "ve", "m")),
}
_NO_SPACE_AFTER = set("([“‘")


def passage_doc(nlp: Language, passage: litbank.Passage) -> Doc:
    """LitBank's tokens, spaced as running text is, with the gold annotations in span groups."""
    words, spaces, is_open = passage.words, [], False
    for word, following in zip(words, [*words[1:], "."]):
        is_open ^= word == '"'
        hugs_quote = is_open and '"' in (word, following)
        spaces.append(not (hugs_quote or word in _NO_SPACE_AFTER or following.lower() in _NO_SPACE_BEFORE))
    doc = Doc(nlp.vocab, words=words, spaces=spaces)
    doc.spans[GOLD_SPANS] = [doc[i : i + 1] for i in passage.triggers]
    for start, end, entity, is_name in passage.mentions:
        doc.spans.setdefault(f"{GOLD_PREFIX}_{entity}", []).append(Span(doc, start, end, "NAME" if is_name else ""))
    return doc


def passage_example(nlp: Language, passage: litbank.Passage, predicted: Doc) -> Example:
    """An example whose `reference` has the parse of `predicted` beside the gold spans, so that they have heads."""
    tree: Any = predicted.to_array(["DEP", "HEAD"])
    return Example(predicted, passage_doc(nlp, passage).from_array(["DEP", "HEAD"], tree))


def _cache_file(cache: Path, key: object, suffix: str) -> Path:
    return cache / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}{suffix}"


def parsed_passages(nlp: Language, task: str, split: str, cache: Path) -> list[Example]:
    read = litbank.read_events if task == "events" else litbank.read_coreference
    passages = read(locate.find("litbank"), split)
    path = _cache_file(cache, [passage.words for passage in passages], ".spacy")
    if not path.exists():
        parser, docs = load_parser(), DocBin()
        for passage in tqdm(passages, desc=f"Parsing LitBank {split}", unit=" passages"):
            doc = parser(passage_doc(parser, passage._replace(triggers=[], mentions=[])))
            tidy_parse(parser, [doc])
            docs.add(doc)
        with atomic(path) as draft:
            docs.to_disk(draft)
    return [passage_example(nlp, *pair) for pair in zip(passages, DocBin().from_disk(path).get_docs(nlp.vocab))]


def add_trigger_inputs(nlp: Language, examples: list[Example], cache: Path) -> None:
    [extractor] = pipes_made_by(nlp, "event_extractor")
    encoder = extractor.encoder()
    for example in tqdm(examples, desc="Featurising LitBank", unit=" passages"):
        doc = example.predicted
        found = candidates(doc, extractor.kinds)
        vectors = numpy.zeros((len(found), 0))
        if encoder:
            starts = [sentence.start for sentence in doc.sents]
            key = (doc.text, starts, [token.i for token, _ in found], str(encoder.spec), encoder.precision)
            if not (path := _cache_file(cache, key, ".npy")).exists():
                [table] = token_vectors([[token for token, _ in found]], encoder)
                with atomic(path) as draft, draft.open("wb") as file:
                    numpy.save(file, table.astype(numpy.float16))
            vectors = numpy.load(path, allow_pickle=False)
        doc.user_data = {READY_FEATURES: TriggerInputs(hashed_features(found, Status(doc)), vectors)}


@registry.readers("spacy_narrative.LitBank.v1")
def create_litbank_reader(task: str, split: str, cache: str = "cache/litbank") -> Reader:
    """One example a passage. `task` is "events" or "coreference", and `split` "train", "dev" or "test"."""
    check_option("task", task, ("events", "coreference"))
    check_option("split", split, ("train", "dev", "test"))

    def read(nlp: Language) -> list[Example]:
        examples = parsed_passages(nlp, task, split, Path(cache))
        if task == "events":
            add_trigger_inputs(nlp, examples, Path(cache))
        return examples

    return read_once(read)
