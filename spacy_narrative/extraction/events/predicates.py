"""Which tokens are events, and the (verb, subject, object, preposition) tuple of Wilner et al."""

from collections.abc import Container

from spacy.tokens import Doc, Span, Token

# A verb in one of these places is an auxiliary, an adjective ("the broken cup") or a preposition ("including").
_NOT_PREDICATES = {"aux", "auxpass", "amod", "compound", "prep"}
_CLAUSES = {"ROOT", "conj", "ccomp", "xcomp", "advcl", "relcl"}


def children(token: Token, *deps: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in deps] if token.n_lefts or token.n_rights else []


def path_down_to(token: Token, known: Container[int]) -> list[Token]:
    """The token and its ancestors below the nearest whose index is `known`, the highest first."""
    path = []
    while token.i not in known:
        path.append(token)
        if token.head.i == token.i:
            break
        token = token.head
    return path[::-1]


def lemma_of(token: Token) -> str:
    return (token.lemma_ or token.text).lower()


def is_verbal(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX")


def _is_mistagged_verb(token: Token) -> bool:
    """The tagger says noun or adjective, but the parser gives it what only a verb can have."""
    if token.dep_ not in _CLAUSES or token.pos_ not in ("NOUN", "PROPN", "ADJ"):
        return False
    deps = {child.dep_ for child in token.children}
    has_verb_frame = deps & {"dobj", "aux", "auxpass"} or ("nsubj" in deps and token.lower_.endswith("ed"))
    is_participle = token.dep_ == "advcl" and token.lower_.endswith("ing")
    return bool(has_verb_frame or is_participle) and "det" not in deps


def predicate_kind(token: Token) -> str | None:
    """Gives "verb", "state" for a copula, or None."""
    if not (is_verbal(token) or _is_mistagged_verb(token)) or token.tag_ == "MD":
        return None
    if token.dep_ in _NOT_PREDICATES and not (token.pos_ == "VERB" and children(token, "nsubj", "nsubjpass")):
        return None
    if not any(map(str.isalpha, token.text)):
        return None
    if lemma_of(token) == "be" or token.lower_ == "'s":
        return "verb" if children(token, "expl") else "state"  # "there was a knock" is no copula
    return "verb" if token.pos_ != "AUX" or children(token, "dobj") else None


def verbs(tokens: Doc | Span) -> list[Token]:
    return [token for token in tokens if predicate_kind(token) == "verb"]


def phrasal_lemma(predicate: Token, lemma: str | None = None) -> str:
    return " ".join([lemma or lemma_of(predicate), *(particle.lower_ for particle in children(predicate, "prt"))])


def syntactic_tuple(predicate: Token) -> tuple[Token | None, Token | None, Token | None]:
    """The heads of the subject, the direct object and the first preposition's object."""
    nouns = [noun for prep in children(predicate, "prep", "agent", "dative") for noun in children(prep, "pobj")]
    subjects, objects = children(predicate, "nsubj", "nsubjpass"), children(predicate, "dobj")
    return next(iter(subjects), None), next(iter(objects), None), next(iter(nouns), None)
