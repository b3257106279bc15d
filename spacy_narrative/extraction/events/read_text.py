"""A text as the reader has analysed it."""

from collections.abc import Iterator, Sequence

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Token

from ...lang.en import events as lexicon
from ..parsing.lemmas import Tagged, lemmas_and_morphology
from ..text.adopting import WORD_ANNOTATIONS
from ..text.layout import Layout
from ..text.passages import Passage, Version, assemble
from ..text.tidy import Tidy
from ..text.tokens import columns, fill
from .predicates import children, lemma_of, predicate_kind
from .reading import LONGEST_SENTENCE, Analysis, Window, part_run_on_clauses
from .records import Candidate, Recorder
from .roles import Roles, verb_roles
from .status import Status, is_finite
from .universal import Tree

_LEAST_NOUN_REALIS = 0.02
_OPEN_CLASSES = ("NOUN", "PROPN", "ADJ", "VERB")


class Reading:
    """The reader's pass over a text."""

    def __init__(self, layout: Layout, windows: list[Window], analysis: Analysis, states: numpy.ndarray | None) -> None:
        """`states` is (words, width), at half precision."""
        self.windows, self.analysis, self.states = windows, analysis, states
        self.words, self._forms = layout.words, [word for window in windows for word in window.words]
        part_run_on_clauses(analysis, self._forms, layout.quotes)
        self.tree = Tree([form.lower() for form in self._forms], analysis)

    def _with_tree(self, model: Doc, words: list[str] | list[int]) -> Doc:
        tree, doc = self.tree, Doc(model.vocab, words=words, spaces=self.words.spaces)  # type: ignore[arg-type]
        named = {"TAG": tree.tags, "POS": tree.pos, "DEP": tree.labels, "ENT_TYPE": tree.types}
        ids = {name: _ids(doc, strings) for name, strings in named.items()}
        return fill(doc, **ids, NORM=_ids(doc, self.words.norms), HEAD=numpy.array(tree.heads) - numpy.arange(len(doc)))

    def _tagged(self, i: int) -> Tagged:
        label = "" if self.tree.pos[i] in _OPEN_CLASSES else self.tree.labels[i]  # their lemmas do not depend on it
        return Tagged(self._forms[i], self.words.norms[i], self.tree.tags[i], self.tree.pos[i], label)

    def give_parse(self, doc: Doc, nlp: Language) -> None:
        """Make it the parse of the unparsed Doc that was read."""
        tidy, words = self._with_tree(doc, self._forms), range(len(self._forms))
        lemmas, features = zip(*lemmas_and_morphology(nlp, list(map(self._tagged, words)), self.words.spaces))
        morphs = {feature: doc.vocab.morphology.add(feature) for feature in set(features)}
        fill(tidy, LEMMA=_ids(doc, lemmas), MORPH=numpy.array([morphs[each] for each in features], numpy.uint64))
        assemble(doc, [Passage(words, [Version(tidy, numpy.arange(len(words)))])], (*WORD_ANNOTATIONS, "DEP"))

    def text(self, parsed: Tidy, nlp: Language) -> Tidy:
        """The text with the reader's tree. Its lemmas are the Doc's, but where the two disagree on what is a verb."""
        orths, lemmas, pos = columns(parsed.doc, "ORTH", "LEMMA", "POS")
        doc, verbal = self._with_tree(parsed.doc, orths.tolist()), _ids(parsed.doc, ["VERB", "AUX"])
        if disputed := numpy.flatnonzero(
            numpy.isin(pos, verbal) != numpy.isin(columns(doc, "POS")[0], verbal)
        ).tolist():
            found = lemmas_and_morphology(nlp, list(map(self._tagged, disputed)), [True] * len(disputed))
            lemmas[disputed] = _ids(doc, [lemma for lemma, _ in found])
        return parsed.with_doc(fill(doc, LEMMA=lemmas))


def _ids(doc: Doc, strings: Sequence[str]) -> numpy.ndarray:
    known = {string: doc.vocab.strings.add(string) for string in set(strings)}
    return numpy.array([known[string] for string in strings], numpy.uint64)


def _is_beyond_reach(verb: Token, noun: Token) -> bool:
    """A later verb shares its object only across a conjunction: "washed and dried the cups"."""
    is_later_object = noun.dep_ == "dobj" and noun.head.dep_ == "conj" and noun.head.i > verb.i
    return (
        is_later_object
        and not any(word.dep_ == "cc" for word in verb.doc[verb.i : noun.head.i])
        and (bool(children(noun.head, "conj")))
    )


def _sole_recipients(verb: Token) -> list[Token]:
    """The treebanks call "her" in "he forgave her" indirect. With nothing given or said, it undergoes the event."""
    recipients = [noun for noun in children(verb, "dative") if noun.pos_ != "ADP"]
    return [] if lemma_of(verb) in lexicon.TELLING else recipients


class ReadText:
    """The events that the reader has found."""

    def __init__(self, parsed: Tidy, reading: Reading, nlp: Language, implied_roles: bool) -> None:
        self._analysis, self._names, self._implied_roles = reading.analysis, reading.tree.names, implied_roles
        self.text = reading.text(parsed, nlp)
        self.status = Status(self.text)
        self._kinds = {token: predicate_kind(token) for paragraph in self.text.paragraphs for token in paragraph}
        roles = {token: self._roles(token, kind) for token, kind in self._kinds.items() if kind}
        self.record = Recorder(self.status, parsed, roles, self._names)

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
            if not (is_recipient or head.is_punct or head in found[role] or _is_beyond_reach(verb, head)):
                found[role].append(head)
        agents, patients = sorted(found["agent"]), sorted(found["patient"])
        if not agents and not by_tree.passive:
            agents = self._unmarked_agents(verb, by_tree)
        if not (patients or by_tree.passive or children(verb, "dobj", "ccomp", "xcomp")):
            patients = _sole_recipients(verb)
        if self._implied_roles and not is_finite(verb):
            agents, patients = agents or by_tree.agents, patients or by_tree.patients
        pairs = [(word, noun) for word, noun in by_tree.obliques if noun not in (*agents, *patients)]
        return Roles(agents, patients, pairs, by_tree.passive)

    def _unmarked_agents(self, verb: Token, by_tree: Roles) -> list[Token]:
        """Those that the treebanks do not mark, or that lie in another window."""
        if verb.dep_ == "pcomp" and lemma_of(verb.head.head) in lexicon.CONTROLS_GERUND:
            above = verb.head.head
            return children(above, "nsubjpass", "dobj", "dative")[:1]
        if verb.tag_ == "VBD" and verb.i and verb.nbor(-1) in children(verb, "vocative"):
            return [verb.nbor(-1)]  # a past tense is no command, so this is no one who is called
        is_named = any(noun.pos_ == "PROPN" for noun in children(verb, "nsubj"))  # a long name spreads its score thin
        return by_tree.agents if is_named or len(self.text.sentence_of(verb)) > LONGEST_SENTENCE else []

    def candidates(self, kinds: tuple[str, ...]) -> Iterator[Candidate]:
        for token, kind in self._kinds.items():
            may_be_noun = token.pos_ in _OPEN_CLASSES and self._analysis.realis[token.i] > _LEAST_NOUN_REALIS
            if (kind := kind or ("noun" if may_be_noun else "")) in kinds:
                yield Candidate(token, kind)
