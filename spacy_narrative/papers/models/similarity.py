"""The feature model of Mihaylov and Frank, section 3."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy
import torch
from thinc.api import Model

from ...errors import InputError, check_option
from ...models.contract import Choice, EndingModel
from ...models.wrapping import architecture, module_of, wrap
from ..nn.pairwise import LinearPairs
from .featurizers import PARTS_OF_SPEECH, WordVectors

GROUPS = ("story", "endings", "similarity", "maximized", "part_of_speech")
_TOP = (1, 2, 3, 5)
_C_GRID = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_FOLDS = 5


def _unit_length(vectors: numpy.ndarray) -> numpy.ndarray:
    return vectors / numpy.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def _centroid(words: numpy.ndarray) -> numpy.ndarray:
    return words[:, :-1].sum(axis=0) / max(1, len(words))


def _known(units: Sequence[numpy.ndarray], columns: int) -> numpy.ndarray:
    """The words that have a vector."""
    words = numpy.concatenate([numpy.zeros((0, columns)), *units], dtype=numpy.float32)
    return words[words[:, :-1].any(axis=1)]


def ending_features(story: numpy.ndarray, ending: numpy.ndarray) -> dict[str, numpy.ndarray]:
    """An ending's features by group. Both inputs are rows of `WordVectors`; a missing similarity is 0."""
    story_words, centroid = _unit_length(story[:, :-1]), _unit_length(_centroid(ending))
    ranked = numpy.sort(story_words @ centroid)[::-1]
    closest = (story_words @ _unit_length(ending[:, :-1]).T).max(axis=1, initial=-1 if len(ending) else 0)
    by_tag = [
        _unit_length(numpy.stack([_centroid(words[words[:, -1] == tag]) for tag in range(len(PARTS_OF_SPEECH))]))
        for words in (story, ending)
    ]
    return {
        "endings": _centroid(ending),
        "similarity": numpy.array([_unit_length(_centroid(story)) @ centroid]),
        "maximized": numpy.array([part.sum() / max(1, len(part)) for part in (*(ranked[:n] for n in _TOP), closest)]),
        "part_of_speech": (by_tag[0] @ by_tag[1].T).ravel(),
    }


def _rows(groups: Sequence[str], choice: Choice) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The story's own features, and a row for each ending."""
    columns = choice.endings[0].shape[1]
    story = _known(choice.story, columns)
    features = [ending_features(story, _known([ending], columns)) for ending in choice.endings]
    rows = [numpy.concatenate([ending[group] for group in groups if group != "story"]) for ending in features]
    return _centroid(story)[: None if "story" in groups else 0], numpy.array(rows, dtype=numpy.float32)


@architecture("spacy_narrative.SimilarityFeatures.v1")
def build_similarity_features(
    vectors: str = "en_core_web_lg", width: int = 300, groups: Sequence[str] = GROUPS
) -> EndingModel:
    """Logistic regression on centroids and similarities. It is fitted when initialised, in one go."""
    for group in groups:
        check_option("A group of features", group, GROUPS)
    size = _rows(groups, Choice([], [numpy.zeros((1, width + 1))]))[1].shape[1]
    return wrap(
        LinearPairs(features=size),
        partial(_collate, groups),
        featurizer=WordVectors(vectors, width),
        encoder_name=vectors,
        fit=partial(_fit, groups),
    )


def _collate(groups: Sequence[str], choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
    return (numpy.concatenate([_rows(groups, choice)[1] for choice in choices]),)


def swapped_pairs(groups: Sequence[str], choices: list[Choice], labels: list[int]) -> tuple[numpy.ndarray, ...]:
    """Each (right, wrong) pair in both orders: its features, whether the first is right, and its story."""
    rows, first_is_right, owners = [], [], []
    for owner, (choice, label) in enumerate(zip(choices, labels)):
        story, endings = _rows(groups, choice)
        for wrong in numpy.delete(endings, label, axis=0):
            rows += [numpy.concatenate([*pair, story]) for pair in ((endings[label], wrong), (wrong, endings[label]))]
            first_is_right += [True, False]
            owners += [owner, owner]
    return numpy.array(rows), numpy.array(first_is_right), numpy.array(owners)


def _fit(groups: Sequence[str], model: Model, choices: list[Choice], labels: list[int]) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, GroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    rows, first_is_right, owners = swapped_pairs(groups, choices, labels)
    if len(set(owners)) < _FOLDS:
        raise InputError(f"The feature model needs at least {_FOLDS} labelled stories, to cross-validate on.")
    classifier = make_pipeline(MinMaxScaler(), LogisticRegression(solver="liblinear", random_state=0))
    search = GridSearchCV(classifier, {"logisticregression__C": _C_GRID}, cv=GroupKFold(_FOLDS))
    scaler, regression = search.fit(rows, first_is_right, groups=owners).best_estimator_
    weights = module_of(model).weights
    # The story's own features and the offsets are the same in both orders, and so cancel.
    weights.copy_(torch.from_numpy(regression.coef_[0] * scaler.scale_)[: weights.numel()].view_as(weights))
