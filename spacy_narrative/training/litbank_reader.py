"""The reader that feeds LitBank to `spacy train`, parsed once."""

import hashlib
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..datasets import litbank, locate
from ..datasets.litbank_docs import passage_doc, passage_example
from ..errors import check_option
from ..extraction.parsing.paragraphs import parse_by_paragraph
from ..formats.files import atomic
from ..models.parser import load_parser
from .story_reader import Reader, read_once

LITBANK_CACHE = "cache/litbank"


def parsed_passages(nlp: Language, task: str, split: str, cache: Path) -> list[Example]:
    read = litbank.read_events if task == "events" else litbank.read_coreference
    passages = read(locate.find("litbank"), split)
    path = cache / f"{hashlib.sha256(repr([passage.words for passage in passages]).encode()).hexdigest()[:24]}.spacy"
    if not path.exists():
        parser, docs = load_parser(), DocBin()
        for passage in tqdm(passages, desc=f"Parsing LitBank {split}", unit=" passages"):
            docs.add(*parse_by_paragraph(parser, [passage_doc(parser, passage)]))
        with atomic(path) as draft:
            docs.to_disk(draft)
    return [passage_example(nlp, *pair) for pair in zip(passages, DocBin().from_disk(path).get_docs(nlp.vocab))]


@registry.readers("spacy_narrative.LitBank.v1")
def create_litbank_reader(task: str, split: str, cache: str = LITBANK_CACHE) -> Reader:
    """One example a passage. `task` is "events" or "coreference", and `split` "train", "dev" or "test"."""
    check_option("task", task, ("events", "coreference"))
    check_option("split", split, ("train", "dev", "test"))
    return read_once(lambda nlp: parsed_passages(nlp, task, split, Path(cache)))
