"""Finding the names, nouns and pronouns that refer to one person."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Span, Token

from ....lang.en import people
from ....lang.en.first_names import FIRST_NAMES
from ...events.predicates import children, lemma_of
from ...events.roles import phrase
from ...events.subjects import first_conjunct, inverted_speaker
from ...text.tidy import Tidy
from ..names import Name, group_names

_PLACES = {"GPE", "LOC", "FAC"}
_THINGS = {"ORG", "NORP", "DATE", "TIME", "EVENT", "WORK_OF_ART", "PRODUCT", "LANGUAGE", "LAW"}
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "dative", "poss")


@dataclass(eq=False)
class Mention:
    span: Span
    head: Token
    kind: str
    """ "name", "noun", "pronoun" (he or she) or "speaker" (I)."""
    gender: str | None = None
    entity: Any = None
    """What its mentions share: a `Name`, the text of a noun, or None while it is not known."""


def _is_capitalised(token: Token) -> bool:
    return token.text[0].isupper() and (len(token) > 1 or token.pos_ == "PROPN") and token.lower_ not in ("i", "i.")


def _opens_sentence(token: Token) -> bool:
    if token.i == 0 or token.is_sent_start:
        return True
    before = token.nbor(-1)
    return before.is_quote or before.text in ".!?:--—("


def _name_spans(text: Tidy) -> list[Span]:
    doc = text.doc
    known = {token.text for token in doc if token.pos_ == "PROPN"}
    inside_sentences = {token.text for token in doc if token.pos_ == "PROPN" and not _opens_sentence(token)}
    common = {token.text for token in doc if token.is_lower}

    def is_name_word(token: Token) -> bool:
        if not _is_capitalised(token) or token.pos_ in ("PRON", "DET", "INTJ", "ADP", "CCONJ", "NUM"):
            return False
        is_known = token.text in inside_sentences and (token.pos_ in ("PROPN", "NOUN") or token.lower_ not in common)
        if is_known or token.lower_.rstrip(".") in people.TITLES:
            return True
        is_tagged = token.dep_ != "intj" and (
            token.pos_ == "PROPN" or (token.ent_type_ == "PERSON" and token.pos_ != "ADV")
        )
        if not _opens_sentence(token):
            return is_tagged or token.tag_ == "NN" or token.text in known
        # Where a capital is due anyway, the tagger cannot tell an unfamiliar name from a common word.
        if token.lower_ in FIRST_NAMES:
            return is_tagged or token.lower_ not in common and token.pos_ != "AUX"
        if token.lower_ in common or token.lower_ in people.MASS_NOUNS or token.is_stop:
            return False
        is_joined = any(other.pos_ == "PROPN" for other in token.conjuncts) and token.tag_ != "NNS"
        is_bare_subject = token.dep_ in ("nsubj", "nsubjpass") and token.n_lefts == 0 and token.tag_ != "NNS"
        is_abstract = token.lower_.endswith(people.ABSTRACT_SUFFIXES)
        return is_tagged or is_joined or token.text in known or (is_bare_subject and not is_abstract)

    spans = []
    for tokens in text.paragraphs:
        run: list[Token] = []
        for i, token in enumerate(tokens):
            is_joint = (
                run
                and i + 1 < len(tokens)
                and is_name_word(tokens[i + 1])
                and (
                    token.lower_ in ("-", "de", "van", "von") or (token.text == "." and run[-1].lower_ in people.TITLES)
                )
            )
            if is_name_word(token) or is_joint:
                run.append(token)
            elif run:
                spans.append(doc[run[0].i : run[-1].i + 1])
                run = []
        if run:
            spans.append(doc[run[0].i : run[-1].i + 1])
    return spans


def _personhood(span: Span, name: Name) -> float:
    """Evidence from one mention that the name is a person's (above zero) or a place's or thing's."""
    head, last = span.root, name.words[-1]
    if name.title or last in people.TITLES:
        return 3
    if (
        not people.NOT_PEOPLE.isdisjoint(name.words[:1])
        or (len(name.words) > 1 and last in people.PLACE_WORDS)
        or head.tag_ == "NNPS"
    ):
        return -3
    role = first_conjunct(head)
    verb = role.head
    speaks = (speaker := inverted_speaker(verb)) is not None and speaker.i in range(span.start, span.end)
    evidence = 2.0 * (speaks or (role.dep_ == "nsubj" and lemma_of(verb) in people.PERSONAL_VERBS))
    evidence += 2 * (name.words[0] in FIRST_NAMES or last in people.PERSON_NOUNS)
    evidence += 1.5 * (head.ent_type_ == "PERSON") - 0.6 * (head.ent_type_ in _PLACES | _THINGS)
    is_thing = any(word.lower_ in ("the", "a", "an") for word in children(head, "det")) and not speaks
    if role.dep_ in _ARGUMENTS and not is_thing:
        evidence += 1 if role.dep_.startswith("nsubj") else 0.5
    evidence -= 1.5 * (role.dep_ == "pobj" and verb.lower_ in people.PLACE_PREPOSITIONS)
    return evidence - 0.3 * is_thing - (head.dep_ in ("compound", "amod"))


