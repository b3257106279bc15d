"""Large models: loaded at first use, once for all who use them, and freed with the last of those."""

import os
import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import torch

T = TypeVar("T")


class _Loaded(Generic[T]):
    def __init__(self, model: T) -> None:
        self.model = model


_LOADED: WeakValueDictionary[Hashable, _Loaded[Any]] = WeakValueDictionary()
_INHERITED: list[_Loaded[Any]] = []
_lock = threading.RLock()


class Shared(Generic[T]):
    """A handle on the results of `load`. It pickles without them."""

    def __init__(self, load: Callable[..., T]) -> None:
        self._load = load
        self._held: dict[Hashable, _Loaded[T]] = {}

    def __call__(self, *arguments: Hashable) -> T:
        if arguments not in self._held:
            guard_forks()
            with _lock:
                loaded = _LOADED.get((self._load, arguments)) or _Loaded(self._load(*arguments))
                self._held[arguments] = _LOADED[self._load, arguments] = loaded
        return self._held[arguments].model

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self._load,)


@cache
def guard_forks() -> None:
    """A forked child inherits the state of thread pools but not their threads. It hangs if it uses or frees one."""

    def in_child() -> None:
        global _lock
        _lock = threading.RLock()
        torch.set_num_threads(1)
        _INHERITED.extend(_LOADED.values())

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=in_child)
