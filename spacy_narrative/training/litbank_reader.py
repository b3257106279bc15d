"""The reader that feeds LitBank to `spacy train`, parsed and encoded once."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..datasets import litbank, locate
from ..datasets.litbank_docs import passage_doc, passage_example
from ..errors import check_option
from ..extraction.draft import Draft
from ..extraction.events.records import candidates
from ..extraction.events.status import Status
from ..formats.files import atomic
from ..models.triggers import TriggerInputs, hashed_features
from ..pipeline.loading import load_parser
from ..pipeline.prepared import PreparedDoc
from ..pipeline.reparsing import reparse
from ..pipeline.stock import pipes_made_by
from .story_reader import Reader, read_once

LITBANK_CACHE = "cache/litbank"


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
            Draft(doc, *reparse(parser, [doc])).commit(doc)
            docs.add(doc)
        with atomic(path) as draft:
            docs.to_disk(draft)
    return [passage_example(nlp, *pair) for pair in zip(passages, DocBin().from_disk(path).get_docs(nlp.vocab))]


def with_trigger_inputs(nlp: Language, examples: list[Example], cache: Path) -> Iterator[Example]:
    [extractor] = pipes_made_by(nlp, "event_extractor")
    encoder = extractor.built.encoder and extractor.encoder_in(nlp, extractor.built.encoder)
    for example in tqdm(examples, desc="Featurising LitBank", unit=" passages"):
        draft = Draft(example.predicted)
        doc, found = draft.text.doc, candidates(draft.text, extractor.kinds)
        vectors = numpy.zeros((len(found), 0))
        if encoder:
            starts = [sentence.start for sentence in doc.sents]
            key = (doc.text, starts, [token.i for token, _ in found], str(encoder.spec), encoder.precision)
            if not (path := _cache_file(cache, key, ".npy")).exists():
                table = extractor.encode([draft])[0].of(encoder.spec, (token for token, _ in found))
                with atomic(path) as partial, partial.open("wb") as file:
                    numpy.save(file, table.astype(numpy.float16))
            vectors = numpy.load(path, allow_pickle=False)
        inputs = TriggerInputs(hashed_features(found, Status(draft.text)), vectors)
        yield Example(PreparedDoc(example.predicted, inputs), example.reference)


@registry.readers("spacy_narrative.LitBank.v1")
def create_litbank_reader(task: str, split: str, cache: str = LITBANK_CACHE) -> Reader:
    """One example a passage. `task` is "events" or "coreference", and `split` "train", "dev" or "test"."""
    check_option("task", task, ("events", "coreference"))
    check_option("split", split, ("train", "dev", "test"))

    def read(nlp: Language) -> list[Example]:
        examples = parsed_passages(nlp, task, split, Path(cache))
        return list(with_trigger_inputs(nlp, examples, Path(cache))) if task == "events" else examples

    return read_once(read)
