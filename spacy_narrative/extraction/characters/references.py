"""References: each phrase that may mention someone, and the speaker and the addressee of each quotation."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Span, Token

from ...lang.en import people, word_set
from ...lang.en.headings import BARE_NUMBER
from ...lang.en.references import AROUND_CALLS, DETERMINER_OF, INTRODUCTIONS
from ..events.predicates import children, is_verbal, lemma_of
from ..events.roles import phrase
from ..events.subjects import Memo, first_conjunct, subjects_of
from ..text.marks import plain_text
from ..text.tidy import Tidy
from . import phrases
from .names import Name
from .speech import Speech, blocks_of, find_speeches, paragraph_numbers

# Saved weights rely on these, and on their order.
FORMS = ("name", "noun", "list", "I", "you", "we", "he", "she", "it", "they", "speaker", "addressee")
ROLES = ("other", "subject", "object", "oblique", "possessor", "apposition", "predicate", "called", "reflexive")
DETERMINERS = ("none", "the", "a", "possessive", "this", "any", "number")
PARTS = ("speaker", "addressee")
_ROLE_OF = {
    **{"nsubj": "subject", "nsubjpass": "subject", "dobj": "object", "dative": "object", "pobj": "oblique"},
    **{"poss": "possessor", "appos": "apposition", "attr": "predicate", "oprd": "predicate", "vocative": "called"},
}
_BEAT_REACH = 12
_BEFORE_SENTENCES = word_set("\" ' . ! ?")


@dataclass(slots=True, eq=False)
class Reference:
    """Places count the tidy text's words, and -1 is none."""

    form: str
    head: int
    start: int
    end: int
    sentence: int
    paragraph: int
    quote: int
    """The speech that it stands in, or is a part in."""
    governor: int
    word: str = ""
    label: str = ""
    name: Name | None = None
    role: str = "other"
    determiner: str = "none"
    modifiers: frozenset[str] = frozenset()
    is_plural: bool = False
    gender: str | None = None
    """"m" or "f", where a word list knows."""
    type: str = ""
    possessor: int = -1
    partner: int = -1
    """What it stands beside, or is said to be."""
    subject: int = -1
    """That of its clause."""
    members: tuple[int, ...] = ()
    tags: int = -1
    """The speech whose tag gives it as the speaker."""
    hears: int = -1
    gives_own_name: bool = False
    """As in "Call me Ishmael"."""
    is_exclaimed: bool = False
    """Whether it opens a sentence of speech and stands apart from the rest, as "Halloa!" does."""
    chapter: int = 0
    """How many headings come before it."""
    place: tuple[float, float] = (0, 0)
    """Its turn to be resolved. A quotation waits for its tag, and a list for its items."""

    @property
    def is_narrator(self) -> bool:
        return self.form == "I" and self.quote < 0


class Candidates(NamedTuple):
    references: list[Reference]
    speeches: list[Speech]
    has_paragraphs: bool
    headings: Sequence[tuple[str, ...]] = ((),)
    """The words of each chapter's, in lower case and without numbers. The text before the first has none."""


def reference_at(span: Span, by_head: dict[int, Reference]) -> Reference | None:
    """The reference that stands for a mention which someone else has marked."""
    inside = [by_head[i] for i in range(span.start, span.end) if i in by_head]
    root = span.root.i if inside else -1
    exact = [one for one in inside if (one.start, one.end) == (span.start, span.end)]
    lists = [one for one in inside if root in one.members and one.members[-1] < span.end]
    around = [one for one in inside if one.head == root or (one.name and one.start <= root <= one.head)]
    return next(iter(exact or lists or around), None)


def unlisted_reference(text: Tidy, words: Span) -> Reference:
    """For a mention that a user has marked, and the rules have not found."""
    head, label = words.root, plain_text(words.text)
    paragraph = bisect_right(blocks_of(text), head.i, key=lambda block: block.start) - 1
    places = text.sentence_numbers[head.i], paragraph, text.quotes[head.i] - 1, head.head.i
    chapter = bisect_right(text.headings, head.i, key=lambda heading: heading.start)
    return Reference("noun", head.i, words.start, words.end, *places, head.lower_, label, chapter=chapter)


