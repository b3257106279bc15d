"""Finding a verb's subject where the parse does not attach one: by coordination, control or a relative clause."""

from spacy.tokens import Token

from ...lang.en import events as lexicon
from .predicates import children, is_verbal, lemma_of, predicate_kind

_NOMINAL = ("NOUN", "PROPN", "PRON")
_QUOTES = ('"', "'")
Memo = dict[int, list[Token]]


def first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj" and token.head.i != token.i:
        token = token.head
    return token


def antecedent_of(verb: Token) -> Token | None:
    """The noun that the verb's relative clause describes."""
    clause = first_conjunct(verb)
    while clause.dep_ == "xcomp" and clause.head.i != clause.i:
        clause = first_conjunct(clause.head)
    return clause.head if clause.dep_ == "relcl" else None


def resolved(argument: Token, verb: Token) -> Token:
    """The argument, or the noun that it stands for if it is a relative pronoun."""
    if argument.lower_ in lexicon.RELATIVE_PRONOUNS and argument.i < verb.i:
        antecedent = antecedent_of(verb)
        if antecedent is not None:
            return antecedent
    return argument


def inverted_speaker(verb: Token) -> Token | None:
    """Bram, in `"Stop!" shouted Bram`, whom the parser often takes for an object."""
    if lemma_of(verb) not in lexicon.SPEECH or verb.tag_ in ("VB", "VBG") or verb.i == 0:
        return None
    before = list(verb.doc[max(0, verb.i - 2) : verb.i])
    after_quote = any(token.text in _QUOTES for token in before) and before[-1].is_punct
    after_clause = before and before[-1].text == "," and lemma_of(verb) in ("say", "quoth")
    if not after_quote and not after_clause:
        return None
    for token in verb.doc[verb.i + 1 : verb.i + 8]:
        if (token.is_punct and token.text != "-") or token.pos_ in ("ADP", "SCONJ", "CCONJ"):
            break
        is_modifier = token.dep_ in ("compound", "poss", "amod", "nmod") and token.head.i > token.i
        if token.pos_ in _NOMINAL and not is_modifier and token.lower_ not in ("him", "her", "them", "me"):
            return token
    return None


def postposed_subjects(verb: Token) -> list[Token]:
    """Subjects that follow their verb: "there was a knock", "down came the rain"."""
    if children(verb, "expl"):
        return children(verb, "attr", "dobj")
    is_finite = verb.tag_ in ("VBD", "VBZ") and verb.dep_ != "conj" and not children(verb, "nsubj")
    return children(verb, "dobj") if is_finite and lemma_of(verb) in lexicon.INTRANSITIVE else []


def _has_no_doer(main: Token, dependent: Token) -> bool:
    """Whether the main clause's subject is unfit to do what a dependent clause says: "It was built to last"."""
    if any(subject.lower_ in ("it", "this", "that") for subject in children(main, "nsubj")):
        return dependent.tag_ != "VBG"
    return dependent.tag_ != "VBG" and (lemma_of(main) == "be" or bool(children(main, "auxpass")))


def is_passive(verb: Token) -> bool:
    while True:
        if children(verb, "auxpass", "agent"):
            return verb.tag_ != "VBG"
        keeps_object = verb.tag_ == "VBN" and lemma_of(verb) in lexicon.DITRANSITIVE  # "... and given a medal"
        has_object = children(verb, "dobj") and not keeps_object
        if verb.tag_ not in ("VBN", "VBD") or children(verb, "aux", "nsubj") or has_object:
            return False
        if verb.dep_ != "conj" or verb.head.i == verb.i:
            return verb.tag_ == "VBN" and verb.dep_ in ("acl", "advcl", "ccomp", "oprd", "xcomp", "acomp")
        if verb.tag_ == "VBD" and lemma_of(verb) in lexicon.INTRANSITIVE:
            return False
        if verb.tag_ == "VBD" and not verb.lower_.endswith("ed"):
            return False
        verb = verb.head


def subjects_of(verb: Token, memo: Memo) -> list[Token]:
    """The verb's surface subjects, before voice is taken into account."""
    path = []
    found: list[Token] | Token = verb
    while isinstance(found, Token):  # a loop, as a chain of verbs can be longer than Python's stack
        if found.i in memo:
            found = memo[found.i]
        else:
            path.append(found.i)
            found = _subjects_or_controller(found)
    memo.update(dict.fromkeys(path, found))
    return found


def _subjects_or_controller(verb: Token) -> list[Token] | Token:
    """The subjects, or the token above whose subjects the verb shares."""
    if (speaker := inverted_speaker(verb)) is not None:
        return [speaker]
    if stated := children(verb, "nsubj", "nsubjpass"):
        is_dummy = stated[-1].lower_ == "it" and lemma_of(verb) in lexicon.IMPERSONAL
        return [] if is_dummy and children(verb, "ccomp", "advcl") else [resolved(stated[-1], verb)]
    if later := postposed_subjects(verb):
        return later
    head = verb.head
    if head.i == verb.i or children(verb, "csubj", "csubjpass", "expl"):
        return []
    is_infinitive = any(aux.tag_ == "TO" for aux in children(verb, "aux"))
    if verb.dep_ in ("advcl", "acl") and lemma_of(verb) in lexicon.PREPOSITION_LIKE:
        return []
    objects = [resolved(noun, head) for noun in children(head, "dobj", "dative") if noun.i < verb.i]
    match verb.dep_:
        case "conj":
            is_order = verb.tag_ == "VB" and not children(verb, "aux") and head.tag_ in ("VBD", "VBZ")
            is_order |= any(child.lower_ == "please" for child in verb.lefts)
            return [] if is_order or (head.pos_ in _NOMINAL and not predicate_kind(head)) else head
        case "acomp":
            return [] if verb.lower_ in lexicon.TOUGH else head
        case "xcomp" | "oprd":
            is_object_control = objects and lemma_of(head) not in lexicon.SUBJECT_CONTROL
            return objects[:1] if is_object_control else head
        case "ccomp" if is_infinitive or verb.tag_ == "VB":
            return objects[:1] or (head if lemma_of(head) == "help" else [])
        case "advcl" if is_verbal(head):
            is_order = verb.tag_ == "VB" and not is_infinitive
            if is_order or ((is_infinitive or verb.tag_ == "VBG") and _has_no_doer(head, verb)):
                return []
            if is_infinitive and objects and lemma_of(head) in lexicon.RAISING_TO_OBJECT - lexicon.SUBJECT_CONTROL:
                return objects[:1]
            return head
        case "pcomp":
            return head if head.dep_ == "prep" else []
        case "prep":
            if head.pos_ in _NOMINAL or verb.lower_ in ("as", "like", "than"):
                return []
            return objects[:1] if objects and verb.lower_ in lexicon.OBJECT_CONTROL_PREPOSITIONS else head
        case "acl" | "relcl" if not is_infinitive:
            return [head]
    return []
