"""Annotating batches in this process, in several, or on Ray. Results come back in order."""

import multiprocessing
import os
import site
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import torch

from ..errors import NarrativeError
from ..formats.files import cache_folder, write_text
from .annotator import Annotator, Batch, Result, Settings

_AHEAD = 2
_LOST_WORKER = "A worker died, perhaps for lack of memory. Repeat the command with fewer --processes; it resumes."


@cache
def _annotator(settings: Settings) -> Annotator:
    return Annotator(settings)


def _annotate(settings: Settings, batch: Batch) -> Result:
    return _annotator(settings)(batch)


def _in_order(futures: Iterable[Any], wait: Callable[[Any], Result], workers: int) -> Iterator[Result]:
    """Keep only a few batches under way, so that memory does not grow with the corpus."""
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > _AHEAD * workers:
            yield wait(pending.popleft())
    yield from map(wait, pending)


def _start_process(threads: int) -> None:
    def follow_parent() -> None:
        parent: Any = multiprocessing.parent_process()
        parent.join()
        os._exit(1)  # a parent that was killed cannot stop its workers

    torch.set_num_threads(threads)
    threading.Thread(target=follow_parent, daemon=True).start()


def _on_processes(settings: Settings, batches: Iterable[Batch], count: int) -> Iterator[Result]:
    threads = max(1, torch.get_num_threads() // count)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_process, (threads,))
    try:
        futures = (pool.submit(_annotate, settings, batch) for batch in batches)
        yield from _in_order(futures, lambda future: future.result(), count)
    except BrokenProcessPool:
        raise NarrativeError(_LOST_WORKER) from None
    finally:
        pool.shutdown(cancel_futures=True)


class _RayWorker:
    def annotate(self, settings: Settings, batch: Batch) -> Result:
        torch.set_num_threads(1)
        return _annotate(settings, batch)


@contextmanager
def _ray_home() -> Iterator[None]:
    """Start Ray in a home folder with an empty cluster config.

    Without one, Ray asks the cloud providers' metadata services where it is, even with usage reports off.
    """
    home, before = cache_folder() / "ray", dict(os.environ)
    write_text(home / "ray_bootstrap_config.yaml", "{}\n")
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # the workers still find the models
    os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=str(home), USERPROFILE=str(home))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _on_ray(settings: Settings, batches: Iterable[Batch], count: int | None, address: str) -> Iterator[Result]:
    if address == "local":  # report nothing, and listen on the loopback address alone
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    try:
        import ray
    except ImportError:
        raise NarrativeError('--ray needs Ray. In the checkout, run: pip install ".[ray]"') from None
    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        with _ray_home() if local else nullcontext():
            ray.init(address, log_to_driver=False, logging_level="ERROR", **local)
    except (ConnectionError, ValueError) as error:
        raise NarrativeError(f'No Ray cluster answers at {address} ({error}). Check it, or use "local".') from None
    try:
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        if count and count > cores:
            raise NarrativeError(f"The Ray cluster has {cores} CPUs, too few for {count} workers. Lower --processes.")
        worker: Any = ray.remote(num_cpus=1, max_restarts=2, max_task_retries=2)(_RayWorker)
        workers = [worker.remote() for _ in range(count or cores)]
        futures = (actor.annotate.remote(settings, batch) for batch, actor in zip(batches, cycle(workers)))
        yield from _in_order(futures, ray.get, len(workers))
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError:
        raise NarrativeError(_LOST_WORKER) from None
    finally:
        ray.shutdown()


def annotate(settings: Settings, batches: Iterable[Batch], processes: int | None, ray: str | None) -> Iterator[Result]:
    if ray is not None:
        return _on_ray(settings, batches, processes, ray)
    if processes and processes > 1:
        return _on_processes(settings, batches, processes)
    return (_annotate(settings, batch) for batch in batches)
