"""Whether an event is negated, and whether the grammar presents it as having happened."""

from spacy.tokens import Token

from ...lang.en import events as lexicon
from ..text.tidy import Tidy
from .predicates import children, is_verbal, lemma_of, path_down_to
from .subjects import Memo, subjects_of

_SHORT_SENTENCE = 20
_FINITE = ("VBD", "VBZ", "VBP", "MD")


def _next_word(token: Token) -> str:
    return token.nbor().lower_ if token.i + 1 < len(token.doc) else ""


def _is_spoken_alone(word: Token) -> bool:
    """True of "Never" in `"Never!" said the duke`."""
    return any(mark.text in ('"', "'") for mark in word.doc[word.i + 2 : word.i + 3])


def _has_negator(token: Token) -> bool:
    for child in token.children:
        if _next_word(child) in ("!", ",", ".") and child.i < token.i and _is_spoken_alone(child):
            continue
        is_negator = child.dep_ == "neg" or (
            child.dep_ in ("advmod", "preconj") and child.lower_ in ("never", "neither", "nowhere")
        )
        if is_negator and _next_word(child) not in lexicon.FALSE_NEGATION:
            return True
        if child.lower_ in ("longer", "more") and any(word.lower_ == "no" for word in child.lefts):
            return True
    return False


def _is_negative_phrase(noun: Token) -> bool:
    if noun.lower_ in lexicon.NEGATIVE_WORDS:
        return _next_word(noun) != "but"
    modifiers = [*noun.lefts, *(word for child in children(noun, "det", "nummod") for word in child.lefts)]
    return any(
        word.lower_ in ("no", "neither", "not") and _next_word(word) not in lexicon.FALSE_NEGATION for word in modifiers
    )


def is_finite(verb: Token) -> bool:
    return any(word.tag_ in _FINITE for word in (verb, *children(verb, "aux", "auxpass")))


def _shares_auxiliary(verb: Token) -> bool:
    """True of "drink" in "did not eat or drink"."""
    is_bare = not children(verb, "nsubj", "nsubjpass", "aux") and verb.tag_ in (
        "VB",
        "VBN",
        "VBG",
        verb.head.tag_,
    )
    return verb.dep_ == "conj" and is_verbal(verb.head) and is_bare and verb.tag_ not in ("VBD", "VBZ")


