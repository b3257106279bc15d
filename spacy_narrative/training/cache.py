"""The feature cache: each text goes through a parser and an encoder once, across runs and experiments."""

import io
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy
import spacy
from spacy.language import Language
from spacy.util import minibatch
from tqdm import tqdm

from ..extraction.parsing.components import parse
from ..extraction.text.marks import plain_text
from ..extraction.text.sentences import sentences_of
from ..formats.stories import Story
from ..models.contract import Choice, Featurizer, Unit
from ..models.encoder import Encoder
from ..models.parser import PARSER, load_parser
from ..models.sharing import Shared
from ..pipeline.featurizing import text_units

DEFAULT_CACHE = "cache/features.sqlite"
_FORMAT = 2
_TEXTS_AT_ONCE = 2000
_USER = "The feature cache"


def _load_parser() -> Language:
    return load_parser(exclude=["ner"])


class FeatureCache:
    """Units by text, in one SQLite file. An interrupted run keeps what it has done."""

    def __init__(self, path: Path, featurizer: Featurizer, precision: str | None = None) -> None:
        self.path, self.featurizer = path, featurizer
        self._encoder = Encoder(featurizer.encoder, precision) if featurizer.encoder else None
        self._parser = Shared(_load_parser)
        parser = f"{PARSER} {spacy.util.get_package_version(PARSER)}"
        self._key = f"{_FORMAT}; {featurizer.key}; {self._encoder and self._encoder.precision}; {parser}"

    @property
    def _nlp(self) -> Language:
        return self._parser()

    def choices(self, stories: Sequence[Story]) -> list[Choice]:
        contexts = [self._sentences(story) for story in stories]
        units = self.units(text for story, context in zip(stories, contexts) for text in (*context, *story.endings))
        return [
            Choice([units[text] for text in context], [units[text] for text in story.endings], False, story.contradicts)
            for story, context in zip(stories, contexts)
        ]

    def _sentences(self, story: Story) -> list[str]:
        if not isinstance(story.story, str):
            return [sentence for sentence in story.story if sentence.strip()]
        [doc] = parse(self._nlp, [self._nlp.make_doc(plain_text(story.story))])
        return [sentence.text for sentence in sentences_of(doc)]

    def units(self, texts: Iterable[str]) -> dict[str, Unit]:
        if self.featurizer.encoder is None and not self.featurizer.needs_parse:  # nothing costly to keep
            distinct = list(dict.fromkeys(texts))
            return dict(zip(distinct, text_units(spacy.blank("en"), self.featurizer, None, distinct, _USER)))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS units (key, text, array, PRIMARY KEY (key, text))")
            units, missing = {}, []
            for text in dict.fromkeys(texts):
                query = "SELECT array FROM units WHERE key = ? AND text = ?"
                if row := database.execute(query, (self._key, text)).fetchone():
                    units[text] = numpy.load(io.BytesIO(row[0]), allow_pickle=False)
                else:
                    missing.append(text)
            progress = tqdm(total=len(missing), desc=self.featurizer.key, unit=" texts", disable=not missing)
            with progress:
                for batch in minibatch(sorted(missing, key=len), _TEXTS_AT_ONCE):
                    computed = text_units(self._nlp, self.featurizer, self._encoder, batch, _USER)
                    units.update(zip(batch, (unit.astype(numpy.float16) for unit in computed)))
                    with database:
                        rows = ((self._key, text, _serialized(units[text])) for text in batch)
                        database.executemany("INSERT OR REPLACE INTO units VALUES (?, ?, ?)", rows)
                    progress.update(len(batch))
        return units


def _serialized(array: numpy.ndarray) -> bytes:
    buffer = io.BytesIO()
    numpy.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
