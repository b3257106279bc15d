"""The reader's pass over labelled texts, made once and kept on disk."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import DocBin

from ..datasets.labelled_texts import LabelledText
from ..extraction.parsing.paragraphs import parse_by_paragraph
from ..extraction.text.tidy import Tidy
from ..formats.files import atomic
from ..models.weights import Weights
from ..pipeline.loading import base_pipeline

CACHE = "cache/passes"
_FORMAT = 2


class ReadCorpus:
    def __init__(self, reader: str, cache: Path) -> None:
        self.reader, self.cache = reader, cache

    @cached_property
    def nlp(self) -> Language:
        nlp = base_pipeline(self.reader)
        nlp.add_pipe("event_extractor", config={"pretrained": self.reader})
        return nlp

    @cached_property
    def _digest(self) -> str:
        """The event heads take no part in a pass, so new ones leave the cache good."""
        extractor: Any = self.nlp.get_pipe("event_extractor")
        tensors = extractor.weights().tensors
        return Weights(
            {}, {name: tensor for name, tensor in tensors.items() if not name.startswith("events.")}
        ).digest()

    def __call__(self, labelled: LabelledText) -> tuple[Tidy, numpy.ndarray]:
        """The text with the reader's tree, and its states, which stay on disk until they are used."""
        extractor: Any = self.nlp.get_pipe("event_extractor")
        key = repr((_FORMAT, self._digest, labelled.text, list(labelled.words)))
        folder = self.cache / hashlib.sha256(key.encode()).hexdigest()[:24]
        if not folder.exists():
            [doc] = parse_by_paragraph(self.nlp, [labelled.doc(self.nlp)])
            [read] = extractor.read([doc], replace=True, states=True)
            with atomic(folder) as draft:
                draft.mkdir()
                DocBin(docs=[read.text.source, read.reading.text(read.text, self.nlp).doc]).to_disk(
                    draft / "docs.spacy"
                )
                numpy.save(draft / "states.npy", read.reading.states)
        source, tree = DocBin().from_disk(folder / "docs.spacy").get_docs(self.nlp.vocab)
        return Tidy(source).with_doc(tree), numpy.load(folder / "states.npy", mmap_mode="r", allow_pickle=False)
