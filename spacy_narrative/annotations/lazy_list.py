"""A list that costs nothing to make, so that a getter can return one at every step of a loop."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex, TypeVar

T = TypeVar("T")
_WHOLE_LIST_METHODS = """
    __add__ __contains__ __delitem__ __eq__ __ge__ __gt__ __iadd__ __imul__ __le__ __lt__ __mul__ __ne__ __repr__
    __reversed__ __rmul__ __setitem__ append clear copy count extend index insert pop remove reverse sort"""


class LazyList(list[T]):
    """`[make(i) for i in positions]`. Its length and single items need no others; any other use fills it."""

    def __init__(self, make: Callable[[int], T], positions: Sequence[int]) -> None:
        self._make = make
        self._pending: Sequence[int] | None = positions

    def _fill(self) -> "LazyList[T]":
        if self._pending is not None:
            list.extend(self, [self._make(i) for i in self._pending])
            self._pending = None
        return self

    def __len__(self) -> int:
        return list.__len__(self) if self._pending is None else len(self._pending)

    def __getitem__(self, at: SupportsIndex | slice) -> Any:
        if self._pending is None:
            return list.__getitem__(self, at)
        if isinstance(at, slice):
            return [self._make(i) for i in self._pending[at]]
        return self._make(self._pending[at.__index__()])

    def __iter__(self) -> Iterator[T]:
        return list.__iter__(self._fill())

    def __radd__(self, other: list[T]) -> list[T]:
        return other + list(self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return list, (list(self),)


def _filling(name: str) -> Callable[..., Any]:
    def method(*arguments: Any, **options: Any) -> Any:
        return getattr(list, name)(*(a._fill() if isinstance(a, LazyList) else a for a in arguments), **options)

    return method


for _name in _WHOLE_LIST_METHODS.split():
    setattr(LazyList, _name, _filling(_name))
