"""Which runs of a telling's sentences the other telling has, so that no one sentence decides alone."""

import numpy

# Chosen on the dev half of Aesop's fables, whole and with episodes cut out or put in.
_USUAL, _CHANGE, _MOST_EVIDENCE, _RIVALRY = 0.33, 0.04, 0.075, 1.5
"""The evidence against a sentence is under two changes, so one amid shared ones is never alone."""


def are_shared(
    places: numpy.ndarray, cosines: numpy.ndarray, their_cosines: numpy.ndarray, sentences: numpy.ndarray
) -> numpy.ndarray:
    """For each event, from its nearest in the other telling, theirs in this one, and its sentence counted from 0.

    Viterbi over two states, shared and alone, with a cost for each change. Events of one story are all somewhat alike,
    so a likeness counts for less where the other event has a better partner.
    """
    likeness = (cosines - _RIVALRY * (their_cosines.max(axis=1)[places] - cosines)).max(axis=1)
    best = numpy.full(sentences.max() + 1, -1.0)
    numpy.maximum.at(best, sentences, likeness)
    leads, lead = [], 0.0
    # A likeness shows more than the lack of one, which a paraphrase may cause.
    for evidence in ((best - _USUAL) * numpy.where(best > _USUAL, 3, 1)).clip(min=-_MOST_EVIDENCE).tolist():
        leads.append(lead := min(_CHANGE, max(-_CHANGE, lead)) + evidence)  # of "shared" over "alone", so far
    states = [leads[-1] > 0]
    for lead in reversed(leads[:-1]):
        states.append(lead > (-_CHANGE if states[-1] else _CHANGE))
    return numpy.array(states[::-1])[sentences]
