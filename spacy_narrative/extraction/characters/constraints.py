"""What is known of a text's characters before the linker runs: a user's edits, and another component's coreference."""

from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ...annotations import storage
from ...annotations.records import CONSTRAINTS, ConstraintsRecord
from ...annotations.roster import roster_of
from ...formats.cast import Cast, CastRow
from ...formats.corrections import Correction, Corrections

CLUSTERS = "coref_clusters"
"""The prefix of spaCy's span groups, and the name of fastcoref's extension, which holds pairs of offsets."""
Cluster = list[tuple[int, int]]
"""The offsets of one entity's mentions."""


class Constraints(NamedTuple):
    cast: Cast = Cast()
    """Only the rows that apply to this text."""
    clusters: list[Cluster] | None = None
    """None if no component has looked for any."""
    corrections: tuple[Correction, ...] = ()

    @classmethod
    def of(cls, doc: Doc, cast: Cast, corrections: Corrections) -> "Constraints":
        """The Doc keeps those that it was last linked under. A new cast replaces its own, and corrections add."""
        doc_id, earlier = doc.user_data.get("doc_id"), stored_constraints(doc)
        given, rows = cast.for_document(doc_id), (*earlier.corrections, *corrections.for_document(doc_id))
        is_new = bool(given.rows) and not (earlier.cast.rows and _is_as_written(given, doc))
        latest = {(row.kind, row.start, row.end, row.is_everywhere): place for place, row in enumerate(rows)}
        return cls(
            given if is_new else earlier.cast, _given_clusters(doc), tuple(rows[i] for i in sorted(latest.values()))
        )

    def record(self) -> ConstraintsRecord | None:
        if not (self.cast.rows or self.corrections):
            return None
        cast = [[row.name, list(row.aliases), *row[2:]] for row in self.cast.rows]
        return ConstraintsRecord(cast=cast, is_whole=self.cast.is_whole, corrections=list(map(list, self.corrections)))


def stored_constraints(doc: Doc) -> Constraints:
    if (record := storage.get(doc, CONSTRAINTS, 0)) is None:
        return Constraints()
    cast = Cast(
        tuple(CastRow(name, tuple(aliases), *rest) for name, aliases, *rest in record["cast"]), record["is_whole"]
    )
    return Constraints(cast, None, tuple(Correction(*row) for row in record["corrections"]))


def _is_as_written(cast: Cast, doc: Doc) -> bool:
    """Whether it is the cast that the Doc gives."""
    records = (entry.record for entry in roster_of(doc).values() if entry.record["cast_aliases"])
    written = {(one["name"], tuple(one["cast_aliases"]), one["kind"], one["gender"]) for one in records}
    return written == {row[:4] for row in cast.rows}


def cluster_groups(doc: Doc) -> dict[str, list[Span]]:
    return {key: list(group) for key, group in doc.spans.items() if key.startswith(CLUSTERS)}


def _given_clusters(doc: Doc) -> list[Cluster] | None:
    # A Doc from a DocBin has the value, whether or not the extension is set.
    clusters: Any = list(cluster_groups(doc).values()) or doc.user_data.get(storage.doc_key(CLUSTERS))
    if clusters is None and Doc.has_extension(CLUSTERS) and Doc.get_extension(CLUSTERS)[2] is not None:
        clusters = doc._.get(CLUSTERS)
    if clusters is None:
        return None
    return [[_offsets(mention) for mention in cluster if mention is not None] for cluster in clusters]


def _offsets(mention: Span | tuple[int, int]) -> tuple[int, int]:
    return (mention.start_char, mention.end_char) if isinstance(mention, Span) else (mention[0], mention[1])