class Status:
    """Answers for the predicates of one Doc. Each depends on the clause above it, so answers are kept."""

    def __init__(self, text: Tidy) -> None:
        self.text, self.quotes = text, text.quotes
        self.subjects: Memo = {}
        self._negated: dict[int, bool] = {}
        self._unreal_frame: dict[int, bool] = {}
        self._asserted: dict[int, bool] = {}
        self._roots: dict[int, Token] = {}

    def root(self, token: Token) -> Token:
        """The root of the token's sentence."""
        sentence = self.text.sentence_of(token)
        if sentence.start not in self._roots:
            self._roots[sentence.start] = sentence.root
        return self._roots[sentence.start]

    def negated(self, predicate: Token) -> bool:
        self._settle(predicate)
        return self._negated[predicate.i]

    def realis(self, predicate: Token) -> bool:
        self._settle(predicate)
        return self._asserted[predicate.i] and not self._negated[predicate.i]

    def settled(self, predicate: Token, kind: str, *, parse_only: bool) -> bool | None:
        """Realis, where the grammar leaves no doubt; else None, for a model to judge.

        The parse of a short sentence is reliable enough to rule an event out. A model that has only the parse to
        go on defers further: long sentences rule events out too, and short ones rule the narrator's verbs in.
        """
        if self.negated(predicate):
            return False
        is_short = len(self.text.sentence_of(predicate)) < _SHORT_SENTENCE
        if kind == "noun" or not (is_short or parse_only):
            return None
        if not self.realis(predicate):
            return False
        return True if parse_only and is_short and kind == "verb" and not self.quotes[predicate.i] else None

    def _settle(self, predicate: Token) -> None:
        for token in path_down_to(predicate, self._asserted):
            self._negated[token.i] = self._is_negated(token)
            self._unreal_frame[token.i] = self._is_in_unreal_frame(token)
            self._asserted[token.i] = not self._unreal_frame[token.i] and self._is_asserted(token)

    def _is_negated(self, token: Token) -> bool:
        if not is_verbal(token):
            return token.pos_ == "NOUN" and _is_negative_phrase(token)
        arguments = children(token, "nsubj", "nsubjpass", "dobj", "attr")
        arguments += [noun for by in children(token, "agent") for noun in children(by, "pobj")]
        if token.dep_ == "conj":
            arguments += subjects_of(token, self.subjects)
        if any(map(_has_negator, (token, *children(token, "aux", "auxpass")))):
            return True
        if any(map(_is_negative_phrase, arguments)) or (token.dep_ == "pcomp" and token.head.lower_ == "without"):
            return True
        links = {word.lower_ for word in children(token.head, "cc")} if token.dep_ == "conj" else set()
        if "nor" in links or any(word.lower_ == "nor" and word.i < token.i for word in token.children):
            return True
        is_alternative = "or" in links and not children(token, "nsubj", "nsubjpass", "aux")
        inherits = is_alternative or (_shares_auxiliary(token) and "but" not in links)
        return (
            inherits
            and _has_negator(token.head)
            and self._negated[token.head.i]
            or (inherits and token.head.dep_ == "conj" and self._negated[token.head.i])
        )

    def _is_in_unreal_frame(self, token: Token) -> bool:
        """Whether the clause is a question, a condition, or what someone only believes or reports."""
        head = token.head
        if is_verbal(token) and (_is_condition(token) or any(map(_is_condition, children(token, "advcl")))):
            return _is_condition(token) or not any(map(_is_comparison, children(token, "advcl")))
        starts_speech = self.quotes[token.i] != self.quotes[head.i]
        if head.i == token.i or starts_speech:
            return self._is_question(token)
        if token.dep_ == "conj":
            is_own_sentence = head.head.i == head.i and bool(children(token, "nsubj", "nsubjpass"))
            return self._is_question(token) if is_own_sentence else self._unreal_frame[head.i]
        if token.dep_ == "acl" and is_finite(token):  # "the rumour that he fled"
            return lemma_of(head) not in ("fact", "news")
        if token.dep_ == "ccomp" and is_finite(token):
            if token.i < head.i:  # the parser also calls the first of two run-on clauses a complement
                is_run_on = any(word.text == ";" for word in head.lefts if word.i > token.i)
                return (lemma_of(head) in lexicon.ATTITUDE and not is_run_on) or self._is_question(token)
            return lemma_of(head) not in lexicon.FACTIVE or self._unreal_frame[head.i]
        return token.dep_ == "advcl" and self._unreal_frame[head.i] and not self._is_question(head)

    def _is_question(self, token: Token) -> bool:
        for word in token.doc[token.i + 1 : token.i + 60]:
            if "?" in word.text:
                return True
            if word.is_sent_start or word.text in (".", "!", ";") or self.quotes[word.i] != self.quotes[token.i]:
                break
        return False

    def _is_asserted(self, token: Token) -> bool:
        head = token.head
        above = head.i == token.i or (self._asserted[head.i] and not self._negated[head.i])
        if not is_verbal(token):
            return above
        auxiliaries = children(token, "aux", "auxpass")
        if any(aux.tag_ == "MD" for aux in auxiliaries):
            return False
        if _shares_auxiliary(token):
            return self._asserted[head.i]
        if is_finite(token):
            is_future_time = token.dep_ == "advcl" and token.tag_ != "VBD" and not auxiliaries
            return self._asserted[head.i] if is_future_time else True
        is_infinitive = token.tag_ == "VB" or any(aux.tag_ == "TO" for aux in auxiliaries)
        match token.dep_:
            case "xcomp" | "ccomp":
                stops_doing = lemma_of(head) == "stop" and not children(head, "dobj") and token.dep_ == "xcomp"
                return above and (
                    lemma_of(head) in lexicon.IMPLICATIVE or stops_doing or (token.tag_ == "VBN" and token.i < head.i)
                )
            case "pcomp":
                return above and head.lower_ in lexicon.REALIS_PREPOSITIONS
            case "acl" | "relcl":
                return not is_infinitive and (above or token.tag_ == "VBN")
        return above and not is_infinitive


def _is_comparison(clause: Token) -> bool:
    """ "as if" and "even if" leave the main clause asserted."""
    words = [word.lower_ for word in clause.lefts if word.dep_ in ("mark", "advmod")]
    return words[:2] in (["as", "if"], ["as", "though"], ["even", "if"]) or "whether" in words


def _is_condition(clause: Token) -> bool:
    marks = {word.lower_ for word in children(clause, "mark")}
    if marks & lexicon.CONDITIONS or _is_comparison(clause):
        return True
    first = clause.left_edge  # "Had she known, ..."
    is_inverted = first.lower_ in ("had", "were", "should") and first.dep_ in ("aux", "auxpass")
    return clause.dep_ in ("advcl", "ccomp") and is_inverted and bool(children(clause, "nsubj", "nsubjpass"))
