"""Annotating batches in this process, in several, or on Ray. Results come back in order."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.synchronize import Event
from typing import Any

import torch

from ..errors import NarrativeError
from .annotator import Annotator, Batch, Result, Settings
from .cluster import Workers, connected

_AHEAD = 2
_LOST_WORKER = "A worker died, perhaps for lack of memory. Repeat the command with fewer --processes; it resumes."
_NO_WORKER = (
    "No worker could start. Each imports the script that started it, so a script must do its work under "
    '`if __name__ == "__main__":`.'
)
_in_this_worker: Annotator
"""Set only in a worker process, and freed when that ends."""


def _annotate(batch: Batch) -> Result:
    return _in_this_worker(batch)


def _in_order(futures: Iterable[Any], wait: Callable[[Any], Result], workers: int) -> Iterator[Result]:
    """Keep only a few batches under way, so that memory does not grow with the corpus."""
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > _AHEAD * workers:
            yield wait(pending.popleft())
    yield from map(wait, pending)


def _start_process(settings: Settings, threads: int, started: Event) -> None:
    global _in_this_worker

    def follow_parent() -> None:
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)  # a parent that was killed cannot stop its workers

    started.set()
    _in_this_worker = Annotator(settings)
    torch.set_num_threads(threads)
    threading.Thread(target=follow_parent, daemon=True).start()


def _on_processes(settings: Settings, batches: Iterable[Batch], count: int) -> Iterator[Result]:
    threads, context = max(1, torch.get_num_threads() // count), multiprocessing.get_context("spawn")
    started = context.Event()
    pool = ProcessPoolExecutor(count, context, _start_process, (settings, threads, started))
    try:
        futures = (pool.submit(_annotate, batch) for batch in batches)
        yield from _in_order(futures, lambda future: future.result(), count)
    except BrokenProcessPool:
        raise NarrativeError(_LOST_WORKER if started.is_set() else _NO_WORKER) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(settings: Settings, batches: Iterable[Batch], count: int | None, address: str) -> Iterator[Result]:
    with connected(address) as ray:
        try:
            workers = Workers(ray, settings, count)
            yield from _in_order(map(workers.submit, batches), ray.get, workers.count)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError:
            raise NarrativeError(_LOST_WORKER) from None


def annotate(settings: Settings, batches: Iterable[Batch], processes: int | None, ray: str | None) -> Iterator[Result]:
    if ray is not None:
        return _on_ray(settings, batches, processes, ray)
    if processes and processes > 1:
        return _on_processes(settings, batches, processes)
    return map(Annotator(settings), batches)
