"""What a collection and an alignment give. A collection's events are exported records."""

from dataclasses import asdict, dataclass, field
from textwrap import shorten
from typing import Any

from ..annotations.views import Event

Record = dict[str, Any]


def describe(event: Event | Record) -> str:
    """As an `Event` prints: "flatter(the fox, the crow)"."""
    if isinstance(event, Event):
        return repr(event)
    roles = (
        " + ".join(" ".join(span["text"].split()) for span in event[role]) or "-" for role in ("agents", "patients")
    )
    return f"{'not ' * event['negated']}{event['lemma']}({', '.join(roles)})"


@dataclass(frozen=True)
class Passage:
    """A few sentences of a collection's text."""

    doc_id: str
    start: int
    end: int
    """With `start`, its offsets in `Collection.text(doc_id)`."""
    text: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return f"Passage({self.doc_id!r}, {self.score:.2f}, {shorten(self.text, 60, placeholder='...')!r})"


@dataclass(frozen=True)
class Hit:
    """An event of a collection."""

    doc_id: str
    score: float
    """How well it fits the query, or in a schema its cosine with the mean of its step."""
    event: Record
    """The record that `extract` writes."""
    row: int = 0
    """Its place in the collection's events and vectors."""
    context: Passage | None = field(default=None, compare=False)
    """Its sentence and those around it. None where the collection lacks the text."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return f"Hit({self.doc_id!r}, {self.score:.2f}, {describe(self.event)})"


@dataclass(frozen=True, repr=False)
class Inference(Hit):
    """A typical event of a step that a story may go on to, or has left unsaid.

    Its `score`, from 0 to 1, grows with the share of the similar stories that have the step there.
    """

    support: int = 1
    """How many of those stories have the step."""
    after: int = 0
    """The offset in the story that it would follow."""


@dataclass(frozen=True)
class RecurringCharacter:
    """Someone who takes part in the events of several documents."""

    name: str
    names: dict[str, int]
    """Each name that a document has for them, with the number of events under it."""
    documents: dict[str, int]
    """The number of their events in each document, by its id."""
    is_named: bool
    """False for a description such as "the fox", which is a part that recurs and not one person."""

    @property
    def support(self) -> int:
        return len(self.documents)

    @property
    def events(self) -> int:
        return sum(self.documents.values())

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "support": self.support, "events": self.events}

    def __repr__(self) -> str:
        return f"RecurringCharacter({self.name!r}, {self.support} documents, {self.events} events)"


@dataclass(frozen=True)
class Match:
    """Two events that tell the same thing. From `align` they are `Event`s, and from a collection they are records."""

    left: Any
    right: Any
    score: float
    """Their cosine."""

    def to_dict(self) -> dict[str, Any]:
        left, right = (event.to_dict() if isinstance(event, Event) else event for event in (self.left, self.right))
        return {"left": left, "right": right, "score": self.score}

    def __repr__(self) -> str:
        return f"Match({describe(self.left)}, {describe(self.right)}, {self.score:.2f})"


@dataclass(frozen=True)
class Similar:
    """A document that is like another."""

    doc_id: str
    score: float
    events: list[Match]
    """What the two share, in the order of the one that was asked about, which is on the left."""

    def to_dict(self) -> dict[str, Any]:
        return {"doc_id": self.doc_id, "score": self.score, "events": [match.to_dict() for match in self.events]}

    def __repr__(self) -> str:
        return f"Similar({self.doc_id!r}, {self.score:.2f}, {len(self.events)} shared events)"


@dataclass(frozen=True)
class Step:
    """One kind of event in a schema."""

    label: str
    participants: dict[str, list[str]]
    """The usual words for its "agents" and its "patients", the commonest first."""
    hits: list[Hit] = field(repr=False)
    """All its events, the most typical first."""

    @property
    def support(self) -> int:
        """How many documents have it."""
        return len({hit.doc_id for hit in self.hits})

    @property
    def examples(self) -> list[Hit]:
        """The most typical events of three documents."""
        firsts: dict[str, Hit] = {}
        for hit in self.hits:
            firsts.setdefault(hit.doc_id, hit)
        return list(firsts.values())[:3]

    def to_dict(self) -> dict[str, Any]:
        fields = {"label": self.label, "participants": self.participants, "support": self.support}
        return {**fields, "hits": [hit.to_dict() for hit in self.hits]}


@dataclass(frozen=True)
class Schema:
    """A sequence of events that many stories share."""

    label: str
    steps: list[Step]
    """In their usual order."""
    stories: list[str]
    """The ids of the documents that tell it, the fullest telling first. Its steps have events of these alone."""

    @property
    def support(self) -> int:
        return len(self.stories)

    def to_dict(self) -> dict[str, Any]:
        fields = {"label": self.label, "support": self.support, "stories": self.stories}
        return {**fields, "steps": [step.to_dict() for step in self.steps]}

    def __repr__(self) -> str:
        return f"Schema({self.label!r}, {len(self.steps)} steps, {self.support} documents)"
