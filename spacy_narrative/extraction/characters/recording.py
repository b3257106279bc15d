"""Putting a linker's results on the Doc."""

from typing import Any

from ...annotations.records import (
    CAST,
    CHARACTER,
    CONSTRAINTS,
    EVIDENCE,
    MENTION,
    QUOTE,
    CastRecord,
    CharacterRecord,
    DoubtRecord,
    MentionRecord,
    QuoteRecord,
)
from ..draft import Draft
from ..text.tidy import Tidy
from .casting import cast_aliases
from .results import Linked, LinkedCharacter


def _ids(text: Tidy, linked: Linked) -> dict[LinkedCharacter, int]:
    """The word at which each is kept. Someone who is never mentioned takes a free one near their first quote."""
    words = {character: character.mentions[0].head for character in linked.characters if character.mentions}
    taken, size = set(words.values()), len(text.doc)
    for quote in linked.quotes:
        for character in (quote.speaker, *quote.addressees):
            if character and character not in words:
                words[character] = next(
                    i % size for i in range(quote.start, quote.start + size) if i % size not in taken
                )
                taken.add(words[character])
    return words


def record_characters(draft: Draft, linked: Linked) -> None:
    text, doc, aliases = draft.text, list(draft.text.doc), cast_aliases(linked.characters)
    draft.clear(CHARACTER, MENTION, QUOTE, EVIDENCE, CAST, CONSTRAINTS)
    words, doubts = _ids(text, linked), linked.doubts or {}
    ids = {character: text.offset(doc[word]) for character, word in words.items()}

    def doubt(kind: str, word: int) -> Any:
        if (found := doubts.get((kind, word))) is None:
            return {}
        at = text.offset(doc[word])
        record = DoubtRecord(
            confidence=found.confidence, alternatives=[ids[other] - at for other in found.alternatives]
        )
        if found.basis:
            record["basis"] = [found.basis[0], text.offset(doc[found.basis[1]]) - at]
        if found.name_share < 1:
            record["name_share"] = round(found.name_share, 3)
        return record

    for number, character in enumerate(linked.characters):
        described = CharacterRecord(
            id=number,
            name=character.name,
            kind=character.kind,
            gender=character.gender,
            members=[ids[member] - ids[character] for member in character.members],
            cast_aliases=aliases.get(character, []),
        )
        draft.put(CHARACTER, doc[words[character]], described)
        for head, start, end, form, is_name, _ in character.mentions:
            span = text.offsets(word := doc[head], text.doc[start:end]) + ([0] if end - start > 1 else [])
            mention = MentionRecord(span=span, character=ids[character] - text.offset(word))
            mention.update(doubt("mention", head))
            if is_name:
                mention["alias"] = form
            draft.put(MENTION, word, mention)
    for start, end, speaker, addressees in linked.quotes:
        at = text.offset(doc[start])
        quote = QuoteRecord(
            span=text.offsets(doc[start], text.doc[start:end]),
            speaker=ids[speaker] - at if speaker else None,
            addressees=[ids[addressee] - at for addressee in addressees],
        )
        quote.update(doubt("speaker", start))
        if addressee_doubt := doubt("addressee", start):
            quote["addressee_doubt"] = addressee_doubt
        draft.put(QUOTE, doc[start], quote)
    if linked.evidence is not None:
        draft.put(EVIDENCE, None, linked.evidence)
    if linked.constraints is not None:
        draft.put(CONSTRAINTS, None, linked.constraints)
    if linked.fitting_rows is not None:
        draft.put(CAST, None, CastRecord(fitting=linked.fitting_rows))
