"""What decides a component's output, beside its config and its weights. It is saved with the component."""

import json
from dataclasses import asdict, dataclass, field
from typing import TypedDict

from ..errors import ModelError
from ..models import hub

FORMAT = 1
FILE = "defaults.json"


class ExtractorSettings(TypedDict):
    pretrained: str
    kinds: list[str]
    reparse: bool


@dataclass(frozen=True)
class Defaults:
    extractor: ExtractorSettings
    """For Docs that have no events yet. Shipped weights keep their names, so a name is enough."""
    int8: list[str]
    """The encoders that run in int8 on a CPU, unless told otherwise."""
    revisions: dict[str, str] = field(default_factory=dict)
    layers: dict[str, int] = field(default_factory=dict)
    """The revision and the layer of an encoder that has no weights of ours to record them."""

    def to_bytes(self) -> bytes:
        return (json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes | None) -> "Defaults":
        if data is None:
            return FIRST_RELEASE
        try:
            fields = json.loads(data)
            if fields.pop("format") <= FORMAT:
                return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"This pipeline's {FILE} is damaged ({error!r}). Get a fresh copy.") from None
        raise ModelError(f"This pipeline's {FILE} is from a later version. Upgrade spacy_narrative.")


FIRST_RELEASE = Defaults(
    {"pretrained": "events", "kinds": ["verb"], "reparse": True}, ["google-bert/bert-base-uncased"], hub.FIRST_REVISIONS
)
"""For pipelines that were saved without any."""
CURRENT = Defaults({"pretrained": "reader", "kinds": ["verb"], "reparse": True}, list(hub.INT8_BY_DEFAULT))
