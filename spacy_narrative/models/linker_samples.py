"""The training samples of the linker's five networks, from a labelled text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy

from ..extraction.characters.agreement import best_matching
from ..extraction.characters.anchoring import find_anchors
from ..extraction.characters.cues import REACH, Inputs
from ..extraction.characters.deciding import Networks
from ..extraction.characters.entities import Entity
from ..extraction.characters.evidence import Evidence
from ..extraction.characters.gold import Gold
from ..extraction.characters.grounds import find_grounds
from ..extraction.characters.labelling import UNKNOWN, Labels, label
from ..extraction.characters.merging import MOST_WHOLES, merge_pieces, propose_merges
from ..extraction.characters.naming import name_characters
from ..extraction.characters.references import PARTS, Candidates, find_references
from ..extraction.characters.resolving import OPTION_WIDTH, Choose, Resolver
from ..extraction.characters.selection import NONE, select
from ..extraction.text.tidy import Tidy
from ..formats.cast import Cast

RUN = 96
"""How many references are scored together. The GRU also reads those in their reach, and a few after them."""
_MOST_OPTIONS, _SPEAKER_WEIGHT = 24, 4


class LabelledCandidates(NamedTuple):
    candidates: Candidates
    inputs: Inputs
    labels: Labels
    has_all_mentions: bool

    @classmethod
    def of(cls, text: Tidy, states: numpy.ndarray, gold: Gold) -> "LabelledCandidates":
        candidates = find_references(text)
        return cls(candidates, Inputs.of(candidates, states), label(candidates, text, gold), gold.has_all_mentions)


class MentionSample(NamedTuple):
    inputs: Inputs
    rows: numpy.ndarray
    labels: Labels


class PairSample(NamedTuple):
    inputs: Inputs
    rows: numpy.ndarray
    """In order, and no further apart than `RUN`."""
    entities: numpy.ndarray

    def truth(self) -> numpy.ndarray:
        before = self.rows[:, None] - numpy.arange(1, REACH + 1)
        others = numpy.where(before >= 0, self.entities[before.clip(min=0)], UNKNOWN)
        return numpy.where(others == UNKNOWN, UNKNOWN, others == self.entities[self.rows, None])


class ChoiceSample(NamedTuple):
    options: numpy.ndarray
    truth: numpy.ndarray


class MergeSample(NamedTuple):
    options: numpy.ndarray
    truth: numpy.ndarray


class OutcomeSample(NamedTuple):
    cues: numpy.ndarray
    is_right: numpy.ndarray


Sample = MentionSample | PairSample | ChoiceSample | MergeSample | OutcomeSample


def mention_sample(text: LabelledCandidates) -> MentionSample:
    rows = numpy.flatnonzero((text.labels.kinds != UNKNOWN) | (text.labels.sexes != UNKNOWN))
    return MentionSample(text.inputs, rows, text.labels)


def pair_inputs(text: LabelledCandidates, kinds: numpy.ndarray) -> tuple[Inputs, numpy.ndarray]:
    """The references that these predicted kinds select or the corpus labels, and their entities."""
    pairs = zip(text.candidates.references, text.labels.kinds)
    labelled = {i for i, (reference, kind) in enumerate(pairs) if kind > NONE and reference.form != "it"}
    rows = select(text.candidates, kinds, labelled)
    return text.inputs.chosen(rows, text.candidates), text.labels.entities[rows]


def pair_samples(inputs: Inputs, entities: numpy.ndarray, shift: int = 0) -> Iterator[PairSample]:
    known = numpy.flatnonzero(entities != UNKNOWN)
    for rows in numpy.split(known, numpy.flatnonzero(numpy.diff((known + shift) // RUN)) + 1) if len(known) else ():
        yield PairSample(inputs, rows, entities)


def choice_sample(choose: Choose, evidence: Evidence, entities: numpy.ndarray, is_whole: bool) -> ChoiceSample:
    """The choices that the model meets in a text, after its own mistakes, with the best way on from each."""
    anchors, gold = find_anchors(evidence, Cast()), entities.tolist()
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
            right = [option for option, number in zip(options, identities) if number == gold[row]]
            best = max(right, key=lambda one: (one.is_anchored, one.uses + len(one.rows)), default=None)
            if right or is_whole or row in anchors:
                truth = numpy.full(_MOST_OPTIONS, UNKNOWN)
                truth[: len(table)] = [best is None, *(option is best for option in options)]
                truth[[i for i, number in enumerate(identities, 1) if number == UNKNOWN and row in anchors]] = UNKNOWN
                truths.append(truth)
                tables.append(numpy.pad(table.astype(numpy.float16), ((0, _MOST_OPTIONS - len(table)), (0, 0))))
        return choose(row, options, table)

    Resolver(evidence, anchors, note).run()
    shape = (len(tables), _MOST_OPTIONS)
    return ChoiceSample(numpy.array(tables).reshape(*shape, OPTION_WIDTH), numpy.array(truths, int).reshape(shape))


def merge_sample(choose: Choose, evidence: Evidence, entities: numpy.ndarray) -> MergeSample:
    """The pieces that the chooser leaves in a text. The more mentions one has, the more often it is there."""
    resolver = Resolver(evidence, find_anchors(evidence, Cast()), choose)
    owners, gold = resolver.run(), entities.tolist()
    votes = {one: Counter(gold[i] for i in one.rows if gold[i] != UNKNOWN) for one in dict.fromkeys(owners)}
    identities: dict[Entity, object] = {one: count.most_common(1)[0][0] for one, count in votes.items() if count}
    for one in (entity for entity in votes if entity.names):
        # A name is whose its label says. PDNC lists every name of its characters, so one with no label is another's.
        labels = Counter(gold[i] for i in one.rows if evidence.references[i].name and gold[i] != UNKNOWN)
        identities[one] = labels.most_common(1)[0][0] if labels else one
    pieces, wholes, table = propose_merges(resolver)
    truth, rows = numpy.full((len(pieces), 1 + MOST_WHOLES), UNKNOWN), list[int]()
    for row, (piece, options) in enumerate(zip(pieces, wholes)):
        if piece in identities:
            same = [identities[one] == identities[piece] if one in identities else UNKNOWN for one in options]
            truth[row, : 1 + len(same)] = [1 not in same, *same]
            rows += [row] * max(1, votes[piece].total().bit_length())
    return MergeSample(table[rows].astype(numpy.float16), truth[rows])


def outcome_sample(
    networks: Networks, evidence: Evidence, entities: numpy.ndarray, kinds: numpy.ndarray
) -> OutcomeSample:
    """Whether each labelled decision is right. As in the measures, characters are matched one to one with entities."""
    resolver = Resolver(evidence, find_anchors(evidence, Cast()), networks.choose)
    owners, gold, is_right = resolver.run(), entities.tolist(), dict[int, bool]()
    merge_pieces(resolver, networks.merge)
    characters, forms = name_characters(evidence, owners), [ref.form for ref in evidence.references]
    known = [i for i, owner in enumerate(owners) if owner in characters and (gold[i] != UNKNOWN or kinds[i] == NONE)]
    for are_parts in (False, True):
        rows = [i for i in known if (forms[i] in PARTS) == are_parts]
        matching = best_matching((gold[i], owners[i]) for i in rows if kinds[i] != NONE and forms[i] != "addressee")
        is_right |= {i: kinds[i] != NONE and matching.get(gold[i]) is owners[i] for i in rows}
    rows = [i for i in known for _ in range(_SPEAKER_WEIGHT if forms[i] == "speaker" else 1)]
    return OutcomeSample(find_grounds(resolver).cues[rows], numpy.array([is_right[i] for i in rows], bool))
