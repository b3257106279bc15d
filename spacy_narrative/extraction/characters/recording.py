"""Putting a linker's results on the Doc."""

from ...annotations.records import EVIDENCE, MENTION, QUOTE, MentionRecord, QuoteRecord
from ..draft import Draft
from .results import Linked


def record_characters(draft: Draft, linked: Linked) -> None:
    text, doc = draft.text, draft.text.doc
    draft.clear(MENTION)
    draft.clear(QUOTE)
    draft.clear(EVIDENCE)
    if linked.evidence:
        draft.put(EVIDENCE, None, linked.evidence)
    for number, character in enumerate(linked.characters):
        members = [member.name for member in character.members]
        for head, start, end, words, is_name in character.mentions:
            span = text.offsets(doc[head], doc[start:end]) + ([0] if end - start > 1 else [])
            record = MentionRecord(
                name=character.name, span=span, id=number, kind=character.kind, gender=character.gender
            )
            if members:
                record["members"] = members
            if is_name:
                record["alias"] = words
            draft.put(MENTION, doc[head], record)
    for start, end, speaker, addressees in linked.quotes:
        span, names = text.offsets(doc[start], doc[start:end]), [addressee.name for addressee in addressees]
        draft.put(
            QUOTE, doc[start], QuoteRecord(span=span, speaker=speaker.name if speaker else None, addressees=names)
        )
