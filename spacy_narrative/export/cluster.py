"""Workers on a Ray cluster."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch

from ..errors import NarrativeError, logger
from .annotator import Annotator, Batch, Result, Settings

_LOCAL_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# With no TPU to describe, Ray does not ask Google's metadata service about one.
_LOCAL_OPTIONS = {"include_dashboard": False, "_node_ip_address": "127.0.0.1", "resources": {"TPU": 0}}
_PATIENCE_SECONDS = 30


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Ray, joined to a cluster. A "local" one listens on the loopback address alone, and reports nothing."""
    is_local = address == "local"
    with patch.dict(os.environ, _LOCAL_ENVIRONMENT if is_local else {}):
        try:
            import ray
            from ray._private.node import Node
        except ImportError:
            raise NarrativeError('--ray needs Ray. In the checkout, run: pip install ".[ray]"') from None
        # With no dashboard, all that Ray's API server does is report usage, and even with reports off it asks the
        # cloud providers' metadata services where it is. No setting stops that, so it is not started.
        with patch.object(Node, "start_api_server"):
            try:
                ray.init(address, log_to_driver=False, logging_level="ERROR", **(_LOCAL_OPTIONS if is_local else {}))
            except (ConnectionError, ValueError) as error:
                problem = f'No Ray cluster answers at {address} ({error}). Check it, or use "local".'
                raise NarrativeError(problem) from None
    try:
        yield ray
    finally:
        ray.shutdown()


class _Worker:
    def __init__(self, settings: Settings) -> None:
        torch.set_num_threads(1)
        self._annotator = Annotator(settings)

    def annotate(self, batch: Batch) -> Result:
        return self._annotator(batch)


class Workers:
    """One actor for each free CPU. Only those that have started get work, since others may take a CPU first."""

    def __init__(self, ray: Any, settings: Settings, wanted: int | None) -> None:
        total, free = (int(cpus.get("CPU", 0)) for cpus in (ray.cluster_resources(), ray.available_resources()))
        if wanted and wanted > max(1, total):
            raise NarrativeError(f"The Ray cluster has {total} CPUs, too few for {wanted} workers. Lower --processes.")
        self.count = max(1, min(free, wanted or free))
        if not free:
            logger.warning("Waiting for a CPU: none of the Ray cluster's %d is free.", total)
        elif self.count < (wanted or total):
            logger.warning("Using the %d of the Ray cluster's %d CPUs that are free.", free, total)
        actor = ray.remote(num_cpus=1, max_restarts=2, max_task_retries=2)(_Worker)
        actors = [actor.remote(settings) for _ in range(self.count)]
        self._ray, self._ready = ray, deque[Any]()
        self._starting = {actor.__ray_ready__.remote(): actor for actor in actors}

    def submit(self, batch: Batch) -> Any:
        self._admit(0)
        while not self._ready and not self._admit(_PATIENCE_SECONDS):
            logger.warning("Still waiting for the Ray cluster to start a worker, which needs one free CPU.")
        actor = self._ready.popleft()
        self._ready.append(actor)
        return actor.annotate.remote(batch)

    def _admit(self, timeout: int) -> bool:
        started = self._ray.wait(list(self._starting), timeout=timeout)[0] if self._starting else []
        self._ready.extendleft(self._starting.pop(signal) for signal in started)
        return bool(started)
