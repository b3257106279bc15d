"""What each part of the linker learns from a labelled text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ..extraction.characters.anchoring import find_anchors
from ..extraction.characters.entities import Entity
from ..extraction.characters.evidence import Evidence
from ..extraction.characters.gold import Gold, GoldMention
from ..extraction.characters.labelling import UNKNOWN, Labels
from ..extraction.characters.options import OPTION_WIDTH
from ..extraction.characters.ranked.clusters import CLUSTERS
from ..extraction.characters.references import Scene
from ..extraction.characters.resolving import Resolver
from ..extraction.characters.selection import NONE, select
from ..formats.cast import Cast
from ..models.linker import RUN, ChoiceLesson, Inputs, LinkerModel, MentionLesson, PairLesson

_MOST_OPTIONS = 24


class Taught(NamedTuple):
    scene: Scene
    inputs: Inputs
    labels: Labels
    has_all_mentions: bool


def gold_of(reference: Doc) -> Gold:
    groups = ((key, group) for key, group in reference.spans.items() if key.startswith(CLUSTERS))
    return Gold([GoldMention(span.start_char, span.end_char, key) for key, group in groups for span in group])


def mention_lesson(text: Taught) -> MentionLesson:
    rows = numpy.flatnonzero((text.labels.kinds != UNKNOWN) | (text.labels.sexes != UNKNOWN))
    return MentionLesson(text.inputs, rows, text.labels)


def pair_inputs(model: LinkerModel, text: Taught) -> tuple[Inputs, numpy.ndarray]:
    """The references that the spotter chooses or the corpus labels, and their entities."""
    pairs = zip(text.scene.references, text.labels.kinds)
    labelled = {i for i, (own, kind) in enumerate(pairs) if kind > NONE and own.form != "it"}
    rows = select(text.scene, model.spot(text.inputs, text.scene)[0], labelled)
    return text.inputs.chosen(rows, text.scene), text.labels.entities[rows]


def pair_lessons(inputs: Inputs, entities: numpy.ndarray, shift: int = 0) -> Iterator[PairLesson]:
    known = numpy.flatnonzero(entities != UNKNOWN)
    for rows in numpy.split(known, numpy.flatnonzero(numpy.diff((known + shift) // RUN)) + 1) if len(known) else ():
        yield PairLesson(inputs, rows, entities)


def choice_lesson(model: LinkerModel, evidence: Evidence, entities: numpy.ndarray, is_whole: bool) -> ChoiceLesson:
    """The choices that the model meets in a text, after its own mistakes, with the best way on from each."""
    anchors, choose, gold = find_anchors(evidence, Cast()), model.chooser(), entities.tolist()
    votes: dict[Entity, Counter[int]] = {}
    for row, (entity, *_) in anchors.items():
        votes.setdefault(entity, Counter()).update([gold[row]] if gold[row] != UNKNOWN else [])
    named = {entity: count.most_common(1)[0][0] for entity, count in votes.items() if count}
    tables, truths = [], []

    def identity(entity: Entity) -> int:
        if entity.is_anchored:
            return named.get(entity, UNKNOWN)
        labels = Counter(gold[i] for i in entity.rows[:30] if gold[i] != UNKNOWN)
        return labels.most_common(1)[0][0] if labels else UNKNOWN

    def note(row: int, options: list[Entity], table: numpy.ndarray) -> numpy.ndarray:
        if gold[row] != UNKNOWN and len(table) <= _MOST_OPTIONS:
            identities = list(map(identity, options))
            right = [own for own, number in zip(options, identities) if number == gold[row]]
            best = max(right, key=lambda own: (own.is_anchored, own.uses + len(own.rows)), default=None)
            if right or is_whole or row in anchors:
                truth = numpy.full(_MOST_OPTIONS, UNKNOWN)
                truth[: len(table)] = [best is None, *(own is best for own in options)]
                truth[[i for i, number in enumerate(identities, 1) if number == UNKNOWN and row in anchors]] = UNKNOWN
                truths.append(truth)
                tables.append(numpy.pad(table.astype(numpy.float16), ((0, _MOST_OPTIONS - len(table)), (0, 0))))
        return choose(row, options, table)

    Resolver(evidence, anchors, note).run()
    shape = (len(tables), _MOST_OPTIONS)
    return ChoiceLesson(numpy.array(tables).reshape(*shape, OPTION_WIDTH), numpy.array(truths, int).reshape(shape))
