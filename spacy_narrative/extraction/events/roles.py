"""Agents, patients and obliques."""

from typing import NamedTuple

from spacy.tokens import Span, Token

from ...lang.en import events as lexicon
from .predicates import children, is_verbal, lemma_of
from .subjects import Memo, antecedent_of, inverted_speaker, is_passive, postposed_subjects, resolved, subjects_of

_LEFT_MODIFIERS = {"det", "predet", "poss", "amod", "compound", "nummod", "nmod", "quantmod"}


class Roles(NamedTuple):
    """Head tokens. Each conjunct of a coordination stands on its own."""

    agents: list[Token]
    patients: list[Token]
    obliques: list[tuple[str, Token]]
    passive: bool


def _opens_pair(word: Token, head: Token) -> bool:
    return word.lower_ in ("both", "either", "neither") and bool(children(head, "conj"))


def phrase(head: Token) -> Span:
    """The head with the modifiers before it and any "of" phrase after it."""
    doc = head.doc
    start = min([child.left_edge.i for child in head.lefts if child.dep_ in _LEFT_MODIFIERS], default=head.i)
    while start < head.i and (doc[start].is_punct or _opens_pair(doc[start], head)):
        start += 1
    last = head
    while nouns := [
        noun
        for prep in children(last, "prep")
        if prep.lower_ == "of" and prep.i > last.i
        for noun in children(prep, "pobj")
        if noun.i > prep.i
    ]:
        last = nouns[0]
    span = doc[start : last.i + 1]
    return span if span.root.i == head.i else doc[head.i : head.i + 1]


def _with_conjuncts(heads: list[Token]) -> list[Token]:
    found = {head.i: head for head in heads}
    pending = list(heads)
    while pending:
        for conjunct in children(pending.pop(), "conj"):
            if not is_verbal(conjunct) and conjunct.i not in found:
                found[conjunct.i] = conjunct
                pending.append(conjunct)
    return [found[i] for i in sorted(found) if not found[i].is_punct]


def _prepositional(predicate: Token) -> list[tuple[str, Token]]:
    """Each (preposition, object), through "out of" and "to Rome and to Paris"."""
    pending = [(prep.lower_, prep) for prep in children(predicate, "prep", "dative") if prep.pos_ != "PRON"]
    for adverb in children(predicate, "advmod", "prt"):
        pending += [(prep.lower_, prep) for prep in children(adverb, "prep")]
    pairs = []
    while pending:
        word, prep = pending.pop()
        nouns = [resolved(noun, predicate) for noun in children(prep, "pobj")]
        inner = children(prep, "prep")
        is_stranded = not nouns and prep.pos_ == "ADP" and prep.n_rights == 0
        if is_stranded and (antecedent := antecedent_of(predicate)) is not None:
            nouns = [antecedent]
        pairs += [(word, noun) for noun in _with_conjuncts(nouns)]
        pending += [(child.lower_ if nouns else f"{word} {child.lower_}", child) for child in inner]
        pending += [(child.lower_, child) for child in children(prep, "conj") if child.pos_ == "ADP"]
    return pairs


def _gap(verb: Token) -> list[Token]:
    """The missing object of a relative clause that has no pronoun: "the ring he bought"."""
    noun = antecedent_of(verb)
    if noun is None or lemma_of(noun) in lexicon.CIRCUMSTANCES or lemma_of(verb) in lexicon.INTRANSITIVE:
        return []
    clause = verb
    while not children(clause, "nsubj") and clause.dep_ in ("xcomp", "conj"):
        clause = clause.head
    subjects = children(clause, "nsubj")
    opening = verb.doc[clause.left_edge.i : clause.i]
    if not subjects or subjects[-1].lower_ in lexicon.RELATIVE_PRONOUNS or children(verb, "xcomp", "ccomp", "acomp"):
        return []
    if any(
        token.lower_ in lexicon.RELATIVE_ADVERBS or token.dep_ == "pobj" and token.tag_[:1] == "W" for token in opening
    ):
        return []
    return [] if any(prep.n_rights == 0 for prep in children(verb, "prep")) else [noun]


def _objects(verb: Token) -> list[Token]:
    speaker = inverted_speaker(verb)
    subjects = {noun.i for noun in postposed_subjects(verb)} if speaker is None else {speaker.i}
    objects = [resolved(noun, verb) for noun in children(verb, "dobj") if noun.i not in subjects]
    if not objects and lemma_of(verb) in lexicon.RAISING_TO_OBJECT:
        for clause in children(verb, "ccomp"):
            is_finite = clause.tag_ in ("VBD", "VBZ", "VBP") or any(
                aux.tag_ not in ("TO", "VB") for aux in children(clause, "aux", "auxpass")
            )
            if clause.i > verb.i and not is_finite and not children(clause, "mark"):
                objects += children(clause, "nsubj", "nsubjpass")
    if not objects and lemma_of(verb) not in lexicon.INTRANSITIVE:
        # "washed and dried the cups": only a bare verb next to its partner shares the object.
        for partner in children(verb, "conj"):
            if partner.i == verb.i + 2 and partner.tag_ == verb.tag_ and lemma_of(verb) not in lexicon.SPEECH:
                objects += children(partner, "dobj")
    return objects


def verb_roles(verb: Token, memo: Memo) -> Roles:
    subjects, objects, passive = subjects_of(verb, memo), _objects(verb), is_passive(verb)
    recipients = [noun for noun in children(verb, "dative") if noun.pos_ != "ADP"]
    if len(objects) == 2 and not recipients and lemma_of(verb) in lexicon.DITRANSITIVE | lexicon.BENEFACTIVE:
        recipients, objects = objects[:1], objects[1:]
    clauses = [
        clause
        for clause in children(verb, "ccomp")
        if clause.i > verb.i and children(clause, "nsubj", "nsubjpass", "expl")
    ]
    if clauses and not recipients and lemma_of(verb) in lexicon.TELLING:  # "He told her that he was leaving."
        recipients, objects = children(verb, "dobj"), []
    if passive:
        agents = [resolved(noun, verb) for by in children(verb, "agent") for noun in children(by, "pobj")]
        if objects and lemma_of(verb) in lexicon.DITRANSITIVE:  # "She was given a ring."
            recipients, subjects = subjects, []
        patients = subjects + objects
    else:
        agents, patients = subjects, objects or _gap(verb)
    word = "for" if lemma_of(verb) in lexicon.BENEFACTIVE else "to"
    obliques = [(word, noun) for noun in _with_conjuncts(recipients)] + _prepositional(verb)
    return Roles(_with_conjuncts(agents), _with_conjuncts(patients), _in_order(obliques), passive)


def noun_roles(noun: Token) -> Roles:
    """The possessor or the "by" phrase acts, and the "of" phrase is acted on: "Rome's sack of Carthage"."""
    pairs = _prepositional(noun)
    agents = children(noun, "poss") + [head for word, head in pairs if word == "by"]
    patients = [head for word, head in pairs if word == "of"]
    return Roles(agents, patients, _in_order([pair for pair in pairs if pair[0] not in ("by", "of")]), False)


def _in_order(obliques: list[tuple[str, Token]]) -> list[tuple[str, Token]]:
    return sorted(obliques, key=lambda pair: pair[1].i)
