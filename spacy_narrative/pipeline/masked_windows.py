"""How the recontextualizer runs and trains the block of Wilner et al., which reads windows of five events."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy
from thinc.api import Model

from ..models import windows
from ..models.recontext import MaskedWindows, recontextualize
from ..models.story import Contextualized
from ..nn.recontext import WINDOW


def contextualize_windows(model: Model, table: numpy.ndarray, is_verb: numpy.ndarray) -> Contextualized:
    verbs = numpy.flatnonzero(is_verb).tolist()
    inputs = windows.sliding(verbs)
    outputs = list(inputs)
    # Other kinds of event read the verbs around them, but leave the verbs' own vectors as they were.
    for row in numpy.flatnonzero(~is_verb).tolist():
        at = bisect.bisect(verbs, row)
        inputs.append(windows.padded([*verbs[max(0, at - 2) : at], row, *verbs[at : at + 2]]))
        outputs.append([row if slot == row else windows.EMPTY for slot in inputs[-1]])
    vectors, attention = recontextualize(model, table, inputs, outputs)
    return Contextualized(vectors, attention, vectors.mean(axis=0))


def masked_windows(stories: Sequence[Sequence[numpy.ndarray]], rng: Any) -> MaskedWindows | None:
    """Windows of one event from each of five sentences in a row, each with one slot to hide."""
    events = [[rng.choice(unit) for unit in story] for story in stories if len(story) > 1]
    if not events:
        return None
    table, rows = windows.stack_units([numpy.stack(story) for story in events])
    chosen = numpy.array([window for story in rows for window in windows.sliding(story)])
    masked = [rng.randrange(WINDOW - count, WINDOW) for count in (chosen >= 0).sum(axis=1)]
    return MaskedWindows(table[chosen], chosen >= 0, numpy.array(masked, dtype=numpy.int64))


def hidden_events(batch: MaskedWindows) -> numpy.ndarray:
    return batch.events[numpy.arange(len(batch.masked)), batch.masked]
