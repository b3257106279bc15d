"""Following the coreference that another component has found."""

from typing import Any

from spacy.tokens import Doc, Span

from ...events.predicates import children
from ...text.tidy import Tidy
from ...text.vocabulary import word_set
from .linking import NARRATOR
from .mentions import Mention

CLUSTERS = "coref_clusters"
"""The prefix of spaCy's span groups, and the name of fastcoref's extension, which holds pairs of offsets."""
_PLURAL_PRONOUNS = word_set("we us our ours ourselves yourselves")
_THEY = word_set("they them their theirs themselves")
Cluster = list[tuple[int, int]]


def given_clusters(doc: Doc) -> list[Cluster] | None:
    """Each entity's mentions, by their offsets. None if no component has looked for any."""
    groups = [group for key, group in doc.spans.items() if key.startswith(CLUSTERS)]
    if groups:
        return [[(span.start_char, span.end_char) for span in group] for group in groups]
    # A Doc from a DocBin has the value, whether or not the extension is set.
    stored: Any = doc.user_data
    clusters = stored.get(("._.", CLUSTERS, None, None))
    if clusters is None and Doc.has_extension(CLUSTERS) and Doc.get_extension(CLUSTERS)[2] is not None:
        clusters = doc._.get(CLUSTERS)
    if clusters is None:
        return None
    return [[_offsets(mention) for mention in cluster if mention is not None] for cluster in clusters]


def _offsets(mention: Span | tuple[int, int]) -> tuple[int, int]:
    return (mention.start_char, mention.end_char) if isinstance(mention, Span) else (mention[0], mention[1])


def _is_plural(spans: list[Span]) -> bool:
    """ "They" alone does not tell, as it may be one person."""
    for span in spans:
        head = span.root
        is_list = any(span.start <= other.i < span.end for other in children(head, "conj"))
        if is_list or head.tag_ == "NNS" or head.lower_ in _PLURAL_PRONOUNS:
            return True
    others = {span.root.lower_ for span in spans} - _THEY
    return len(others) < len(spans) and any(span.root.tag_ == "NNPS" for span in spans)


def link_by_clusters(text: Tidy, mentions: list[Mention], clusters: list[Cluster]) -> list[Mention]:
    """Each cluster that is about one person is one character."""
    by_token = {mention.head.i: mention for mention in mentions}
    merged: dict[Any, Any] = {}
    for number, cluster in enumerate(clusters):
        spans = [span for offsets in cluster if len(span := text.span_at(*offsets))]
        known = [by_token[span.root.i] for span in spans if span.root.i in by_token]
        if not known or _is_plural(spans):
            continue
        names = [mention.entity for mention in known if mention.kind == "name"]
        is_narrator = any(mention.entity == NARRATOR for mention in known)
        entity = names[0] if names else NARRATOR if is_narrator else (CLUSTERS, number)
        merged.update(dict.fromkeys(names[1:], entity))
        for span in spans:
            kind = "name" if span.root.pos_ == "PROPN" else "pronoun" if span.root.pos_ == "PRON" else "noun"
            by_token[span.root.i] = Mention(span, span.root, kind, entity=entity)
    for mention in by_token.values():
        mention.entity = merged.get(mention.entity, mention.entity)
    return [by_token[i] for i in sorted(by_token)]
