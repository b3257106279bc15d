"""How every encoder is run: at which precision, in which batches, and on which threads."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import chain
from threading import Barrier
from typing import Any, TypeVar

import torch

from ..errors import PipelineError, check_option
from . import hub

S = TypeVar("S")
R = TypeVar("R")
Pieces = tuple[int, ...]
PRECISIONS = ("float32", "int8")
_BATCH_PIECES = 1024


def precision_of(encoder: str, chosen: str | None, int8_by_default: Collection[str], device: torch.device) -> str:
    if chosen is None:
        return "int8" if device.type == "cpu" and hub.repository(encoder) in int8_by_default else "float32"
    check_option("precision", chosen, PRECISIONS)
    if chosen == "int8" and device.type != "cpu":
        raise PipelineError('int8 runs on the CPU. Set precision to "float32".')
    return chosen


def batches(sequences: Iterable[S], length: Callable[[Any], int] = len, size: int = _BATCH_PIECES) -> list[list[S]]:
    """In their order, each of at most `size` pieces unless one sequence has more."""
    found: list[list[S]] = []
    total = 0
    for sequence in sequences:
        if (total := total + length(sequence)) > size or not found:
            found.append([])
            total = length(sequence)
        found[-1].append(sequence)
    return found


def run(
    forward: Callable[[list[S]], Iterable[R]],
    sequences: Sequence[S],
    precision: str,
    length: Callable[[Any], int] = len,
) -> Iterator[R]:
    """A result for each sequence, in order. In int8 it depends on neither the other sequences nor the threads."""
    if precision != "int8":
        return chain.from_iterable(map(partial(_results, forward), batches(sequences, length)))
    share = min(_BATCH_PIECES, sum(map(length, sequences)) // torch.get_num_threads())
    return side_by_side(forward, batches(sequences, length, share))


def side_by_side(forward: Callable[[list[S]], Iterable[R]], work: Iterable[list[S]]) -> Iterator[R]:
    """Each batch on one thread. No sum is then split between threads, so their number changes no result.

    It is also faster than sharing out each of many small operations.
    """
    threads = torch.get_num_threads()
    map_batches = _workers(threads, os.getpid()).map if threads > 1 else map
    return chain.from_iterable(map_batches(partial(_results, forward), work))


@torch.inference_mode()
def _results(forward: Callable[[list[S]], Iterable[R]], batch: list[S]) -> list[R]:
    return list(forward(batch))


@cache
def _workers(count: int, process: int) -> ThreadPoolExecutor:
    """Threads in which torch starts no others. A forked process needs new ones."""
    pool, barrier = ThreadPoolExecutor(count, "spacy_narrative"), Barrier(count)

    def start(_: int) -> None:
        torch.get_num_threads()  # torch sets a thread up at its first call, which would undo the next line
        torch.set_num_threads(1)
        barrier.wait()

    list(pool.map(start, range(count)))
    torch.set_num_threads(count)  # the last setting is also what later threads begin with
    return pool
