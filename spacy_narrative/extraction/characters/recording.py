"""Putting a linker's results on the Doc."""

from ...annotations.records import (
    CAST,
    CHARACTER,
    EVIDENCE,
    MENTION,
    QUOTE,
    CastRecord,
    CharacterRecord,
    MentionRecord,
    QuoteRecord,
)
from ..draft import Draft
from .casting import cast_aliases
from .results import Linked


def record_characters(draft: Draft, linked: Linked) -> None:
    text, doc, aliases = draft.text, draft.text.doc, cast_aliases(linked.characters)
    draft.clear(CHARACTER, MENTION, QUOTE, EVIDENCE, CAST)
    ids = {character: text.offset(doc[character.mentions[0].head]) for character in linked.characters}
    for number, character in enumerate(linked.characters):
        described = CharacterRecord(
            id=number,
            name=character.name,
            kind=character.kind,
            gender=character.gender,
            members=[ids[member] - ids[character] for member in character.members],
            cast_aliases=aliases.get(character, []),
        )
        draft.put(CHARACTER, doc[character.mentions[0].head], described)
        for head, start, end, words, is_name in character.mentions:
            span = text.offsets(word := doc[head], doc[start:end]) + ([0] if end - start > 1 else [])
            mention = MentionRecord(span=span, character=ids[character] - text.offset(word))
            if is_name:
                mention["alias"] = words
            draft.put(MENTION, word, mention)
    for start, end, speaker, addressees in linked.quotes:
        at = text.offset(doc[start])
        quote = QuoteRecord(
            span=text.offsets(doc[start], doc[start:end]),
            speaker=ids[speaker] - at if speaker else None,
            addressees=[ids[addressee] - at for addressee in addressees],
        )
        draft.put(QUOTE, doc[start], quote)
    if linked.evidence is not None:
        draft.put(EVIDENCE, None, linked.evidence)
    if linked.fitting_rows is not None:
        draft.put(CAST, None, CastRecord(fitting=linked.fitting_rows))
