"""When and where an event happens, and what someone becomes by it."""

from spacy.tokens import Span, Token

from ...lang.en import events as lexicon
from .predicates import children, lemma_of
from .roles import Roles, phrase


def _is_time(noun: Token) -> bool:
    is_year = noun.is_digit and len(noun) == 4 and noun.text[:2] in ("15", "16", "17", "18", "19", "20")
    return noun.ent_type_ == "time" or is_year or lemma_of(noun) in lexicon.TIMES


def _with_date(head: Token) -> Span:
    """The phrase with the numbers that follow it: "May 5, 2020"."""
    span = phrase(head)
    last, pending = span.end - 1, [head, span[-1]]
    while pending:
        for part in pending.pop().rights:
            if part.dep_ in ("nummod", "npadvmod", "appos") and (part.text[0].isdigit() or _is_time(part)):
                last = max(last, part.i)
                pending.append(part)
    return head.doc[span.start : last + 1]


def time_of(predicate: Token, roles: Roles) -> tuple[Span, Token] | None:
    """The first phrase of time, and its head. An adverb counts only with a measure, as in "two days later"."""
    nouns = [noun for word, noun in roles.obliques if word in lexicon.TIME_PREPOSITIONS]
    nouns += children(predicate, "npadvmod") + [
        adverb for adverb in children(predicate, "advmod") if adverb.pos_ == "NOUN"
    ]
    found = [(_with_date(noun), noun) for noun in nouns if _is_time(noun)]
    for adverb in children(predicate, "advmod"):
        if adverb.lower_ in lexicon.TIME_ADVERBS or any(map(_is_time, children(adverb, "npadvmod"))):
            found.append((adverb.doc[adverb.left_edge.i : adverb.i + 1], adverb))
    return min(found, key=lambda pair: pair[1].i, default=None)


def place_of(predicate: Token, roles: Roles) -> Token | None:
    """Where it happens, and not where it leads. Only the reader gives the types that this needs."""
    for word, noun in roles.obliques:
        if noun.ent_type_ in lexicon.PLACE_TYPES.get(word, ()) and not _is_time(noun):
            is_target = word == "at" and lemma_of(predicate) in lexicon.AIMING
            if not is_target:
                return noun
    return None


def complement_of(predicate: Token, roles: Roles) -> tuple[Span, Token] | None:
    """What someone becomes, seems or is made."""
    heads = [] if children(predicate, "expl") else children(predicate, "attr", "acomp", "oprd")
    word = lexicon.COMPLEMENT_PREPOSITIONS.get(lemma_of(predicate))
    heads += [noun for preposition, noun in roles.obliques if preposition == word]
    for clause in children(predicate, "ccomp", "xcomp"):
        if clause.pos_ in ("ADJ", "NOUN") and lemma_of(predicate) in lexicon.RAISING_TO_OBJECT:  # "made him king"
            heads.append(clause)
        elif clause.dep_ == "xcomp" and lemma_of(clause) == "be" and lemma_of(predicate) in lexicon.SEEMING:
            heads += children(clause, "attr", "acomp")
    if not heads:
        return None
    head, span = heads[0], phrase(heads[0])
    degrees = [adverb.left_edge.i for adverb in head.lefts if adverb.dep_ in ("advmod", "npadvmod")]
    return head.doc[min([span.start, *(i for i in degrees if i > predicate.i)]) : span.end], head