def _determiner(dependents: list[Token]) -> str:
    relations = [word.dep_ for word in dependents]
    if "poss" in relations:
        return "possessive"
    if "det" in relations:
        return DETERMINER_OF.get(dependents[relations.index("det")].lower_, "any")
    return "number" if "nummod" in relations else "none"


def _clause_subject(head: Token, memo: Memo) -> int:
    for _ in range(5):
        head = head.head
        if is_verbal(head):
            return next((noun.i for noun in subjects_of(head, memo)), -1)
    return -1


def _partner(head: Token, role: str, subject: int) -> int:
    if head.dep_ == "appos":
        return head.head.i
    if head.dep_ == "oprd":
        nouns = children(head.head, "dobj", "nsubjpass")
        return nouns[0].i if nouns else head.head.head.i if head.head.dep_ == "acl" else subject
    return subject if role == "predicate" else -1


class _Finder:
    def __init__(self, text: Tidy) -> None:
        self.text, self.doc, self.names = text, text.doc, phrases.find_names(text)
        self.blocks, self.paragraphs = blocks_of(text), paragraph_numbers(text)
        self.owners = {i: last for last, first in self.names.items() for i in range(first, last + 1)}
        self.speeches = find_speeches(text, self.paragraphs)
        self.memo: Memo = {}

    def head_of(self, i: int | None) -> int:
        return -1 if i is None else self.owners.get(i, i)

    def at(self, form: str, head: int, words: range, governor: int) -> Reference:
        places = self.text.sentence_numbers[head], self.paragraphs[head], self.text.quotes[head] - 1
        return Reference(form, head, words.start, words.stop, *places, governor, place=(head, 0))

    def mention(self, word: Token, form: str) -> Reference:
        doc, core = self.doc, range(self.names.get(word.i, word.i), word.i + 1)
        root = word
        while root.head.i in core and root.head.i != root.i:
            root = root.head
        first = first_conjunct(root)
        ref = self.at(form, word.i, core, first.head.i)
        ref.word, ref.label = word.lower_, word.text
        ref.role, ref.type = _ROLE_OF.get(first.dep_, "other"), root.ent_type_
        ref.subject = self.head_of(_clause_subject(first, self.memo))
        ref.partner = self.head_of(_partner(root, ref.role, ref.subject))
        if form not in ("name", "noun"):
            ref.role = "reflexive" if "sel" in ref.word else ref.role
            ref.is_plural, ref.gender = form in ("we", "they"), people.PRONOUNS.get(phrases.without_clitic(word))
            return ref
        dependents = list(root.children)
        ref.determiner, ref.is_plural = _determiner(dependents), word.tag_ in ("NNS", "NNPS")
        ref.possessor = self.head_of(next((noun.i for noun in dependents if noun.dep_ == "poss"), None))
        ref.modifiers = frozenset(other.lower_ for other in dependents if other.dep_ in ("amod", "compound", "nummod"))
        whole = phrase(root)
        if form == "name":
            ref.name = Name.parse(other.text for other in doc[core.start : core.stop])
            ref.gender, before = ref.name.gender, doc[max(0, core.start - 3) : core.start].text.lower()
            ref.gives_own_name = before.endswith(INTRODUCTIONS) and ref.quote < 0
            ref.start = min(core.start, whole.start) if root.dep_ != "appos" else core.start
        else:
            core, ref.word = range(whole.start, whole.end), lemma_of(word)
            ref.start, ref.end = (core.start, phrases.end_of(word, whole, self.blocks[ref.paragraph].end))
            ref.gender = people.PERSON_NOUNS.get(ref.word)
        ref.label = plain_text(doc[core.start : core.stop].text)
        sides = doc[max(0, ref.start - 1)].lower_, doc[min(len(doc) - 1, ref.end)].text
        ref.is_exclaimed = ref.quote >= 0 and sides[0] in _BEFORE_SENTENCES and sides[1] in AROUND_CALLS
        if ref.quote >= 0 and form == "name" and ref.role in ("other", "apposition") and root.dep_ != "conj":
            ref.role = "called" if AROUND_CALLS.issuperset(sides) else ref.role
        return ref

    def named_form(self, word: Token) -> str:
        """A capital does not make a name of "Sir", or of "an Italian"."""
        is_common = word.lower_.rstrip(".") in people.ADDRESSES or _determiner(list(word.children)) == "a"
        return "noun" if is_common and self.names[word.i] == word.i else "name"

    def mentions(self) -> Iterator[Reference]:
        for word in (word for paragraph in self.text.paragraphs for word in paragraph):
            if word.i in self.owners:
                form = self.named_form(word) if word.i in self.names else None
            else:
                form = phrases.pronoun_form(word) or ("noun" if phrases.heads_phrase(word) else None)
            if form:
                yield self.mention(word, form)

    def lists(self, mentions: dict[int, Reference]) -> Iterator[Reference]:
        for first in mentions.values():
            joint, items = phrases.conjuncts_of(self.doc[first.head]) or (None, [])
            members = [mentions[self.head_of(item.i)] for item in items if self.head_of(item.i) in mentions]
            if joint is not None and len(members) > 1 and joint.i not in self.owners:
                ref = self.at("list", joint.i, range(first.start, members[-1].end), first.governor)
                ref.role, ref.subject, ref.is_plural, ref.type = (first.role, first.subject, True, first.type)
                ref.members, ref.place = tuple(member.head for member in members), (members[-1].head, 1)
                yield ref

    def parts(self, number: int, mentions: dict[int, Reference]) -> Iterator[Reference]:
        """A speech's two parts, which come after its tag and the names that it calls, and before its other words."""
        speech = self.speeches[number]
        speech.speaker, speech.hearer = (
            self.head_of(i) if self.head_of(i) in mentions else None for i in (speech.speaker, speech.hearer)
        )
        limit = min(speech.end + _BEAT_REACH, self.blocks[speech.paragraph].end)
        limit = min(limit, self.speeches[number + 1].start) if number + 1 < len(self.speeches) else limit
        beat = next((i for i in range(speech.end, limit) if i in mentions and mentions[i].role == "subject"), -1)
        beat = beat if speech.tag == "none" else -1
        place = max(speech.end - 1, beat, self.head_of(speech.speaker), self.head_of(speech.hearer)) + 0.5
        if speech.speaker is not None and mentions[speech.speaker].tags < 0:
            mentions[speech.speaker].tags = number
        if speech.hearer is not None and mentions[speech.hearer].hears < 0:
            mentions[speech.hearer].hears = number
        for i in range(speech.start, speech.end):
            if i in mentions:
                is_called = mentions[i].role == "called" and mentions[i].form == "name"
                mentions[i].place = place, (0 if is_called else 2 + mentions[i].place[0] * 2 + mentions[i].place[1])
        for order, form in enumerate(PARTS, 1):
            ref = self.at(form, speech.end - 1, range(speech.start, speech.end), speech.verb or speech.start)
            ref.place = place, order
            yield ref


def find_references(text: Tidy) -> Candidates:
    """`text` has the reader's tree."""
    finder = _Finder(text)
    mentions = {ref.head: ref for ref in finder.mentions()}
    mentions |= {ref.head: ref for ref in list(finder.lists(mentions))}
    parts = [ref for number in range(len(finder.speeches)) for ref in finder.parts(number, mentions)]
    references = sorted([*mentions.values(), *parts], key=lambda ref: ref.place)
    starts = [heading.start for heading in text.headings]
    for ref in references:
        ref.chapter = bisect_right(starts, ref.head)
    headings = [
        tuple(
            word.lower_.rstrip(".")
            for word in heading
            if word.text[0].isalpha() and not BARE_NUMBER.fullmatch(word.text)
        )
        for heading in text.headings
    ]
    return Candidates(references, finder.speeches, len(text.doc) < 500 * max(1, len(finder.blocks)), [(), *headings])
