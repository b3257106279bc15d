"""How the reader's pass reaches later components, in the way that a `tok2vec` serves its listeners."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..extraction.events.read_text import Reading


class Listener:
    """A component's `listener`, which spaCy introduces to each earlier component that can be listened to."""

    def __init__(self, upstream: Callable[[], str | None]) -> None:
        """`upstream` gives the name of the reader's weights that the component was trained on."""
        self.upstream = upstream
        self._received: WeakKeyDictionary[Doc, Reading] = WeakKeyDictionary()

    def receive(self, doc: Doc, reading: Reading) -> None:
        self._received[doc] = reading

    def take(self, doc: Doc, offsets: list[int]) -> Reading | None:
        """None if nothing came, or if the words no longer start at the offsets at which they did."""
        reading = self._received.pop(doc, None)
        return reading if reading and reading.words.starts == offsets else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Listener, (self.upstream,)


class ListenedTo:
    """spaCy's `ListenedToComponent`."""

    listener_map: dict[str, list[Listener]]

    @property
    def listeners(self) -> list[Listener]:
        return [listener for listeners in self.listener_map.values() for listener in listeners]

    @property
    def listening_components(self) -> list[str]:
        return list(self.listener_map)

    def add_listener(self, listener: Listener, component_name: str) -> None:
        self.listener_map[component_name] = [listener]

    def remove_listener(self, listener: Listener, component_name: str) -> bool:
        return self.listener_map.pop(component_name, None) is not None

    def find_listeners(self, component: Any) -> None:
        if isinstance(listener := getattr(component, "listener", None), Listener):
            self.add_listener(listener, component.name)
