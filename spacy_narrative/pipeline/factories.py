"""The factories. spaCy imports this for every pipeline, so the components are imported only when made."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

_WEIGHTS: dict[str, Any] = {"model": None, "pretrained": None}
# A component that finds events may give the Doc the reader's tokens and parse. So it requires none.
_PARSE = ["token.tag", "token.pos", "token.morph", "token.lemma", "token.dep", "token.head", "doc.sents"]
_HEAD_SCORES = ("role_f", "attachment", "status_accuracy", "factuality_r", "circumstance_f")
_JUDGEMENTS = ("ending_scores", "ending_explanation", "ending_plausibility", "story_coherence", "sentence_coherence")


@Language.factory(
    "event_extractor",
    default_config={**_WEIGHTS, "kinds": ["verb"], "reparse": True, "implied_roles": False, "precision": None},
    assigns=["doc._.events", "span._.events", "doc._.chapters", *_PARSE],
    retokenizes=True,
    default_score_weights={"realis_f": 1.0, "realis_p": 0.0, "realis_r": 0.0, **dict.fromkeys(_HEAD_SCORES)},
)
def make_event_extractor(
    nlp: Language,
    name: str,
    model: Model | None,
    pretrained: str | None,
    kinds: list[str],
    reparse: bool,
    implied_roles: bool,
    precision: str | None,
) -> Any:
    from .event_extractor import EventExtractor

    settings: dict[str, Any] = {"kinds": kinds, "reparse": reparse, "implied_roles": implied_roles}
    return EventExtractor(nlp, name, model=model, pretrained=pretrained, precision=precision, **settings)


@Language.factory(
    "character_linker",
    default_config={**_WEIGHTS, "cast": None, "corrections": None},
    assigns=[
        "doc._.characters",
        "doc._.quotes",
        "span._.character",
        "span._.character_confidence",
        "doc._.events",
        "doc._.chapters",
        *_PARSE,
    ],
    retokenizes=True,
    default_score_weights={"pronoun_accuracy": 1.0, "mention_accuracy": None},
)
def make_character_linker(
    nlp: Language, name: str, model: Model | None, pretrained: str | None, cast: str | None, corrections: str | None
) -> Any:
    from .character_linker import CharacterLinker

    return CharacterLinker(nlp, name, model=model, pretrained=pretrained, cast=cast, corrections=corrections)


@Language.factory(
    "event_linker",
    default_config=_WEIGHTS,
    assigns=["doc._.timeline", "doc._.scenes", "doc._.events", *_PARSE],
    retokenizes=True,
    default_score_weights={"order_accuracy": 1.0, "scene_f": 0.0},
)
def make_event_linker(nlp: Language, name: str, model: Model | None, pretrained: str | None) -> Any:
    from .event_linker import EventLinker

    return EventLinker(nlp, name, model=model, pretrained=pretrained)


@Language.factory(
    "verb_embedder",
    default_config={"encoder": "google-bert/bert-base-uncased", "layer": None, "precision": None},
    assigns=["doc._.events", *_PARSE],
    retokenizes=True,
)
def make_verb_embedder(nlp: Language, name: str, encoder: str, layer: int | None, precision: str | None) -> Any:
    from .verb_embedder import VerbEmbedder

    return VerbEmbedder(nlp, name, encoder=encoder, layer=layer, precision=precision)


@Language.factory(
    "recontextualizer",
    default_config=_WEIGHTS,
    assigns=["doc._.events", "doc._.story_vector", *_PARSE],
    retokenizes=True,
    default_score_weights={"reconstruction_cosine": 0.5, "same_story_accuracy": 0.5},
)
def make_recontextualizer(nlp: Language, name: str, model: Model | None, pretrained: str | None) -> Any:
    from .recontextualizer import Recontextualizer

    return Recontextualizer(nlp, name, model=model, pretrained=pretrained)


@Language.factory(
    "ending_scorer",
    default_config={**_WEIGHTS, "explain": False, "coherence": False, "continuity": False, "precision": None},
    assigns=[f"doc._.{name}" for name in (*_JUDGEMENTS, "contradictions")],
    default_score_weights={"ending_accuracy": 1.0, "ending_log_loss": 0.0},
)
def make_ending_scorer(
    nlp: Language,
    name: str,
    model: Model | None,
    pretrained: str | None,
    explain: bool,
    coherence: bool,
    continuity: bool,
    precision: str | None,
) -> Any:
    from .ending_scorer import EndingScorer

    return EndingScorer(
        nlp,
        name,
        model=model,
        pretrained=pretrained,
        explain=explain,
        coherence=coherence,
        continuity=continuity,
        precision=precision,
    )
