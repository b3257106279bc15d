"""What is known of a text's characters before the linker runs: a user's cast, and another component's coreference."""

from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ...annotations.storage import doc_key
from ...formats.cast import Cast

CLUSTERS = "coref_clusters"
"""The prefix of spaCy's span groups, and the name of fastcoref's extension, which holds pairs of offsets."""
Cluster = list[tuple[int, int]]
"""The offsets of one entity's mentions."""


class Constraints(NamedTuple):
    cast: Cast = Cast()
    """Only the rows that apply to this text."""
    clusters: list[Cluster] | None = None
    """None if no component has looked for any."""

    @classmethod
    def of(cls, doc: Doc, cast: Cast) -> "Constraints":
        return cls(cast.for_document(doc.user_data.get("doc_id")), _given_clusters(doc))


def cluster_groups(doc: Doc) -> dict[str, list[Span]]:
    return {key: list(group) for key, group in doc.spans.items() if key.startswith(CLUSTERS)}


def _given_clusters(doc: Doc) -> list[Cluster] | None:
    # A Doc from a DocBin has the value, whether or not the extension is set.
    clusters: Any = list(cluster_groups(doc).values()) or doc.user_data.get(doc_key(CLUSTERS))
    if clusters is None and Doc.has_extension(CLUSTERS) and Doc.get_extension(CLUSTERS)[2] is not None:
        clusters = doc._.get(CLUSTERS)
    if clusters is None:
        return None
    return [[_offsets(mention) for mention in cluster if mention is not None] for cluster in clusters]


def _offsets(mention: Span | tuple[int, int]) -> tuple[int, int]:
    return (mention.start_char, mention.end_char) if isinstance(mention, Span) else (mention[0], mention[1])
