"""Following the coreference that another component has found."""

from typing import Any

from spacy.tokens import Span

from ....lang.en.references import PLURAL_PRONOUNS, PRONOUN_FORMS
from ...events.predicates import children
from ...text.tidy import Tidy
from ..constraints import CLUSTERS, Cluster
from ..results import NARRATOR
from .mentions import Mention


def _is_plural(spans: list[Span]) -> bool:
    """ "They" alone does not tell, as it may be one person."""
    for span in spans:
        head = span.root
        is_list = any(span.start <= other.i < span.end for other in children(head, "conj"))
        if is_list or head.tag_ == "NNS" or head.lower_ in PLURAL_PRONOUNS:
            return True
    others = {word for span in spans if PRONOUN_FORMS.get(word := span.root.lower_) != "they"}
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
