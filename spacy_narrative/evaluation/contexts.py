"""Measuring recontextualizers on other tellings of the same stories."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import srsly
from sklearn.preprocessing import normalize
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..datasets import locate
from ..datasets.tellings import read_fable_pairs, read_folktales, read_inscript
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..pipeline.loading import base_pipeline
from .metrics import Figure, grouped_accuracy, paired_difference
from .tellings import SPLITS, Embedded, Outcome, event_type, fable_event, split_accuracy, tale_type, tf_idf

TF_IDF = "TF-IDF"
AMBIGUOUS_EVENTS = Path("assets/ambiguous_events.jsonl")
_TEXTS_AT_ONCE = 32


def embedded(doc: Doc) -> Embedded:
    events = doc._.events
    return Embedded([event.predicate.idx for event in events], numpy.array([event.context_vector for event in events]))


def _ambiguous_stories(item: dict[str, Any]) -> list[list[str]]:
    """A cue, idle events and an ambiguous one. Then a like cue with other idle events, and an unlike with these."""
    kinds = (("cue", "idle"), ("like_cue", "other_idle"), ("unlike_cue", "idle"))
    return [[item[cue], *item[idle], item["event"]] for cue, idle in kinds]


def _attends_to_cue(doc: Doc, cue: str) -> bool:
    last = doc._.events[-1]
    return any(event.predicate.idx < len(cue) for event in [e for e, _ in last.attention if e != last][:1])


def figure_one(nlp: Language, path: Path = AMBIGUOUS_EVENTS) -> dict[str, Figure]:
    """How often the ambiguous event attends most to the cue, and lies nearer to its like than to its unlike."""
    cues, senses = [], []
    for stories in map(_ambiguous_stories, srsly.read_jsonl(path)):
        docs = run_by_paragraph(nlp, list(map(" ".join, stories)))
        cues.append([_attends_to_cue(doc, story[0]) for doc, story in zip(docs, stories)])
        first, like, unlike = normalize([doc._.events[-1].context_vector for doc in docs])
        senses.append([bool(first @ like > first @ unlike)])
    return {"cue": grouped_accuracy(cues), "same_sense": grouped_accuracy(senses)}


def _figure(outcomes: list[Outcome], baseline: list[Outcome], is_dev: bool) -> Figure:
    (ours, groups, _), (theirs, _, _) = (
        zip(*(outcome for outcome in system if outcome.is_dev == is_dev)) for system in (outcomes, baseline)
    )
    return {**split_accuracy(outcomes, is_dev), "lead": paired_difference(ours, theirs, groups)}


def evaluate_contexts(weights: Sequence[str], extractor: str | None = None) -> dict[str, Any]:
    """For "dev" and "test", each system's figure in each measure, with its lead over the first of `weights`."""
    stories, pairs = read_inscript(locate.find("inscript")), read_fable_pairs(locate.find("aesop"))
    tales = read_folktales(locate.find("folktales/aat.csv"))
    texts = [story.text for story in stories] + [side.text for pair in pairs for side in (pair.left, pair.right)]
    texts += [tale.text for tale in tales]
    nlp = base_pipeline(extractor)
    nlp.add_pipe("event_extractor", config={"pretrained": extractor})
    batches = minibatch(tqdm(texts, desc="Events", unit=" texts"), _TEXTS_AT_ONCE)
    docs = [doc for batch in batches for doc in run_by_paragraph(nlp, batch)]
    outcomes, ambiguous = {}, {}
    for name in weights:
        pipe: Any = nlp.add_pipe("recontextualizer", config={"pretrained": name})
        found = list(map(embedded, pipe.pipe(tqdm(docs, desc=name, unit=" texts"), batch_size=_TEXTS_AT_ONCE)))
        ambiguous[name] = figure_one(nlp)
        nlp.remove_pipe("recontextualizer")
        scripts, fables = found[: len(stories)], found[len(stories) : -len(tales)]
        outcomes[name] = {
            "event_type": event_type(stories, scripts, within_scenario=False),
            "within_scenario": event_type(stories, scripts, within_scenario=True),
            "fable_event": list(fable_event(pairs, fables)),
            "tale_type": tale_type(tales, numpy.stack([doc._.story_vector for doc in docs[-len(tales) :]])),
        }
    outcomes[TF_IDF] = {"tale_type": tale_type(tales, tf_idf().fit_transform(texts[-len(tales) :]).toarray())}
    return {"figure_one": ambiguous} | {
        split: {
            name: {key: _figure(system[key], outcomes[weights[0]][key], is_dev) for key in system}
            for name, system in outcomes.items()
        }
        for split, is_dev in SPLITS.items()
    }
