"""A text as the reader has analysed it. The Doc keeps its own tags and parse."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy
from spacy.tokens import Doc, Token

from ..text.tidy import Tidy
from ..text.tokens import columns, fill
from . import lexicon
from .predicates import children, is_verbal, lemma_of, predicate_kind
from .reading import LONGEST_SENTENCE, Analysis
from .records import Candidate, Recorder
from .roles import Roles, verb_roles
from .status import Status, is_finite
from .subjects import Memo
from .universal import Tree, with_sentences_apart

Lemmatize = Callable[[Token], list[str]]
_SHORT_TEXT = 200
_MAY_NAME_EVENTS = ("NOUN", "PROPN", "ADJ", "VERB")


def _with_tree(parsed: Doc, tree: Tree, lemmatize: Lemmatize | None) -> Doc:
    orths, spaces, norms, lemmas = columns(parsed, "ORTH", "SPACY", "NORM", "LEMMA")
    named = {"TAG": tree.tags, "POS": tree.pos, "DEP": tree.labels, "ENT_TYPE": tree.types}
    ids = {name: numpy.array(list(map(parsed.vocab.strings.add, own)), numpy.uint64) for name, own in named.items()}
    doc = Doc(parsed.vocab, words=orths.tolist(), spaces=spaces.tolist())
    fill(doc, **ids, NORM=norms, LEMMA=lemmas, HEAD=numpy.array(tree.heads) - numpy.arange(len(doc)))
    for i in numpy.flatnonzero(ids["TAG"] != columns(parsed, "TAG")[0]).tolist():
        if lemmatize and is_verbal(token := doc[i]) != is_verbal(parsed[i]):
            token.lemma_ = _lemma(token, lemmatize)
    return doc


def _lemma(token: Token, lemmatize: Lemmatize) -> str:
    if is_verbal(token) and token.norm_ in lexicon.AUXILIARY_LEMMAS:
        return lexicon.AUXILIARY_LEMMAS[token.norm_]
    return token.lower_ if token.tag_ in ("VB", "VBP", "NN") else lemmatize(token)[0]


class ReadText:
    def __init__(self, parsed: Tidy, analysis: Analysis, lemmatize: Lemmatize | None, implied_roles: bool) -> None:
        """`lemmatize` serves where the reader and the tagger disagree."""
        words = [token.lower_ for token in parsed.doc]
        tree = Tree(words, analysis := with_sentences_apart(analysis, words, parsed.quotes))
        self._implied_roles = implied_roles
        self._parsed, self._analysis, self._names = parsed, analysis, tree.names
        self._parsed_subjects: Memo = {}
        self.text = parsed.with_doc(_with_tree(parsed.doc, tree, lemmatize))
        self.status = Status(self.text)
        self._kinds = {token: predicate_kind(token) for paragraph in self.text.paragraphs for token in paragraph}
        roles = {token: self._roles(token, kind) for token, kind in self._kinds.items() if kind}
        self.record = Recorder(self.status, parsed, roles, tree.names)
        tenses = Counter(tag for tag, quote in zip(tree.tags, parsed.quotes) if not quote)
        self._is_told_in_present = tenses["VBZ"] + tenses["VBP"] > 3 * tenses["VBD"]

    def _roles(self, verb: Token, kind: str) -> Roles:
        by_tree = verb_roles(verb, self.status.subjects)
        if kind == "state" or verb.pos_ != "VERB":
            return by_tree
        if by_tree.passive and verb.lower_ == lemma_of(verb) and not children(verb, "auxpass", "agent"):
            by_tree = by_tree._replace(patients=[], passive=verb.dep_ != "xcomp")  # "She saw him run."
        found: dict[str, list[Token]] = {"agent": [], "patient": []}
        obliques = [noun for _, noun in by_tree.obliques]
        for role, step in self._analysis.roles[verb.i]:
            head = verb.doc[self._names.get(verb.i + step, verb.i + step)]
            if by_tree.passive and head.dep_ != "pobj" and head not in by_tree.agents and not children(verb, "agent"):
                role = "patient"  # "She hoped to be chosen."
            is_recipient = by_tree.passive and head in obliques and head.i < verb.i and bool(children(verb, "dobj"))
            if not is_recipient and not head.is_punct and head not in found[role]:
                found[role].append(head)
        agents, patients = sorted(found["agent"]), sorted(found["patient"])
        if not agents and not by_tree.passive:
            agents = self._unmarked_agents(verb)
        if self._implied_roles and not is_finite(verb):
            agents, patients = agents or by_tree.agents, patients or by_tree.patients
        pairs = [(word, noun) for word, noun in by_tree.obliques if noun not in (*agents, *patients)]
        return Roles(agents, patients, pairs, by_tree.passive)

    def _unmarked_agents(self, verb: Token) -> list[Token]:
        """Those that the treebanks do not mark, or that lie in another window."""
        if verb.dep_ == "pcomp" and lemma_of(verb.head.head) in lexicon.CONTROLS_GERUND:
            above = verb.head.head
            return children(above, "nsubjpass", "dobj", "dative")[:1]
        if verb.tag_ == "VBD" and verb.i and verb.nbor(-1) in children(verb, "vocative"):
            return [verb.nbor(-1)]  # a past tense is no command, so this is no one who is called
        if len(self._parsed.sentence_of(verb)) > LONGEST_SENTENCE:
            return [verb.doc[own.i] for own in verb_roles(self._parsed.doc[verb.i], self._parsed_subjects).agents]
        return []

    def candidates(self, kinds: tuple[str, ...]) -> Iterator[Candidate]:
        for token, kind in self._kinds.items():
            if (kind := kind or ("noun" if token.pos_ in _MAY_NAME_EVENTS else "")) in kinds:
                yield Candidate(token, kind)

    def realis_probability(self, token: Token, kind: str) -> float:
        """The reader's estimate, overruled where the grammar settles the matter."""
        estimate = self._analysis.realis[token.i]
        if kind == "noun" and estimate < 0.05:  # nearly all of them, for which the rules would be wasted
            return estimate
        if self.status.settled(token, kind, parse_only=False) is False or self.record.claims.of(token).is_unconfirmed:
            return 0.0
        return 1.0 if kind == "verb" and self._is_plainly_narrated(token) else estimate

    def _is_plainly_narrated(self, verb: Token) -> bool:
        """Where LitBank's novels are no guide. They take "became" for a state and the present for a general truth."""
        if self.status.quotes[verb.i] or not self.status.realis(verb):
            return False
        if len(self.text.doc) < _SHORT_TEXT and self.status.settled(verb, "verb", parse_only=True):
            return True
        if lemma_of(verb) == "become" and any(own.pos_ in ("NOUN", "PROPN") for own in children(verb, "oprd", "attr")):
            return self._is_told_in_present or verb.tag_ == "VBD"
        return self._is_told_in_present and lemma_of(verb) not in lexicon.STATIVE