def _pronoun_hints(names: list[tuple[Span, Name]]) -> dict[Name, str]:
    """The gender of each name whose clauses keep going on with "he", or with "she"."""
    votes: dict[Name, Counter[str | None]] = defaultdict(Counter)
    starts = {span.start for span, _ in names}
    for span, name in names:
        for token in span.doc[span.end : span.end + 20] if span.root.dep_.startswith("nsubj") else []:
            if token.i in starts or token.lower_ in people.PERSON_NOUNS or token.is_quote:
                break
            if token.lower_ in people.PRONOUNS:
                votes[name][people.PRONOUNS[token.lower_]] += 1
                break
    return {name: sex for name, count in votes.items() for sex in "mf" if count[sex] >= max(2, 0.8 * count.total())}


def _names(text: Tidy) -> list[Mention]:
    parsed = [(span, Name.parse(token.text for token in span)) for span in _name_spans(text)]
    parsed = [(span, name) for span, name in parsed if name.words]
    evidence: Counter[Name] = Counter()
    for span, name in parsed:
        evidence[name] += _personhood(span, name)  # type: ignore[assignment]
    # A form with no evidence of its own is a person's where it is part of a person's name.
    parts = {word for name, total in evidence.items() if total > 0 for word in name.words}
    parsed = [(s, n) for s, n in parsed if evidence[n] > 0 or (evidence[n] > -1 and parts.issuperset(n.words))]
    hints = _pronoun_hints(parsed)
    groups = group_names(Counter(name for _, name in parsed), hints)
    genders = {groups[name]: hints[name] for name in hints} | {g: n.gender for n, g in groups.items() if n.gender}
    return [Mention(span, span.root, "name", genders.get(groups[name]), groups[name]) for span, name in parsed]


def _named_by(noun: Token, names: dict[int, Mention]) -> Mention | None:
    """The name that a noun stands beside or is said to be: "her aunt, Mrs. Reed", "Tom was a sailor"."""
    partners = children(noun, "appos")
    if noun.dep_ in ("appos", "compound"):
        partners.append(noun.head)
    elif noun.dep_ == "attr":
        partners += children(noun.head, "nsubj")
    for verb in children(noun, "acl"):
        partners += children(verb, "oprd")
    return next((names[partner.i] for partner in partners if partner.i in names), None)


def find_mentions(text: Tidy) -> list[Mention]:
    """Mentions of single people in text order. Names and nouns have their entity, and pronouns not yet."""
    doc, mentions = text.doc, _names(text)
    names = {token.i: mention for mention in mentions for token in mention.span}
    for token in doc:
        word = token.lower_
        if token.i in names:
            continue
        if word in people.PRONOUNS:
            mentions.append(Mention(doc[token.i : token.i + 1], token, "pronoun", people.PRONOUNS[word]))
        elif word in people.FIRST_PERSON and token.pos_ == "PRON":
            mentions.append(Mention(doc[token.i : token.i + 1], token, "speaker"))
        elif word in people.PERSON_NOUNS and token.pos_ in ("NOUN", "PROPN") and token.dep_ != "amod":
            name = _named_by(token, names)
            if name is not None or token.dep_ not in ("compound", "attr"):
                entity = f"the {word}" if name is None else name.entity
                mentions.append(Mention(phrase(token), token, "noun", people.PERSON_NOUNS[word], entity))
    return sorted(mentions, key=lambda mention: mention.head.i)
