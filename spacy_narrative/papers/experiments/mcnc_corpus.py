"""Preparing any documents for next-event prediction: event vectors once, then questions in each setting."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from pathlib import Path

import spacy
from spacy.tokens import Doc, Token
from spacy.util import minibatch
from tqdm import tqdm

from ...annotations.views import character_name
from ...datasets import mcnc
from ...errors import InputError, logger
from ...evaluation.extraction import light_pipeline
from ...extraction.events.predicates import lemma_of, verbs
from ...extraction.parsing.paragraphs import run_by_paragraph
from ...extraction.text.tidy import Tidy
from ...formats.documents import read_documents
from ...formats.files import atomic, write_json, write_jsonl
from ...models import hub
from ...models.contract import Featurizer
from ...models.encoder import Encoder, EncoderSpec
from ...models.parser import WORD_VECTORS
from ..models.featurizers import EventTuples, WordTuples, event_slots, load_word_vectors
from .mcnc_reader import ENCODER_TABLE, TRAINING_EVENTS, VECTOR_INDEX

_FORMAT = 1
_DOCUMENTS_AT_ONCE = 32


def _entity(text: Tidy, head: Token | None) -> str | None:
    if head is None:
        return None
    name = character_name(text.source_span(head.doc[head.i : head.i + 1]))
    return name or (None if head.pos_ == "PRON" else lemma_of(head))


def _occurrences(doc: Doc, first_row: int) -> Iterator[mcnc.Occurrence]:
    text = Tidy(doc)
    events = ((n, slots) for n, s in enumerate(text.sentences) if verbs(s) for slots in event_slots(s))
    for row, (sentence, (verb, *arguments)) in enumerate(events, first_row):
        yield mcnc.Occurrence(
            row, lemma_of(verb) if verb else "", sentence, [_entity(text, head) for head in arguments]
        )


def prepare_mcnc(
    paths: Sequence[Path],
    output: Path,
    limit: int | None,
    rounds: int,
    left_out: Container[str] = (),
    **reading: str | None,
) -> None:
    """Write the tables of vectors, and SETTING.SPLIT.jsonl. Training has `rounds` sets of distractors.

    `limit` bounds the documents that are taken from each path, `left_out` has ids to skip, and `reading` goes to
    `read_documents`.
    """
    if output.exists() and not (output / VECTOR_INDEX).exists() and (output.is_file() or any(output.iterdir())):
        raise InputError.at(output, None, "is not a next-event corpus, and would be replaced. Name a new folder.")
    nlp = light_pipeline()  # the papers' events follow the parse
    encoder = Encoder(EncoderSpec.resolve(hub.DEFAULT_ENCODER, None))
    tables: dict[str, tuple[Featurizer, int]] = {ENCODER_TABLE: (EventTuples(encoder.spec), encoder.spec.width)}
    if spacy.util.is_package(WORD_VECTORS) or Path(WORD_VECTORS).exists():  # only the baseline's rows need them
        width = load_word_vectors(WORD_VECTORS).vectors_length
        tables["words.f16"] = WordTuples(WORD_VECTORS, width), width
    corpora: dict[str, mcnc.Corpus] = {"train": {}, "dev": {}, "test": {}}
    taken = (document for path in paths for document in islice(read_documents([path], **reading), limit))
    documents = (document for document in taken if document.id not in left_out)
    with atomic(output) as folder:
        folder.mkdir()
        rows = 0
        for batch in minibatch(enumerate(tqdm(documents, desc=output.name, unit=" documents")), _DOCUMENTS_AT_ONCE):
            docs = run_by_paragraph(nlp, [document for _, document in batch])
            for (number, document), doc in zip(batch, docs):
                events = corpora[mcnc.split_of(document.text)][f"{number} {document.id}"] = list(
                    _occurrences(doc, rows)
                )
                rows += len(events)
            for name, (featurizer, _) in tables.items():
                with (folder / name).open("ab") as file:
                    for doc, units in zip(docs, featurizer(docs, encoder)):
                        for sentence, unit in zip(Tidy(doc).sentences, units):
                            file.write(unit.astype("<f2").tobytes() if verbs(sentence) else b"")
        keys = {featurizer.key: [name, size] for name, (featurizer, size) in tables.items()}
        counts = {split: len(corpus) for split, corpus in corpora.items()}
        write_json(folder / VECTOR_INDEX, {"format": _FORMAT, "tables": keys, "documents": counts})
        write_jsonl(folder / TRAINING_EVENTS, ({"document": k, "events": v} for k, v in corpora["train"].items()))
        _write_questions(corpora, folder, rounds)


def _write_questions(corpora: dict[str, mcnc.Corpus], folder: Path, rounds: int) -> None:
    lemmas = mcnc.common_predicates(corpora["train"])
    for setting in mcnc.SETTINGS:
        try:
            splits = {
                split: [
                    question
                    for seed in range(rounds if split == "train" else 1)
                    for question in mcnc.make_questions(corpus, setting, lemmas, seed)
                ]
                for split, corpus in corpora.items()
            }
        except InputError as error:
            if setting == "windows":
                raise
            logger.warning("Leaving out one setting: %s", error)
            continue
        for split, questions in splits.items():
            write_jsonl(folder / f"{setting}.{split}.jsonl", (question._asdict() for question in questions))
