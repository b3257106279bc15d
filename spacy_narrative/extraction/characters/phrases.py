"""The phrases that may mention someone, from the reader's tree."""

from spacy.tokens import Doc, Span, Token

from ...lang.en import people
from ...lang.en.first_names import FIRST_NAMES
from ...lang.en.references import AMBIGUOUS_PRONOUNS, NAME_PARTICLES, NEVER_SOMEONE, PRONOUN_FORMS
from ..events.predicates import children
from ..text.tidy import Tidy

_STANDS_FOR_NOUN = ("nsubj", "nsubjpass", "dobj", "dative", "pobj", "poss", "vocative")
_LONGEST_NAME, _LONGEST_PHRASE = 6, 60


def without_clitic(word: Token) -> str:
    """In lower case. Another tokenizer may leave "I'm" whole."""
    return word.lower_.replace("’", "'").partition("'")[0] or word.lower_


def pronoun_form(word: Token) -> str | None:
    form = PRONOUN_FORMS.get(word.lower_) or PRONOUN_FORMS.get(without_clitic(word))
    is_other_word = word.lower_ in AMBIGUOUS_PRONOUNS and word.pos_ != "PRON"
    return None if is_other_word else form


def _is_second_half(word: Token) -> bool:
    """Of "Ji-woo" or "Ishida-san", but not of "London-based" or "Christmas-tree"."""
    if word.i < 2 or word.nbor(-1).text != "-" or word.nbor(-1).whitespace_ or word.nbor(-2).whitespace_:
        return False
    is_personal = word.pos_ == "PROPN" or word.nbor(-2).ent_type_ == word.ent_type_ == "person"
    return word.lower_ in people.HONORIFIC_SUFFIXES or (is_personal and word.lower_ not in people.PERSON_NOUNS)


def _name_words(text: Tidy) -> list[bool]:
    doc = list(text.doc)
    is_cased = any(word.is_title for word in doc if len(word) > 1)
    openers = {sentence.start for sentence in text.sentences}
    inner = {w.text for w in doc if w.is_title and w.i not in openers and not doc[w.i - 1].is_punct}
    common = {word.text for word in doc if word.is_lower and word.pos_ != "PROPN"}

    def is_name_word(word: Token) -> bool:
        if not (initial := word.text[0]).isupper() and is_cased:
            return _is_second_half(word) and is_name_word(doc[word.i - 2])
        if not initial.isalpha() or pronoun_form(word) or word.pos_ in ("DET", "ADP", "CCONJ", "PRON", "AUX"):
            return False
        if not initial.isupper():
            return word.pos_ == "PROPN" or (word.pos_ == "NOUN" and word.text in FIRST_NAMES)
        is_title = word.lower_.rstrip(".") in people.TITLES and doc[min(word.i + 1, len(doc) - 1)].text[0].isupper()
        if (
            word.pos_ == "PROPN"
            or is_title
            or (word.text in inner and word.lower_ not in common and word.pos_ != "ADJ")
        ):
            return True
        is_inside = word.i not in openers and not doc[word.i - 1].is_punct
        return word.pos_ in ("NOUN", "ADJ") and (is_inside or (word.pos_ == "NOUN" and word.lower_ in FIRST_NAMES))

    return list(map(is_name_word, doc))


def _joint(doc: Doc, i: int, is_name: list[bool]) -> int:
    """How many words at `i` join two parts of a name: a particle, a hyphen, a title's stop, or a quoted nickname."""
    words = [word.text for word in doc[i : i + 5]]
    if words[:1] in (['"'], ["'"]) and words[0] in words[2:4] and words[1].istitle():
        length = words.index(words[0], 2) + 1
    else:
        before = doc[i - 1]
        is_particle = not NAME_PARTICLES.isdisjoint(words[:1]) and before.dep_ != "dative"  # "gave Ann the Bible"
        is_stop = words[:1] == ["."] and before.lower_ in people.ABBREVIATED_TITLES
        length = int(bool(words) and (is_particle or is_stop or (words[0] == "-" and not before.whitespace_)))
    return length if length and i + length < len(doc) and is_name[i + length] else 0


def _after_office(doc: Doc, start: int, end: int) -> int:
    """Where the name itself starts in "President of | France Emmanuel Macron"."""
    office = [word.lower_ for word in doc[max(0, start - 3) : start] if word.lower_ != "the"][-2:]
    if end - start < 3 or office[1:] not in (["of"], ["for"]) or office[0] not in people.TITLES:
        return start
    return next((i for i in range(start + 1, end - 1) if doc[i].lower_ in FIRST_NAMES), end - 2)


def find_names(text: Tidy) -> dict[int, int]:
    """The first word of each name, by its last."""
    doc, is_name, names = text.doc, _name_words(text), dict[int, int]()
    labels = {quotation.label[-1]: quotation.label.start for quotation in text.quotations if quotation.label}
    for block in text.paragraphs:
        i = block.start
        while i < block.end:
            start = i
            while i < block.end and is_name[i] and i - start < _LONGEST_NAME:
                i += 1
                is_tag = doc[i - 1].dep_ in _STANDS_FOR_NOUN and doc[i - 1].head.i < start and i < block.end
                if is_tag and doc[i].dep_ in _STANDS_FOR_NOUN and doc[i - 1].lower_.rstrip(".") not in people.TITLES:
                    break  # "gave Ann Tom's hat"
                i += _joint(doc, i, is_name) if i < block.end else 0
            if (own := _after_office(doc, start, i)) > start:
                names.pop(start - 2 - (doc[start - 1].lower_ == "the"), None)
                start = own
            if start < i <= block.end and (doc[i - 1].pos_ != "ADJ" or doc[i - 1].dep_ != "amod"):
                names[i - 1] = start
            i = max(i, start + 1)
    return names | labels


def heads_phrase(word: Token) -> bool:
    if word.pos_ in ("NOUN", "PROPN"):
        return word.dep_ != "compound" and word.text[0].isalpha()
    is_relative = word.tag_ in ("WP", "WP$", "WDT", "EX")
    if word.pos_ in ("PRON", "NUM", "DET") or (word.pos_ == "ADJ" and word.n_lefts):
        return word.dep_ in _STANDS_FOR_NOUN and not is_relative and word.lower_ not in NEVER_SOMEONE
    return False


def end_of(head: Token, core: Span, limit: int) -> int:
    """Where the phrase ends with the clauses and phrases that describe it. `limit` is the end of its paragraph."""
    edges = [child.right_edge.i + 1 for child in head.rights if child.dep_ in ("prep", "relcl", "acl", "amod")]
    end = min(max([core.end, *edges]), limit)
    while end > core.end and head.doc[end - 1].is_punct:
        end -= 1
    return end if end - core.start <= _LONGEST_PHRASE else core.end


def conjuncts_of(first: Token) -> tuple[Token, list[Token]] | None:
    """The "and" of a list that begins at this word, and the list's items."""
    if not first.n_rights or first.dep_ == "conj":
        return None
    items = [first]
    while later := [child for child in children(items[-1], "conj") if child.i > items[-1].i]:
        items.append(later[0])
    joints = [child for item in items for child in children(item, "cc") if child.lower_ in ("and", "&")]
    return (joints[-1], items) if joints and len(items) > 1 else None
